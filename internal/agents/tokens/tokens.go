// Package tokens counts what the agents' transcripts report, by day and project and for each task.
package tokens

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/transcript"
	"ulika/internal/sys/disk"
)

const day = 24 * time.Hour

// How long things are kept. An answer older than answersFor is not counted, since nothing says whether it was before.
const (
	cursorsFor = 7 * day
	answersFor = 35 * day
	totalsFor  = 400 * day
)

// A Meter keeps the counts of one workspace. The zero Meter has none.
type Meter struct {
	Dir      string
	Disk     disk.Disk
	Sessions sessions.Board
}

// counts is one file, so that a crash never parts the cursors from the totals.
type counts struct {
	Sessions map[string]track          `json:"sessions"`
	Days     map[string]map[string]int `json:"days"`    // by the date in the workspace's zone, and then by project
	Answers  map[string]int64          `json:"answers"` // how many bytes of each file of answers these totals include
	Gaps     []gap                     `json:"gaps,omitzero"`
	Alerted  string                    `json:"alerted,omitzero"` // the last date whose budget the owner was told about
}

// A track is how far one session has been counted.
type track struct {
	Heard   time.Time        `json:"heard"`
	Last    time.Time        `json:"last,omitzero"` // its latest answer
	Files   map[string]place `json:"files,omitzero"`
	Charged []span           `json:"charged,omitzero"` // to closed tasks
}

// A place is how far one transcript has been read.
type place struct {
	Cursor transcript.Cursor `json:"cursor"`
	Stamp  disk.Stamp        `json:"stamp"`
	More   bool              `json:"more,omitzero"`
	Stuck  bool              `json:"stuck,omitzero"` // nothing more can be read until the file changes
}

// A span is a length of time, with both its ends.
type span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

func (s span) holds(t time.Time) bool { return !t.Before(s.From) && !t.After(s.To) }
func (s span) meets(other span) bool  { return !s.From.After(other.To) && !other.From.After(s.To) }

// A gap is a time for which a session's tokens are not known.
type gap struct {
	span
	Session string `json:"session"`
	Project string `json:"project,omitzero"`
	Lasting bool   `json:"lasting,omitzero"` // no later read can close it
}

func (m Meter) path() string { return filepath.Join(m.Dir, "counts.json") }

func (m Meter) load() counts {
	var c counts
	if m.Dir != "" {
		c = disk.Load[counts](m.path())
	}
	c.Sessions = disk.OrEmpty(c.Sessions)
	c.Days = disk.OrEmpty(c.Days)
	c.Answers = disk.OrEmpty(c.Answers)
	return c
}

// update changes the counts under a lock, since `done` runs beside the tick.
func (m Meter) update(ctx context.Context, change func(*counts) error) error {
	unlock, err := m.Disk.Lock(ctx, m.Dir, 5*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	c := m.load()
	if err := change(&c); err != nil {
		return err
	}
	return m.Disk.Save(m.path(), c)
}

// A Share is the tokens of one project, or with no name, of the work outside any.
type Share struct {
	Project string `json:"project"`
	Tokens  int    `json:"tokens"`
	Unknown bool   `json:"not_known,omitzero"` // it may have used more than Tokens
}

// Figure returns the tokens as an agent or a terminal reads them.
func (s Share) Figure() string {
	switch {
	case !s.Unknown:
		return strconv.Itoa(s.Tokens)
	case s.Tokens == 0:
		return "not known"
	}
	return strconv.Itoa(s.Tokens) + " (the rest is not known)"
}

// Shares are those of some days, the largest first.
type Shares []Share

// Total adds them up.
func (s Shares) Total() (total Share) {
	for _, share := range s {
		total.Tokens += share.Tokens
		total.Unknown = total.Unknown || share.Unknown
	}
	return total
}

// Totals are the counts as the last tick left them.
type Totals struct{ counts counts }

// Totals reads no transcript.
func (m Meter) Totals() Totals { return Totals{m.load()} }

// Days returns the shares of some days, from that of first on, in its zone.
func (t Totals) Days(first time.Time, days int) Shares {
	midnight := func(n int) time.Time {
		return time.Date(first.Year(), first.Month(), first.Day()+n, 0, 0, 0, 0, first.Location())
	}
	projects := map[string]Share{}
	for n := range days {
		for project, tokens := range t.counts.Days[dateOf(midnight(n).Add(day/2))] {
			projects[project] = Share{Project: project, Tokens: projects[project].Tokens + tokens}
		}
	}
	for _, g := range t.counts.Gaps {
		if g.meets(span{midnight(0), midnight(days).Add(-1)}) {
			projects[g.Project] = Share{Project: g.Project, Tokens: projects[g.Project].Tokens, Unknown: true}
		}
	}
	largestFirst := func(a, b Share) int { return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Project, b.Project)) }
	return slices.SortedFunc(maps.Values(projects), largestFirst)
}

// Alerted reports whether the owner has been told that a day is over its budget.
func (t Totals) Alerted(now time.Time) bool { return t.counts.Alerted == dateOf(now) }

// NoteAlerted records that.
func (m Meter) NoteAlerted(ctx context.Context, now time.Time) error {
	return m.update(ctx, func(c *counts) error {
		c.Alerted = dateOf(now)
		return nil
	})
}

// Add counts tokens that no transcript has. now is in the workspace's zone.
func (m Meter) Add(ctx context.Context, project string, tokens int, now time.Time) error {
	return m.update(ctx, func(c *counts) error {
		c.Days[dateOf(now)] = disk.OrEmpty(c.Days[dateOf(now)])
		c.Days[dateOf(now)][project] += tokens
		return nil
	})
}

// Behind reports whether there is anything to count. It opens no transcript.
func (m Meter) Behind() bool {
	all := m.Sessions.List()
	return len(all) > 0 && slices.ContainsFunc(all, m.load().behind)
}

// Count reads on in every transcript that has changed. now is in the workspace's zone.
// A fault of a transcript is no error; only one of the Meter's own files is.
func (m Meter) Count(ctx context.Context, now time.Time) error {
	err := m.update(ctx, func(c *counts) error {
		r := m.reader(c, now)
		all := m.Sessions.List()
		r.read(all)
		c.prune(all, now)
		return r.answers.save(now)
	})
	if errors.Is(err, disk.ErrBusy) { // the next tick counts it
		return nil
	}
	return err
}

// prune keeps the place of a session that is still remembered, or its transcript would be read again from the start.
func (c *counts) prune(remembered []sessions.Session, now time.Time) {
	maps.DeleteFunc(c.Sessions, func(id string, t track) bool {
		return now.Sub(t.Heard) > cursorsFor && !slices.ContainsFunc(remembered, func(s sessions.Session) bool { return s.ID == id })
	})
	maps.DeleteFunc(c.Days, func(date string, _ map[string]int) bool { return date < dateOf(now.Add(-totalsFor)) })
	c.Gaps = slices.DeleteFunc(c.Gaps, func(g gap) bool { return now.Sub(g.To) > totalsFor })
}

func dateOf(t time.Time) string { return t.Format(time.DateOnly) }
