package tokens

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/sessions"
	"ulika/internal/sys/disk"
)

func noon() time.Time { return time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC) }

// A fixture is a Meter with one session, which has answered at noon.
type fixture struct {
	*testing.T
	Meter
	transcript string
}

func newFixture(t *testing.T) *fixture {
	dir := t.TempDir()
	meter := Meter{Dir: filepath.Join(dir, "tokens"), Sessions: sessions.Board{Dir: filepath.Join(dir, "sessions")}}
	f := &fixture{t, meter, filepath.Join(dir, "s.jsonl")}
	f.must(f.Sessions.Update(t.Context(), "s", func(s *sessions.Session) {
		s.Program = "claude"
		s.Transcript = f.transcript
		s.Note(facts.Fact{Kind: facts.Stopped, At: noon()})
	}))
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func line(id string, at time.Time, tokens int) string {
	return fmt.Sprintf(
		`{"type":"assistant","timestamp":%q,"message":{"id":%q,"usage":{"input_tokens":0,"output_tokens":%d}}}`+"\n",
		at.Format(time.RFC3339), id, tokens)
}

// counts adds to the transcript, counts, and checks the figure of two days.
func (f *fixture) counts(more, want string) {
	f.Helper()
	if more != "" {
		f.must(disk.Disk{}.Add(f.transcript, []byte(more)))
	}
	f.must(f.Count(f.Context(), noon().Add(day)))
	if got := f.Totals().Days(noon(), 2).Total().Figure(); got != want || f.Behind() {
		f.Errorf("got %q, want %q; behind: %v", got, want, f.Behind())
	}
}

func TestAGapLastsOnlyWhileTheTranscriptCannotBeRead(t *testing.T) {
	f, second := newFixture(t), line("b", noon(), 20)
	f.counts("", "not known")
	f.counts(`{"kind":"new"}`+"\n", "not known")
	f.counts(line("a", noon(), 10)+second[:30], "10 (the rest is not known)")
	f.counts(second[30:], "30")
	f.must(os.Remove(f.transcript))
	f.counts(second+line("c", noon(), 5), "35 (the rest is not known)")
	f.counts(line("d", noon(), 5), "40 (the rest is not known)")
}

func TestAnAnswerCountsOnceWithItsLargestFigure(t *testing.T) {
	f, midnight := newFixture(t), noon().Add(day/2)
	f.counts(line("a", midnight.Add(-time.Second), 1), "1")
	f.counts(line("a", midnight.Add(time.Second), 50), "50")
	f.counts(line("a", midnight.Add(-time.Second), 1), "50")
}

func TestACrashCountsNothingTwice(t *testing.T) {
	f := newFixture(t)
	f.counts(line("a", noon(), 10), "10")
	f.must(disk.Disk{}.Add(f.transcript, []byte(line("b", noon(), 20))))
	crashing := f.Meter
	crashing.Disk.BeforeWrite = func(path string) error {
		if path == f.path() {
			return errors.New("crash")
		}
		return nil
	}
	if crashing.Count(t.Context(), noon()) == nil {
		t.Fatal("the totals were saved")
	}
	f.counts("", "30")
	f.counts(line("b", noon(), 25), "35")
}

func TestOldCountsArePruned(t *testing.T) {
	f := newFixture(t)
	f.counts(line("a", noon(), 10), "10")
	if f.must(f.Count(t.Context(), noon().Add(10*day))); f.Behind() {
		t.Error("a session that is still remembered would be read again")
	}
	f.must(f.Sessions.Forget("s"))
	f.must(f.Count(t.Context(), noon().Add(40*day)))
	if c := f.load(); len(c.Sessions) > 0 || len(c.Days) != 1 || disk.Exists(filepath.Join(f.Dir, "answers/2026-08-04.jsonl")) {
		t.Errorf("after 40 days: %+v", c)
	}
	f.must(f.Count(t.Context(), noon().Add(402*day)))
	if c := f.load(); len(c.Days) > 0 {
		t.Errorf("after 402 days: %+v", c)
	}
}

func TestAnUnknownProgramsTokensAreNotKnown(t *testing.T) {
	f := newFixture(t)
	f.must(f.Sessions.Update(t.Context(), "s", func(s *sessions.Session) { s.Program = "of-a-later-release" }))
	f.counts(line("a", noon(), 10), "not known")
}
