package opencode

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ulika/internal/sys/text"
)

// The sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 200
)

// A BadRequest is an invalid query or resume. Its text says how to correct it.
type BadRequest string

func (b BadRequest) Error() string { return string(b) }

// A Query chooses a page of runs.
type Query struct {
	Key    string `json:"key,omitempty" help:"only the runs with this key"`
	Status string `json:"status,omitempty" help:"running, completed, error, aborted or quiet"`
	Search string `json:"search,omitempty" help:"words of a key or title"`
	Latest bool   `json:"latest,omitempty" help:"go by the latest attempt"`
	Cursor string `json:"cursor,omitempty" help:"where the page before ended"`
	Limit  int    `json:"limit,omitempty" default:"50" help:"the size of a page, at most 200"`
}

// A Page is some runs, newest first.
type Page struct {
	Runs    []Run          `json:"runs"`
	Total   int            `json:"total"` // of the runs that match
	Next    string         `json:"next_cursor,omitzero"`
	Counts  map[Status]int `json:"counts"`   // of all runs, or of those that a search finds
	All     int            `json:"all"`      // how many runs there are
	Offset  int            `json:"offset"`   // how many that match come before this page
	MaxText int            `json:"max_text"` // of a resume, in bytes
	Server  string         `json:"server"`   // up, down, or with no scan yet unknown or unset
	Stale   bool           `json:"stale"`
	Contact
	Now time.Time `json:"now"`
}

// A position is where a run stands in the order. As a cursor it stays valid while runs are added.
type position struct {
	created int64
	id      string
}

func (r Run) position() position { return position{r.Created.UnixMilli(), r.ID} }

func (p position) compare(q position) int {
	return cmp.Or(cmp.Compare(q.created, p.created), strings.Compare(p.id, q.id))
}

func (p position) cursor() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d:%s", p.created, p.id))
}

func parseCursor(cursor string) (position, error) {
	plain, _ := base64.RawURLEncoding.DecodeString(cursor) // a bad one fails the round trip below
	created, id, _ := strings.Cut(string(plain), ":")
	n, _ := strconv.ParseInt(created, 10, 64)
	if p := (position{n, id}); id != "" && p.cursor() == cursor {
		return p, nil
	}
	return position{}, BadRequest("that is not a cursor; pass the next_cursor of the page before, or none for the first page")
}

// An index has the runs of each filter, so a page costs the same however many there are.
type index struct {
	byStatus map[Status][]*Run // "" has all
	byLatest map[Status][]*Run // the same, by the latest attempt
	byKey    map[string][]*Run
}

func newIndex(st *stored) *index {
	arrived := map[string][]string{}
	for _, s := range st.Sendings {
		if s.Message != "" && s.IdempotencyKey != "" {
			arrived[s.Session] = append(arrived[s.Session], s.IdempotencyKey)
		}
	}
	x := emptyIndex()
	for i := range st.Runs {
		run := &st.Runs[i]
		run.Arrived = arrived[run.Session]
		run.HasNewer = slices.ContainsFunc(x.byKey[run.Key], func(newer *Run) bool { return newer.Session != "" })
		x.add(run)
	}
	return x
}

func emptyIndex() *index {
	return &index{map[Status][]*Run{}, map[Status][]*Run{}, map[string][]*Run{}}
}

func (x *index) add(run *Run) {
	x.byStatus[""] = append(x.byStatus[""], run)
	x.byLatest[""] = x.byStatus[""]
	first, latest := run.countsAs(), run.Now().countsAs()
	x.byStatus[first] = append(x.byStatus[first], run)
	x.byLatest[latest] = append(x.byLatest[latest], run)
	for _, key := range run.Keys() {
		x.byKey[key] = append(x.byKey[key], run)
	}
}

// search narrows an index to the runs whose keys and title have every word, in any case.
func (x *index) search(query string) *index {
	words := strings.Fields(strings.ToLower(query))
	if len(words) == 0 {
		return x
	}
	found := emptyIndex()
	for _, run := range x.byStatus[""] {
		name := strings.ToLower(strings.Join(run.Keys(), " ") + " " + run.Title)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) }) {
			found.add(run)
		}
	}
	return found
}

// List returns a page of the registry as it stands. It asks the server nothing.
func (r Registry) List(q Query) (Page, error) {
	statuses := []Status{Running, Completed, Error, Aborted, Quiet}
	status := Status(strings.ToLower(q.Status))
	limit := cmp.Or(q.Limit, DefaultLimit)
	if status == "all" {
		status = ""
	}
	if status != "" && !slices.Contains(statuses, status) {
		return Page{}, BadRequest("the status is running, completed, error, aborted or quiet")
	}
	if limit < 1 || limit > MaxLimit {
		return Page{}, BadRequest(fmt.Sprintf("the limit is a number from 1 to %d", MaxLimit))
	}
	x, err := r.index()
	if err != nil {
		return Page{}, err
	}
	page := Page{Runs: make([]Run, 0, limit), Counts: map[Status]int{}, All: len(x.byStatus[""]), MaxText: MaxText}
	x = x.search(q.Search)
	byStatus, statusOf := x.byStatus, func(run *Run) Status { return run.countsAs() }
	if q.Latest {
		byStatus, statusOf = x.byLatest, func(run *Run) Status { return run.Now().countsAs() }
	}
	matching := byStatus[status]
	if q.Key != "" {
		matching = slices.DeleteFunc(slices.Clone(x.byKey[q.Key]), func(run *Run) bool {
			return status != "" && statusOf(run) != status
		})
	}
	page.Total = len(matching)
	page.Contact = r.contact()
	page.Now = r.Clock()
	if q.Cursor != "" {
		after, err := parseCursor(q.Cursor)
		if err != nil {
			return Page{}, err
		}
		from, found := slices.BinarySearchFunc(matching, after, func(run *Run, p position) int {
			return run.position().compare(p)
		})
		matching = matching[from:]
		if found {
			matching = matching[1:]
		}
		page.Offset = page.Total - len(matching)
	}
	for _, run := range matching[:min(limit, len(matching))] {
		page.Runs = append(page.Runs, *run)
	}
	if len(matching) > limit {
		page.Next = matching[limit-1].position().cursor()
	}
	for _, status := range statuses {
		page.Counts[status] = len(byStatus[status])
	}
	switch {
	case r.Server.URL == "":
		page.Server = "unset"
	case page.Error != "":
		page.Server = "down"
	case page.Scanned.IsZero():
		page.Server = "unknown"
	default:
		page.Server = "up"
	}
	page.Stale = page.Server != "up"
	return page, nil
}

// All returns every run, newest first. The caller must not change them.
func (r Registry) All() ([]*Run, error) {
	x, err := r.index()
	if err != nil {
		return nil, err
	}
	return x.byStatus[""], nil
}

// Line puts a run on one line, with its texts cut to a width.
func (r Run) Line(width int) string {
	standing := func(a Attempt) string {
		if a.Quiet {
			return "went quiet"
		}
		if a.Retrying {
			return strings.TrimSuffix("retrying: "+text.Short(a.RetryCause, width), ": ")
		}
		return strings.TrimSuffix(string(a.Status)+": "+text.Short(a.Error, width), ": ")
	}
	keys := text.Short(strings.Join(r.Keys(), ", "), maxKey)
	line := fmt.Sprintf("%s · %s · attempt %d", keys, standing(r.Attempt), r.Attempts)
	if r.Latest != nil {
		line += ", latest " + standing(*r.Latest)
	}
	if r.Direct > 0 {
		line += " · continued in OpenCode"
	}
	return line + " · " + text.Short(r.Title, width)
}

// ServerState is Server for a reader, to whom a server that refuses the password is not down.
func (p Page) ServerState() string {
	if p.Server == "down" && p.WrongPassword {
		return "refuses the password"
	}
	return p.Server
}

func (p Page) String() string {
	var lines []string
	for _, run := range p.Runs {
		lines = append(lines, run.Created.In(p.Now.Location()).Format("02.01 15:04 ")+run.Line(100))
	}
	summary := fmt.Sprintf("%d of %d runs · server %s", len(p.Runs), p.Total, p.ServerState())
	if p.Stale && !p.Scanned.IsZero() {
		summary += fmt.Sprintf(" · stale: %s old", p.Now.Sub(p.Scanned).Round(time.Second))
	}
	lines = append(lines, summary)
	switch {
	case p.Server == "unset":
		lines = append(lines, ErrNoServer.Error())
	case p.Error != "":
		lines = append(lines, p.Error)
	case p.All == 0:
		lines = append(lines, `A sub-agent is registered when its title or prompt begins "Task <key>: ".`)
	}
	if p.Next != "" {
		lines = append(lines, "The next page's cursor: "+p.Next)
	}
	return strings.Join(lines, "\n")
}
