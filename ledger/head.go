package ledger

import (
	"cmp"
	"slices"
	"strings"

	"ulika/internal/disk"
	"ulika/internal/text"
)

const (
	maxProblems = 100
	maxDoubtful = 10_000 // past this many, every ask is doubtful
	maxMarks    = 16
	maxSamples  = 99
)

// The head is all that is known of the ledger besides its live events. Every
// figure in it is the same in whatever order the lines come, and however often.
type head struct {
	Format  int
	Zone    string
	Stamp   disk.Stamp
	Sealed  bool // Stamp was made unique; see File.seal
	Edition int64

	Size     int64 // of the whole lines read so far
	CRC      uint32
	Lines    int
	Indexed  int64 // bytes of the index file
	IndexCRC uint32

	Highest      [len(letters)]uint32
	First        int64 // times are Unix seconds
	FirstEvening int64
	Delivered    bool
	Work         []mark // the last done or note of each day
	Builds       []mark // the last take of each build
	Closures     map[string][]mark
	Problems     []Problem
	ProblemCount int
	Doubtful     []ref
}

type mark struct {
	At      int64  `json:"t"`
	Key     uint64 `json:"k"`
	Minutes int    `json:"m,omitzero"`
	Tokens  int    `json:"n,omitzero"`
}

// newest adds m to a list that has the latest mark of each key, newest first.
func newest(marks []mark, m mark, limit int) []mark {
	if i := slices.IndexFunc(marks, func(old mark) bool { return old.Key == m.Key }); i >= 0 {
		if marks[i].At > m.At {
			return marks
		}
		marks = slices.Delete(marks, i, i+1)
	}
	i, _ := slices.BinarySearchFunc(marks, m, func(a, b mark) int { return cmp.Or(cmp.Compare(b.At, a.At), cmp.Compare(a.Key, b.Key)) })
	marks = slices.Insert(marks, i, m)
	return marks[:min(len(marks), limit)]
}

func (h *head) noteID(r ref) { h.Highest[r.letter()] = max(h.Highest[r.letter()], r.number()) }

func (h *head) noteEvent(e *Event) {
	at := e.TS.Unix()
	h.First = min(cmp.Or(h.First, at), at)
	switch e.Type() {
	case EvDone, EvNote:
		h.Work = newest(h.Work, mark{At: at, Key: uint64(at / 86400)}, maxMarks)
	case EvTold:
		h.Delivered = h.Delivered || e.Own()
		if e.Card == "evening" {
			h.FirstEvening = min(cmp.Or(h.FirstEvening, at), at)
		}
	}
}

func (h *head) noteItem(it *Item) {
	if it.Type != Task {
		return
	}
	var taken *Event
	for _, e := range it.History {
		switch e.Type() {
		case EvTake:
			if taken = e; it.Build {
				h.Builds = newest(h.Builds, mark{At: e.TS.Unix(), Key: it.Origin().hash}, maxMarks)
			}
		case EvDone:
			sample := mark{e.TS.Unix(), e.hash, e.Minutes, e.Tokens}
			if sample.Minutes == 0 && taken != nil {
				sample.Minutes = int(e.TS.Sub(taken.TS).Minutes())
			}
			h.Closures[it.Kind()] = newest(h.Closures[it.Kind()], sample, maxSamples)
		}
	}
}

// noteProblem records a bad line. Its own id is never given out again, so that
// mending the line cannot make a collision.
func (h *head) noteProblem(line string, reason error) {
	if h.ProblemCount++; len(h.Problems) < maxProblems {
		h.Problems = append(h.Problems, Problem{h.Lines, text.Short(reason.Error(), 200)})
	}
	if _, rest, ok := strings.Cut(line, `"id"`); ok {
		for _, id := range FindIDs(rest[:min(len(rest), 20)]) {
			r, _ := splitLabel(id)
			h.noteID(r)
		}
	}
	for _, id := range FindIDs(strings.ReplaceAll(line, "\x00", "")) {
		if r, _ := splitLabel(id); r.letter() == letterOf(Ask) && len(h.Doubtful) < maxDoubtful && !slices.Contains(h.Doubtful, r) {
			h.Doubtful = append(h.Doubtful, r)
		}
	}
}
