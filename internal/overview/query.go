package overview

import (
	"strings"

	"ulika/internal/work/projects"
	"ulika/ledger"
)

// How many rows a page of tasks has unless it is told otherwise, and at most; and how many a page of ended items has.
const (
	DefaultLimit = 100
	maxLimit     = 200
	endedLimit   = 20
)

// A Query says which items to show.
type Query struct {
	Search  string // words that an item must all have in its id, title, project, person or options
	Project string
	Limit   int // of tasks
	Offset  int
	Older   int // the offset of the ended items
}

// A BadQuery says what is wrong with one.
type BadQuery string

func (b BadQuery) Error() string { return string(b) }

func (q Query) check() error {
	switch {
	case q.Limit < 1 || q.Limit > maxLimit:
		return BadQuery("limit is from 1 to 200")
	case q.Offset < 0 || q.Older < 0:
		return BadQuery("offset and older are whole numbers from 0")
	case len(q.Search) > 1000:
		return BadQuery("q is at most 1,000 bytes")
	}
	return nil
}

// covers is ledger.State.In for one thing: what has no project concerns every one.
func (q Query) covers(project string) bool {
	return q.Project == "" || q.Project == projects.All || project == "" || q.Project == project
}

func (q Query) finds(it *ledger.Item) bool {
	if !q.covers(it.Project()) {
		return false
	}
	origin := it.Origin()
	fold := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "ё", "е") }
	about := fold(strings.Join([]string{it.Label, it.Title, it.Project(), origin.Who, origin.A, origin.B}, " "))
	for word := range strings.FieldsSeq(q.Search) {
		if id, _ := ledger.ParseID(word); id != it.ID && !strings.Contains(about, fold(word)) {
			return false
		}
	}
	return true
}

// A Span says which part of a list is shown.
type Span struct {
	Offset int `json:"offset"`
	Limit  int `json:"limit"`
	Total  int `json:"total"`
}

// pageOf returns a page of a list. An offset that the list has shrunk below gives its last page.
func pageOf[T any](all []T, offset, limit int) ([]T, Span) {
	if offset >= len(all) {
		offset = max(0, len(all)-1) / limit * limit
	}
	return all[offset:min(len(all), offset+limit)], Span{offset, limit, len(all)}
}
