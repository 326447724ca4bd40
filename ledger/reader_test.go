package ledger

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/disk"
)

func TestWhatAScopeHolds(t *testing.T) {
	closed := func(id string, d time.Duration) []Event {
		return []Event{when(-50*day, task(id)), when(d, on(id, NewDone()))}
	}
	long := func(e Event) Event { return when(-40*day, e) }
	events := append(closed("M-1", -40*day), closed("M-2", -Memory)...)
	events = append(events, closed("M-3", -Memory-time.Minute)...)
	events = append(events, long(task("M-4")), long(NewOpinion("old")), when(-Memory, NewOpinion("new")),
		long(question(withCommands)), long(on("A-1", decided("a", ByOwner))), // a command is pending
		long(on("A-2", question())), long(on("A-2", decided("a", ByDefault))), // urgent news is untold
		long(on("A-3", question())), long(on("A-3", decided("a", ByOwner))),
		long(task("M-5")), long(on("M-5", NewDone())), long(on("M-5", NewChecked("fail", "", ""))), long(on("M-5", NewDone())))
	const live = "M-0004 M-0005 A-0001 A-0002"
	f := fileOf(t, linesOf(t, events...))
	for range 2 { // the second time from the snapshot
		for _, c := range []struct {
			scope    Scope
			want     string
			opinions int
		}{
			{Scope{}, live, 0},
			{Scope{IDs: []string{"m1", "A-3", "M-4", "M-99", "x"}}, "M-0001 " + live + " A-0003", 0},
			{Recent(noon()), "M-0002 " + live, 1},
			{Everything(), "M-0001 M-0002 M-0003 " + live + " A-0003", 2},
		} {
			s := read(t, f, c.scope)
			equal(t, c.scope, labelsOf(s.All("")...), c.want)
			equal(t, c.scope, len(s.Standalone(EvOpinion)), c.opinions)
			equal(t, "began", s.Began(), at(-50*day))
		}
	}
}

func TestWhenTheFileIsReadAgain(t *testing.T) {
	f := fileOf(t, linesOf(t, Event{Ev: "new", ID: "M-1", Title: "aaaa"}, task("M-2"), on("M-2", NewDone())))
	var reads int
	f.Progress = func(done, total int64) {
		reads++
		equal(t, "progress", [2]int64{done, total}, [2]int64{disk.Size(f.Path), disk.Size(f.Path)})
	}
	edition := read(t, f, Scope{}).Edition()
	replace := func(path, old, with string) func() {
		return func() {
			data, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, []byte(strings.Replace(string(data), old, with, 1)), 0o600))
		}
	}
	for _, c := range []struct {
		name   string
		change func()
		reads  int
		titles string
	}{
		{"nothing", func() {}, 0, "aaaa M-0002"},
		{"ulika creates", func() { _, err := f.Create(noon(), task("")); must(t, err) }, 0, "aaaa M-0002 M-0003"},
		{"ulika appends", func() { must(t, f.Append(noon(), on("M-3", NewDone()))) }, 0, "aaaa M-0002 M-0003"},
		{"a touch", replace(f.Path, "", ""), 0, "aaaa M-0002 M-0003"},
		{"another appends", func() {
			must(t, disk.Disk{}.Append(f.Path, []byte(linesOf(t, when(day, task("M-4")))), disk.Public))
			equal(t, "the edition after appends", read(t, f, Scope{}).Edition(), edition)
		}, 1, "aaaa M-0002 M-0003 M-0004"},
		{"an edit", replace(f.Path, "aaaa", "bbbb"), 1, "bbbb M-0002 M-0003 M-0004"},
		{"a damaged snapshot", replace(f.snapshotPath(), `"Lines":`, `"Lines":1`), 1, "bbbb M-0002 M-0003 M-0004"},
		{"a damaged live event", replace(f.livePath(), "bbbb", "cccc"), 1, "bbbb M-0002 M-0003 M-0004"},
		{"no live events", func() { must(t, os.Remove(f.livePath())) }, 1, "bbbb M-0002 M-0003 M-0004"},
		{"an empty snapshot", func() { must(t, os.Truncate(f.snapshotPath(), 3)) }, 1, "bbbb M-0002 M-0003 M-0004"},
		{"a damaged index", replace(f.Cache+"/index", "\x02\x00\x00\x20", "\x01\x00\x00\x20"), 1, "bbbb M-0002 M-0003 M-0004"},
		{"a short index", func() { must(t, os.Truncate(f.Cache+"/index", 20)) }, 1, "bbbb M-0002 M-0003 M-0004"},
		{"no index", func() { must(t, os.Remove(f.Cache+"/index")) }, 1, "bbbb M-0002 M-0003 M-0004"},
		{"another zone", func() { f.Zone = time.FixedZone("", 3600) }, 1, "bbbb M-0002 M-0003 M-0004"},
		{"a shorter file", replace(f.Path, "bbbb", "b"), 1, "b M-0002 M-0003 M-0004"},
	} {
		reads = 0
		c.change()
		for range 2 {
			var titles []string
			for _, it := range read(t, f, Everything()).All(Task) {
				titles = append(titles, it.Title)
			}
			equal(t, c.name, strings.Join(titles, " "), c.titles)
		}
		equal(t, c.name+": reads", reads, c.reads)
	}
}

func TestAnUnchangedFileLeavesTheSnapshotAlone(t *testing.T) {
	f := fileOf(t, linesOf(t, task("M-1")))
	must(t, f.Append(noon(), NewSessionClosed()))
	f.BeforeWrite = func(path string) error {
		t.Errorf("%s is written", path)
		return nil
	}
	equal(t, "open", labelsOf(read(t, f, Scope{}).Open(Task)...), "M-0001")
}

func TestALongReadReportsProgressAndIndexesEveryLine(t *testing.T) {
	const tasks = chunkSize/entrySize/2 + 10
	var lines strings.Builder
	for n := 1; n <= tasks; n++ {
		fmt.Fprintf(&lines, `{"ts":"2026-08-03T10:00:00Z","ev":"new","id":"M-%04d"}`+"\n"+
			`{"ts":"2026-08-03T10:00:00Z","ev":"done","id":"M-%04[1]d"}`+"\n", n)
	}
	f := fileOf(t, lines.String())
	var progress []int64
	f.Progress = func(done, _ int64) { progress = append(progress, done) }
	scope := Scope{IDs: []string{"M-1", fmt.Sprint("M-", tasks)}}
	for _, f := range []*File{f, f, {Path: f.Path}} {
		equal(t, "items", labelsOf(filter(read(t, f, scope).All(Task), (*Item).Closed)...), fmt.Sprint("M-0001 M-", tasks))
	}
	batch := int64(lines.Len() / tasks * batchLines / 2)
	equal(t, "progress", fmt.Sprint(progress), fmt.Sprint([]int64{batch, 2 * batch, 3 * batch, 4 * batch, int64(lines.Len())}))
}

func TestAnOverlongLineDoesNotSpoilTheSnapshot(t *testing.T) {
	content := strings.Repeat("x", 2*disk.MaxLine) + "\n" + linesOf(t, task("M-1"))
	f := fileOf(t, content)
	read(t, f, Scope{})
	must(t, os.WriteFile(f.Path, []byte(content), 0o600)) // so that the checksum decides
	f.Progress = func(_, _ int64) { t.Error("the file is read again") }
	equal(t, "open", labelsOf(read(t, f, Scope{}).Open(Task)...), "M-0001")
}

func TestWhatBadLinesLeaveBehind(t *testing.T) {
	f := uncached(t, linesOf(t, question(), on("A-2", question()), task("M-1"))+
		`{"id":"M-7", "text":"after M-50, A-1, M-1`+"\n"+strings.Repeat("bad\n", maxProblems))
	var reported string
	f.Unreadable = func(first Problem, count int) { reported = fmt.Sprint(first, count) }
	s := read(t, f, Scope{})
	problems, count := s.Problems()
	equal(t, "problems", [2]int{len(problems), count}, [2]int{maxProblems, maxProblems + 1})
	equal(t, "reported", reported, "{4 it is cut short} 101")
	equal(t, "its id is not given out again", s.Create(task("")).ID, "M-0008")
	equal(t, "doubtful", labelsOf(filter(s.All(""), s.Doubtful)...), "A-0001")

	s.summary.Doubtful = make([]ref, maxDoubtful)
	equal(t, "with too many to list", s.Doubtful(find(t, s, "A-2")), true)

	f = uncached(t, linesOf(t, task("M-1")))
	f.Unreadable = func(first Problem, _ int) { t.Error(first) }
	read(t, f, Scope{})
}

func TestAFileThatIsRefusedWhole(t *testing.T) {
	for want, f := range map[string]*File{
		"saved as UTF-16":         uncached(t, "\xff\xfe{\x00\n"),
		"UTF-16; save it":         uncached(t, "\xfe\xff\x00{"),
		"is not a file":           {Path: t.TempDir()},
		"cannot read the ledger:": {Path: t.TempDir() + "/" + strings.Repeat("x", 300)},
	} {
		if _, err := f.Read(Scope{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q: got %v", want, err)
		}
	}
	equal(t, "no folder", read(t, &File{Path: t.TempDir() + "/no/ledger.jsonl"}, Scope{}).Began(), time.Time{})
}

func TestWhichEventsCountAsMissing(t *testing.T) {
	const one, two = `{"ts":"2026-08-04T12:00:00Z","ev":"new","id":"M-1"}` + "\n",
		`{"ts":"2026-08-04T12:00:00Z","ev":"done","id":"M-1"}` + "\n"
	for present, want := range map[string]int{
		two + one: 0, one: 1, "": 2,
		one + `{"id": "M-1", "ev": "done", "ts": "2026-08-04T12:00:00Z"}` + "\r\n": 0,
		one + strings.Replace(two, "12:", "13:", 1):                                1,
	} {
		f := uncached(t, present)
		if present == "" {
			must(t, os.Remove(f.Path))
		}
		got, err := f.Missing(strings.NewReader(one + "an unreadable line\n" + two))
		must(t, err)
		equal(t, present, got, want)
	}
}
