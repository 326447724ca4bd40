package ledger

import (
	"cmp"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

const (
	maxProblems = 100
	maxDoubtful = 10_000 // past this many, every ask is doubtful
	maxRecent   = 16
	maxSamples  = 99
)

// The summary is all that is known of the ledger besides its live events. Every
// figure in it is the same in whatever order the lines come, and however often.
type summary struct {
	Format  int
	Zone    string
	Stamp   disk.Stamp
	Sealed  bool // Stamp was made unique; see File.extend
	Edition int64
	Copied  disk.Stamp // of File.Copy, when all its events were last known to be in the file

	Size     int64 // of the whole lines read so far
	CRC      uint32
	Lines    int
	Indexed  int64 // bytes of the index file
	IndexCRC uint32
	Live     extent
	Signals  int // lines that are not routine

	Highest      [len(letters)]uint32
	First        int64 // times are Unix seconds
	Began        int64 // ulika's first event, or another program's first evening card
	Absence      period
	Auto         period
	Orders       []order // by project
	LastRequest  int64
	Delivered    bool
	Work         []sample // the last done or note of each day
	Builds       []sample // the last take of each build
	Closures     map[string][]sample
	Problems     []Problem
	ProblemCount int
	Doubtful     []ref
}

// A sample is a time, a key that tells it from others, and for a closure its cost.
type sample struct {
	At      int64  `json:"t"`
	Key     uint64 `json:"k"`
	Minutes int    `json:"m,omitzero"`
	Tokens  int    `json:"n,omitzero"`
	Project string `json:"p,omitzero"`
}

// addLatest adds m to a list that has the latest sample of each key, newest first.
func addLatest(samples []sample, m sample, limit int) []sample {
	if i := slices.IndexFunc(samples, func(old sample) bool { return old.Key == m.Key }); i >= 0 {
		if samples[i].At > m.At {
			return samples
		}
		samples = slices.Delete(samples, i, i+1)
	}
	newestFirst := func(a, b sample) int { return cmp.Or(cmp.Compare(b.At, a.At), cmp.Compare(a.Key, b.Key)) }
	i, _ := slices.BinarySearchFunc(samples, m, newestFirst)
	samples = slices.Insert(samples, i, m)
	return samples[:min(len(samples), limit)]
}

func (h *summary) noteID(r ref) { h.Highest[r.letter()] = max(h.Highest[r.letter()], r.number()) }

func (h *summary) noteEvent(e *Event) {
	at := e.TS.Unix()
	h.First = min(cmp.Or(h.First, at), at)
	if (h.Began == 0 || at < h.Began) && (e.Own() || e.Card == "evening") {
		h.Began = at
	}
	if !e.routine() {
		h.Signals++
	}
	switch e.Type() {
	case EvDone, EvNote:
		h.Work = addLatest(h.Work, sample{At: at, Key: uint64(at / 86400)}, maxRecent)
	case EvAway, EvBack:
		h.Absence.note(e)
	case EvAuto:
		if e.Own() { // only the owner's word starts agents
			h.Auto.note(e)
		}
	case EvStop, EvGo:
		h.noteOrder(e)
	case EvSaid, EvReplied:
		h.LastRequest = max(h.LastRequest, at)
	case EvTold:
		h.Delivered = h.Delivered || e.Own()
	}
}

func (h *summary) noteItem(it *Item) {
	if it.Type != Task {
		return
	}
	var taken *Event
	for _, e := range it.History {
		switch e.Type() {
		case EvTake:
			taken = e
			if it.Build {
				build := sample{At: e.TS.Unix(), Key: it.Origin().hash, Project: it.Project()}
				h.Builds = addLatest(h.Builds, build, maxSamples)
			}
		case EvDone:
			closure := sample{At: e.TS.Unix(), Key: e.hash, Minutes: e.Minutes, Tokens: e.Tokens}
			if closure.Minutes == 0 && taken != nil {
				closure.Minutes = int(e.TS.Sub(taken.TS).Minutes())
			}
			h.Closures[it.Kind()] = addLatest(h.Closures[it.Kind()], closure, maxSamples)
		}
	}
}

// noteProblem records a bad line. Its own id is never given out again, so that
// repairing the line cannot make a collision.
func (h *summary) noteProblem(line string, reason error) {
	h.ProblemCount++
	if len(h.Problems) < maxProblems {
		h.Problems = append(h.Problems, Problem{h.Lines, text.Short(reason.Error(), 200)})
	}
	if _, rest, ok := strings.Cut(line, `"id"`); ok {
		for _, id := range FindIDs(rest[:min(len(rest), 20)]) {
			r, _ := splitLabel(id)
			h.noteID(r)
		}
	}
	for _, id := range FindIDs(strings.ReplaceAll(line, "\x00", "")) {
		r, _ := splitLabel(id)
		if r.letter() == letterOf(Ask) && len(h.Doubtful) < maxDoubtful && !slices.Contains(h.Doubtful, r) {
			h.Doubtful = append(h.Doubtful, r)
		}
	}
}
