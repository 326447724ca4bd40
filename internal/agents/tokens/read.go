package tokens

import (
	"cmp"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/transcript"
	"ulika/internal/sys/disk"
)

// How many bytes one pass reads of one transcript, and of all. The next pass goes on from there.
const bytesPerFile, bytesPerPass = 16 << 20, 128 << 20

// A reader is one pass over the transcripts. It changes the counts in memory only.
type reader struct {
	*counts
	answers *answers
	now     time.Time
	left    int64
}

func (m Meter) reader(c *counts, now time.Time) *reader {
	return &reader{counts: c, answers: m.answers(c), now: now, left: bytesPerPass}
}

func (c counts) behind(s sessions.Session) bool {
	t := c.Sessions[s.ID]
	return !t.Heard.Equal(s.Heard) ||
		slices.ContainsFunc(filesOf(s), func(path string) bool { return t.Files[path].behind(path) })
}

// filesOf returns a session's transcripts. A program that is not known has none, so its tokens are a gap.
func filesOf(s sessions.Session) []string {
	format, known := s.Format()
	if !known {
		return nil
	}
	return transcript.Files(format, s.Transcript, s.ID)
}

func (p place) behind(path string) bool { return p.More || p.Stamp != disk.StampOf(path) }

// read takes the oldest session first, so that history which a fork has copied stays with its origin.
func (r *reader) read(all []sessions.Session) {
	oldestFirst := func(a, b sessions.Session) int { return a.Began.Compare(b.Began) }
	for _, s := range slices.SortedStableFunc(slices.Values(all), oldestFirst) {
		if r.behind(s) {
			r.session(s)
		}
	}
}

func (r *reader) session(s sessions.Session) {
	t := r.Sessions[s.ID]
	t.Heard = s.Heard
	t.Files = disk.OrEmpty(t.Files)
	before := cmp.Or(t.Last, s.Began)
	format, _ := s.Format()
	var unread, lost bool
	for _, path := range filesOf(s) {
		p := t.Files[path]
		if behind := p.behind(path); behind && r.left <= 0 {
			p.More = true
		} else if behind {
			p.Stamp = disk.StampOf(path) // before the read, so that a line which comes meanwhile is not missed
			reading := transcript.Read(format, path, p.Cursor, bytesPerFile)
			p.Cursor = reading.Cursor
			p.More = reading.More
			p.Stuck = reading.Unreadable || reading.Partial
			r.left -= reading.Bytes
			lost = lost || reading.Lost
			for _, usage := range reading.Usages {
				if at := r.add(s, usage); at.After(t.Last) {
					t.Last = at
				}
			}
		}
		t.Files[path] = p
		unread = unread || p.More || p.Stuck
	}
	r.Sessions[s.ID] = t
	r.Gaps = slices.DeleteFunc(r.Gaps, func(g gap) bool { return g.Session == s.ID && !g.Lasting })
	if lost {
		r.noteGap(s, before, true)
	}
	// A session that was opened and closed has no transcript, and has used nothing.
	answered := !s.Answered.IsZero() || !t.Last.IsZero()
	if answered && (unread || !t.Files[s.Transcript].Cursor.Known) {
		r.noteGap(s, cmp.Or(t.Last, s.Began), false)
	}
}

// noteGap records that a session's tokens are not known from some time until its latest sign of life.
func (r *reader) noteGap(s sessions.Session, from time.Time, lasting bool) {
	ends := []time.Time{from, s.Heard, cmp.Or(r.Sessions[s.ID].Last, from)}
	g := gap{Session: s.ID, Project: s.Project, Lasting: lasting}
	g.From = slices.MinFunc(ends, time.Time.Compare)
	g.To = slices.MaxFunc(ends, time.Time.Compare)
	for i, old := range r.Gaps {
		if old.Session == s.ID && old.Lasting == lasting && old.meets(g.span) && !g.From.Before(old.From) {
			r.Gaps[i].To = slices.MaxFunc([]time.Time{old.To, g.To}, time.Time.Compare)
			return
		}
	}
	r.Gaps = append(r.Gaps, g)
}

// add counts what is new in a usage, and returns its time, or the zero time if nothing is.
func (r *reader) add(s sessions.Session, usage transcript.Usage) time.Time {
	at := cmp.Or(usage.At, r.now).In(r.now.Location())
	id := xxhash.Sum64String(usage.ID)
	if at.Sub(r.now) > day { // no clock is believed that far ahead
		at = r.now
	} else if r.now.Sub(at) > answersFor {
		return time.Time{}
	}
	tokens := int(usage.Tokens) - r.answers.counted(id, at)
	if tokens <= 0 {
		return time.Time{}
	}
	r.answers.add(answer{ID: id, Session: xxhash.Sum64String(s.ID), At: at.UnixMilli(), Tokens: tokens})
	r.Days[dateOf(at)] = disk.OrEmpty(r.Days[dateOf(at)])
	r.Days[dateOf(at)][s.Project] += tokens
	return at
}
