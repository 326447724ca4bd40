package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"ulika/internal/sys/disk"
	"ulika/internal/test/seeded"
)

func noon() time.Time { return time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC) }

type fataler interface {
	Helper()
	Fatal(...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileOf(t *testing.T, content string) *File {
	t.Helper()
	f := &File{Path: t.TempDir() + "/ledger.jsonl", Zone: time.UTC, Cache: t.TempDir()}
	must(t, os.WriteFile(f.Path, []byte(content), 0o600))
	return f
}

// picture is all that can be seen of a ledger in a scope.
func picture(t fataler, f *File, scope Scope) (lines []string) {
	t.Helper()
	state, err := f.Read(scope)
	must(t, err)
	for _, it := range state.All("") {
		line := fmt.Sprintf("%s %q %s open=%v build=%v due=%s default=%s chat=%s", it.Label, it.Title, it.Src, it.Open(),
			it.Build, it.Due, it.Default, it.origin.ChatID)
		for _, e := range it.History {
			line += fmt.Sprint(" ", e.Ev, it.ToldAt(e).Unix())
		}
		lines = append(lines, line)
	}
	for _, n := range state.News(noon()) {
		lines = append(lines, fmt.Sprint(n.Topic, n.Ref, n.Told))
	}
	problems, count := state.Problems()
	return append(lines, fmt.Sprint(problems, count, state.Orphans(), state.Create(Event{Ev: "new"}).ID, state.Began(),
		state.Idle(noon())))
}

func TestAFileAsPeopleSaveItReadsAsACleanOne(t *testing.T) {
	const clean = `{"ts":"2026-08-03T10:00:00Z","ev":"new","id":"M-0142","title":"Два","src":"owner",` +
		`"kind":"build","chat_id":"-1001234567890","due":"2026-08-05T18:00:00Z"}
{"ts":"2026-08-03T11:00:00Z","ev":"take","id":"M-0142"}
{"ts":"2026-08-03T12:00:00Z","ev":"ask","id":"A-0001","title":"Q","a":"x","b":"y","default":"b","deadline":"2026-08-05T12:00:00Z"}
`
	want := picture(t, fileOf(t, clean), Everything())
	for _, change := range [][]string{
		{"\n", "\r\n"}, {"\n", "\n\n \n"}, {`{"ts":"2026-08-03T10`, "\ufeff" + `{"ts":"2026-08-03T10`},
		{"12:00:00Z\"}\n", `12:00:00Z"}`},
		{`"M-0142","title`, `"м142","title`, "A-0001", "А–1"},
		{`"new"`, `" New "`, "owner", "Owner ", `"default":"b"`, `"default":"Б"`}, {"build", "Стройка"},
		{`"-1001234567890"`, "-1001234567890"}, {"2026-08-05T18:00:00Z", "05.08 18:00"},
		{"2026-08-03T11:00:00Z", "2026-08-03 11:00"},
		{`"title"`, `"Title"`}, {`"src"`, `"verify": null, "mood": {"a": [1]}, "src"`}, {"Два", `\u0414\u0432\u0430`},
		{`","`, `" , "`},
		{"\n", "\n" + `{"ev":"someone-elses"}` + "\n"},
	} {
		if diff := cmp.Diff(want,
			picture(t, fileOf(t, strings.NewReplacer(change...).Replace(clean)), Everything())); diff != "" {
			t.Errorf("%q: %s", change, diff)
		}
	}
}

func TestABadLineCostsItselfAlone(t *testing.T) {
	const good = `{"ts":"2026-08-03T10:00:00Z","ev":"new","id":"M-1","title":"Good"}` + "\n"
	for bad, reason := range map[string]string{
		`{"ev":"new","id":"M-7","title":"Tor`: "cut short", "{}\r{}": "LF or CRLF", "[{}]": "JSON array",
		"<<<<<<< HEAD": "not a JSON object", `{"ev":"take"}{"ev":"take"}`: "line of its own",
		"{\"title\":\"\xc4\xe2\xe0\"}": "UTF-8",
		`{"ev":"take","id":"M-1",}`:    "not JSON", `{"ev":"take","id":"M-1"}`: `"ts"`,
		`{"title":"` + strings.Repeat("x", 3<<20) + `"}`: "1 MiB",
	} {
		f := fileOf(t, good+bad)
		_, err := f.Create(noon(), Event{Ev: "new", Title: "After"})
		must(t, err)
		state, err := f.Read(Scope{})
		must(t, err)
		if problems, _ := state.Problems(); len(state.Open(Task)) != 2 || len(problems) != 1 || problems[0].Line != 2 ||
			!strings.Contains(problems[0].Reason, reason) {
			t.Errorf("%.40s: %d are open, and the problems are %v", bad, len(state.Open(Task)), problems)
		}
	}
}

func TestAnEventOverTheLimitWritesNothing(t *testing.T) {
	f := fileOf(t, "")
	if _, err := f.Create(noon(), Event{Ev: "new"}, Event{Ev: "new", Title: strings.Repeat("x", MaxEvent)}); !errors.As(err,
		new(Refusal)) || disk.Size(f.Path) != 0 {
		t.Errorf("%v, and %d bytes were written", err, disk.Size(f.Path))
	}
}

func TestAClockSetBackKeepsAnItemsOrder(t *testing.T) {
	f := fileOf(t, "")
	_, err := f.Create(noon(), Event{Ev: "new"})
	must(t, err)
	for hours, ev := range []string{"done", "undone", "take"} {
		_, err := f.Update(noon().Add(-time.Duration(hours)*time.Hour), Everything(), func(s *State) ([]Event, error) {
			return []Event{s.All(Task)[0].Event(Event{Ev: ev})}, nil
		})
		must(t, err)
	}
	state, _ := f.Read(Scope{})
	if open := state.Open(Task); len(open) != 1 || open[0].Taken.IsZero() {
		t.Errorf("got %v", picture(t, f, Everything()))
	}
}

// A long read lets ended items go, and must bring one back when a late event names it.
func TestALongLedgerReadsWhole(t *testing.T) {
	var lines strings.Builder
	line := func(ev string, n int, more string) {
		fmt.Fprintf(&lines, `{"ts":"2026-08-03T10:00:00Z","ev":%q,"id":"M-%d"%s}`+"\n", ev, n, more)
	}
	var want []string
	for n := 1; n <= 6000; n++ {
		line("new", n, fmt.Sprintf(`,"title":"Task %d"`, n))
		line("done", n, "")
		if n%1000 == 0 {
			line("checked", n/2, `,"result":"fail"`)
			want = append(want, fmt.Sprint("Task ", n/2))
		}
	}
	f := fileOf(t, lines.String())
	for range 2 { // and from the snapshot
		state, err := f.Read(Scope{})
		must(t, err)
		var got []string
		for _, task := range state.Open(Task) {
			got = append(got, task.Title)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTheSnapshotAndItsTailEqualAFullRead(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	seeded.Check(t, func(r *rapid.T) {
		f, memo := fileOf(t, ""), &Memo{}
		content := func() []byte { data, _ := os.ReadFile(f.Path); return data }
		moment := func() time.Time {
			return noon().Add(-time.Duration(rapid.IntRange(0, 40*24).Draw(r, "ago")) * time.Hour)
		}
		changes := rapid.SampledFrom([]string{"take", "note", "done", "drop", "checked", "keep", "broken", "delivered", "decide",
			"undone", "running", "ran"})
		makers := rapid.SampledFrom([]string{"new", "promise", "ask"})
		r.Repeat(map[string]func(*rapid.T){
			"create": func(r *rapid.T) {
				_, err := f.Create(moment(), Event{Ev: makers.Draw(r, "ev"), Title: "aaaa", A: "a", RunA: "true", Due: moment()})
				must(r, err)
			},
			"change": func(r *rapid.T) {
				_, err := f.Update(moment(), Everything(), func(s *State) ([]Event, error) {
					if len(s.All("")) == 0 {
						return nil, nil
					}
					it := s.All("")[rapid.IntRange(0, len(s.All(""))-1).Draw(r, "item")]
					if n := len(it.History); n > 0 && rapid.Bool().Draw(r, "tell") {
						return []Event{{Ev: "told", Card: "evening", Events: []string{it.ID + ":" + it.History[n-1].Key()}}}, nil
					}
					return []Event{it.Event(Event{Ev: changes.Draw(r, "ev"), Result: "fail", By: ByDefault, Choice: "a",
						What: "a"})}, nil
				})
				must(r, err)
			},
			"another program appends, perhaps half a line": func(r *rapid.T) {
				line := fmt.Sprintf(`{"ts":%q,"ev":%q,"id":"M-%d","result":"fail"}`+"\n", moment().Format(time.RFC3339),
					rapid.OneOf(changes, makers).Draw(r, "ev"), rapid.IntRange(1, 4).Draw(r, "id"))
				file, err := os.OpenFile(f.Path, os.O_APPEND|os.O_WRONLY, 0)
				must(r, err)
				_, err = file.WriteString(line[:len(line)-rapid.SampledFrom([]int{0, 0, 0, 1, 20}).Draw(r, "torn")])
				must(r, errors.Join(err, file.Close()))
			},
			"an edit of the same size": func(r *rapid.T) {
				must(r, os.WriteFile(f.Path, bytes.Replace(content(), []byte("aaaa"), []byte("bbbb"), 1), 0o600))
			},
			"a merge": func(r *rapid.T) {
				lines := slices.Collect(bytes.Lines(content()))
				cut := rapid.IntRange(0, len(lines)).Draw(r, "cut")
				must(r, disk.Disk{}.Write(f.Path, bytes.Join(slices.Concat(lines[cut:], lines[:min(cut+1, len(lines))]), nil),
					disk.Public))
			},
			"a process with a memo takes turns with others": func(r *rapid.T) {
				f.Memo = rapid.SampledFrom([]*Memo{nil, memo}).Draw(r, "memo")
			},
			"the cache is damaged": func(r *rapid.T) {
				_ = os.Truncate(f.Cache+"/"+rapid.SampledFrom([]string{"index", "live", "snapshot"}).Draw(r, "file"), 20)
			},
			"": func(r *rapid.T) {
				scope := rapid.SampledFrom([]Scope{{}, Recent(noon()), Everything(), {IDs: []string{"M-1"}}}).Draw(r, "scope")
				if diff := cmp.Diff(picture(r, &File{Path: f.Path, Zone: f.Zone}, scope), picture(r, f, scope)); diff != "" {
					r.Fatalf("%s\n%s", diff, content())
				}
			},
		})
	})
}

// What is read can be written.
func FuzzLine(f *testing.F) {
	for _, seed := range []string{
		`{"ts": "2026-08-03T10:00:00+05:00", "ev": "new", "id": "M-0001", "title": "Два", ` +
			`"paid": false, "due": null, "minutes": 10}`,
		`{"ts":"2026-08-03 10:00","ev":"told","events":["M-1:h2"],"Tags":"a, b"}`,
		`{"ev":"ask","id":"а3","ts":"3.8.2026","deadline":"2d","a":"\n"}`, `{"a":01}`, `{"a":"b",}`, `{}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if e, _ := newDecoder(time.UTC).decode(line); e != nil {
			if _, err := json.Marshal(e); err != nil || e.ref != 0 && e.ID != e.ref.String() {
				t.Fatalf("%+v: %v", e, err)
			}
		}
	})
}
