package ledger

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/disk"
)

// A snapshot saved in the same clock tick as the ledger's last change may have missed another change.
func TestAnEqualStampIsTrustedOnlyInALaterTick(t *testing.T) {
	f := fileOf(t, linesOf(t, task("M-1")))
	read(t, f, Scope{})
	stamp := disk.StampOf(f.Path)
	file, err := os.Open(f.Path)
	must(t, err)
	defer file.Close()
	for after, want := range map[int64]bool{-1: false, 0: false, 1: true} {
		must(t, os.Chtimes(f.snapshotPath(), time.Time{}, time.Unix(0, stamp.Changed+after)))
		current, err := f.restoreSnapshot(f.newReader(file, stamp), stamp, false)
		must(t, err)
		equal(t, after, current, want)
	}
}

func TestAReadStopsAtTheSizeThatWasStamped(t *testing.T) {
	f := uncached(t, linesOf(t, task("M-1"), task("M-2"), task("M-3")))
	file, err := os.Open(f.Path)
	must(t, err)
	defer file.Close()
	b, line := f.newReader(file, disk.Stamp{}), disk.Size(f.Path)/3
	must(t, b.readTo(line, nil))
	must(t, b.readTo(2*line, nil))
	equal(t, "items", labelsOf(b.state().All(Task)...), "M-0001 M-0002")
}

func TestLongLinesMakeShortBatches(t *testing.T) {
	f := uncached(t, strings.Repeat(strings.Repeat(" ", batchBytes/2-1)+"\n", 5))
	var progress []int64
	f.Progress = func(done, _ int64) { progress = append(progress, done) }
	read(t, f, Scope{})
	equal(t, "progress", fmt.Sprint(progress), fmt.Sprint([]int64{batchBytes, 2 * batchBytes, 5 * batchBytes / 2}))
}

func TestTheSummaryStaysSmall(t *testing.T) {
	events := []Event{when(-9*day, task("M-1")), when(-2*day, on("M-1", NewNote("")))}
	for i := range maxRecent { // under a wrong clock, and all on one day
		events = append(events, when(9*day+time.Duration(i)*time.Minute, on("M-1", NewNote(""))))
	}
	equal(t, "one day takes one place", stateOf(t, events...).Idle(noon()), 2*day)

	refolded := addLatest([]sample{{At: 5, Key: 1}, {At: 4, Key: 2}}, sample{At: 5, Key: 1, Minutes: 30}, 1)
	equal(t, "a sample is replaced", [2]int{len(refolded), refolded[0].Minutes}, [2]int{1, 30})

	full := summary{Doubtful: make([]ref, maxDoubtful)}
	full.noteProblem("A-1", os.ErrInvalid)
	equal(t, "doubtful asks", len(full.Doubtful), maxDoubtful)
}
