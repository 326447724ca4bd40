package ledger

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ulika/internal/sys/disk"
	"ulika/internal/test/seeded"
)

func everyKind() map[string]Event {
	return map[string]Event{
		`"new","title":"t","check":"c","src":"s"`: NewTask("t", "c", "s"),
		`"take"`:                   NewTake(),
		`"note","text":"t"`:        NewNote("t"),
		`"stalled"`:                NewStalled(""),
		`"resumed","ask":"A-0001"`: newResumed("A-0001"),
		`"amend","why":"w"`:        NewAmend("w"),
		`"done"`:                   NewDone(),
		`"checked","proof_file":"f","result":"r","detail":"d"`: NewChecked("r", "f", "d"),
		`"drop","by":"b","why":"w"`:                            NewDrop("b", "w"),
		`"promise","chat_id":"c","what":"w"`:                   NewPromise("c", "w"),
		`"keep","msg":"m"`:                                     NewKeep("m"),
		`"broken","why":"w"`:                                   NewBroken("w"),
		`"ask","title":"t","need":"n"`:                         NewAsk("t", "n"),
		`"paused","why":"w","msg":"m"`:                         NewPaused("w", "m"),
		`"no-default","msg":"m"`:                               NewNoDefault("m"),
		`"decide","choice":"c","by":"b","text":"t","msg":"m"`:  NewDecide("c", "b", "m", "t"),
		`"confirmed","choice":"c","msg":"m"`:                   NewConfirmed("c", "m"),
		`"undone","msg":"m"`:                                   NewUndone("m"),
		`"chosen","choice":"c","by":"owner","msg":"m"`:         newChosen("c", "m"),
		`"running","what":"w"`:                                 NewRunning("w"),
		`"mark","text":"t","msg":"m"`:                          NewMark("m", "t"),
		`"told","msg":"m","card":"c","events":["e"]`:           NewTold("m", "c", []string{"e"}),
		`"sent","msg":"m"`:                                     NewSent("m"),
		`"ask-refused","title":"t","anchor":"a"`:               NewAskRefused("t", "a"),
		`"refused","proof_file":"f","result":"r","detail":"d"`: NewRefused("r", "f", "d"),
		`"opinion","text":"t"`:                                 NewOpinion("t"),
		`"session-closed"`:                                     NewSessionClosed(),

		`"ran","what":"w","proof_file":"f","result":"r","detail":"d"`:  NewRan("w", "r", "f", "d"),
		`"suspect","text":"t","msg":"m","date":"2026-08-04T12:00:00Z"`: NewSuspect("m", "t", noon()),
		`"said","text":"t","msg":"m","date":"2026-08-04T12:00:00Z"`:    NewSaid("m", "t", noon()),

		`"delivered","deadline":"2026-08-05T12:00:00Z","msg":"m","date":"2026-08-04T12:00:00Z"`: newDelivered("m", noon(),
			at(day)),
	}
}

func TestEachConstructorMakesAKnownKind(t *testing.T) {
	for want, e := range everyKind() {
		line, err := json.Marshal(e)
		must(t, err)
		equal(t, e.Ev, string(line), `{"ts":"0001-01-01T00:00:00Z","ev":`+want+"}")
		if role, _ := e.Type().spec(); role == ignored {
			t.Errorf("%s is not in the table of kinds", e.Ev)
		}
	}
	done := NewDone()
	equal(t, "Is", flags("done", done.Is(EvDrop, EvDone), "drop", done.Is(EvDrop), "nil", (*Event)(nil).Is(EvDone)), "done")
}

func TestWhatCouldNotBeReadBackIsRefused(t *testing.T) {
	for _, c := range []struct {
		now    time.Time
		event  Event
		reason string
	}{
		{noon(), Event{}, `no "ev"`},
		{noon(), Event{Ev: " ", ID: "M-1"}, `no "ev"`},
		{noon(), NewTask("t", "c", SrcSelf), `"id" is ""`},
		{noon(), Event{Ev: "done", ID: "X-1"}, `"id" is "X-1"`},
		{noon(), Event{Ev: " Done"}, `"id" is ""`},
		{time.Time{}, NewSessionClosed(), `"ts"`},
		{noon().AddDate(9000, 0, 0), NewSessionClosed(), "year"},
		{noon(), Event{Ev: "amend", ID: "M-1", Due: noon().AddDate(-100, 0, 0)}, `"due"`},
		{noon(), Event{Ev: "done", ID: "M-1", Tokens: 1e15}, `"tokens"`},
		{noon(), Event{Ev: "running", ID: "A-1"}, `no "what"`},
		{noon(), Event{Ev: "ran", ID: "A-1", What: " "}, `no "what"`},
		{noon(), NewSent(""), `no "msg"`},
	} {
		f := uncached(t, "")
		err := f.Append(c.now, NewOpinion("a good one"), c.event)
		if !errors.As(err, new(Refusal)) || !strings.Contains(err.Error(), c.reason) || disk.Size(f.Path) != 0 {
			t.Errorf("want %s: got %v, and %d bytes were written", c.reason, err, disk.Size(f.Path))
		}
	}
}

func TestTheLeastThatMayBeWritten(t *testing.T) {
	must(t, uncached(t, "").Append(noon(), Event{Ev: "someone-elses"}, Event{Ev: "new", ID: "m1"}, Event{Ev: "decide", ID: "A-1"},
		Event{Ev: "told"}, Event{Ev: "said"}, Event{Ev: "ran", ID: "A-1", What: "a"}, NewSent("1/2")))
}

func TestWhateverAppendAcceptsIsReadWithNoProblem(t *testing.T) {
	kinds := []string{"", " NEW ", "unknown"}
	for _, e := range everyKind() {
		kinds = append(kinds, e.Ev)
	}
	slices.Sort(kinds)
	words := rapid.OneOf(rapid.SampledFrom([]string{"", " ", "a", "false", "\xff", "\n", `"\`}), rapid.String())
	ids := rapid.OneOf(rapid.SampledFrom([]string{"M-0001", "а3", " P-7 ", "S-1-9f3a", "M-99999999999"}), words)
	times := rapid.SampledFrom([]time.Time{{}, {}, noon(), noon(), time.Unix(0, 0), noon().AddDate(-99, 0, 0),
		noon().AddDate(7950, 0, 0)})
	f := uncached(t, "")
	accepted := 0
	seeded.Check(t, func(r *rapid.T) {
		must(r, os.Truncate(f.Path, 0))
		e := Event{
			Ev: rapid.SampledFrom(kinds).Draw(r, "ev"), ID: ids.Draw(r, "id"), What: words.Draw(r, "what"),
			Msg: words.Draw(r, "msg"),
			Due: times.Draw(r, "due"), Tokens: rapid.Int().Draw(r, "tokens"), Events: rapid.SliceOfN(ids, 0, 2).Draw(r, "events"),
		}
		if err := f.Append(times.Draw(r, "now"), e); err != nil {
			if !errors.As(err, new(Refusal)) || disk.Size(f.Path) != 0 {
				r.Fatalf("%v, and %d bytes were written", err, disk.Size(f.Path))
			}
			return
		}
		accepted++
		state, err := f.Read(Everything())
		must(r, err)
		if problems, count := state.Problems(); count != 0 || disk.Size(f.Path) == 0 {
			r.Fatal(problems)
		}
	})
	if accepted == 0 {
		t.Error("nothing was accepted, so nothing was tested")
	}
}

func TestAWriteStampsAndNumbersItsEvents(t *testing.T) {
	f := &File{Path: t.TempDir() + "/tasks/ledger.jsonl", Zone: time.FixedZone("", 5*3600)}
	task := NewTask("t", "c", SrcSelf)
	task.Due = at(day + time.Millisecond)
	created, err := f.Create(at(time.Millisecond), task, NewPromise("1", "p"), NewAsk("q", NeedHands),
		NewSuspect("1/2", "s", noon()), task)
	must(t, err)
	equal(t, "ids", brief(created), "new M-0001; promise P-0001 p; ask A-0001; suspect S-0001 1/2; new M-0002")
	equal(t, "ts", created[0].TS.Format(time.RFC3339Nano), "2026-08-04T17:00:00+05:00")
	equal(t, "due", created[0].Due.Format(time.RFC3339Nano), "2026-08-05T17:00:00+05:00")
	equal(t, "uids", flags("own", created[0].Own(), "same", created[0].UID == created[1].UID), "own")

	for round, now := range []time.Time{noon(), at(-time.Hour)} {
		written, err := f.Update(now, Scope{}, func(s *State) ([]Event, error) {
			it := find(t, s, "M-1")
			return []Event{it.Event(NewTake()), it.Event(NewNote("n"))}, Refuse("beside the events")
		})
		equal(t, "error", errors.Is(err, Refusal("beside the events")), true)
		equal(t, "seq", [2]int{written[0].Seq, written[1].Seq}, [2]int{2*round + 1, 2*round + 2})
		equal(t, "after, kept only when the clock was set back", written[0].After.Equal(noon()), round == 1)
		equal(t, "item", written[0].Item, created[0].UID)
	}
	_, err = f.Create(noon(), NewDone())
	equal(t, "Create", errors.Is(err, Refusal(`the event "done" makes no item; use Append`)), true)
}

func TestAnEventMayFillTheLimitExactly(t *testing.T) {
	f := uncached(t, "")
	must(t, f.Append(noon(), NewOpinion("x")))
	room := MaxEvent - int(disk.Size(f.Path)) + 1
	must(t, f.Append(noon(), NewOpinion(strings.Repeat("x", room))))
	if err := f.Append(noon(), NewOpinion(strings.Repeat("x", room+1))); !errors.As(err, new(Refusal)) {
		t.Error(err)
	}
}

func TestBeforeWriteCanRefuse(t *testing.T) {
	no := errors.New("read only")
	f := &File{Path: t.TempDir() + "/tasks/ledger.jsonl", Cache: t.TempDir(), BeforeWrite: func(string) error { return no }}
	if err := f.Append(noon(), NewSessionClosed()); !errors.Is(err, no) || disk.Exists(filepath.Dir(f.Path)) {
		t.Errorf("with no folder: %v", err)
	}
	must(t, os.Mkdir(filepath.Dir(f.Path), 0o700))
	must(t, os.WriteFile(f.Path, nil, 0o600))
	if err := f.Append(noon(), NewSessionClosed()); !errors.Is(err, no) || !errors.Is(err, ErrUnwritten) ||
		disk.Exists(f.snapshotPath()) {
		t.Errorf("with a folder: %v", err)
	}
}
