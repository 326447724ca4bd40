// Package views writes the Markdown files that show the ledger. DECISIONS.md and
// CHANGELOG.md may hold the user's own text, so they are only ever added to.
package views

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// The files, from the workspace's folder.
const (
	NowFile       = "NOW.md"
	OpenFile      = "tasks/OPEN.md"
	decisionsFile = "DECISIONS.md"
	changelogFile = "CHANGELOG.md"
)

// Files returns the files that the views are in.
func Files() []string { return []string{NowFile, OpenFile, decisionsFile, changelogFile} }

// Views writes the views of one workspace, in the owner's language.
type Views struct {
	Dir    string
	Disk   disk.Disk
	State  *ledger.State // read with ledger.Recent
	Now    time.Time
	Write  templates.Writer
	Proofs proof.Files
}

// A record is one event's line in a file that is only added to.
type record struct {
	event  *ledger.Event
	render func() templates.Text
}

// Decisions adds the decisions and undos that DECISIONS.md does not have yet.
func (v Views) Decisions(ctx context.Context) error {
	var records []record
	for _, ask := range v.State.All(ledger.Ask) {
		for _, e := range ask.History {
			if e.Own() && e.Is(ledger.EvDecide, ledger.EvUndone) && v.Now.Sub(e.TS) < ledger.Memory {
				records = append(records, record{e, func() templates.Text { return v.decision(ask, e) }})
			}
		}
	}
	_, err := v.add(ctx, decisionsFile, wording.DecisionsTitle, records)
	return err
}

// Changelog adds the closures that CHANGELOG.md does not have yet, and counts them.
func (v Views) Changelog(ctx context.Context) (int, error) {
	var records []record
	for _, task := range v.State.All(ledger.Task) {
		if task.Closed() && v.Now.Sub(task.End.TS) < ledger.Memory {
			records = append(records, record{task.End, func() templates.Text {
				data := wording.ChangelogRecordData{ClosureData: wording.Graded(task, v.Proofs), At: task.End.TS}
				return wording.ChangelogRecord.Fit(v.Write, data, 3*templates.LineWidth)
			}})
		}
	}
	return v.add(ctx, changelogFile, wording.ChangelogTitle, records)
}

func (v Views) decision(ask *ledger.Item, e *ledger.Event) templates.Text {
	shown := cmp.Or(ask.ShownBefore(e), &ledger.Event{})
	return wording.DecisionRecord.Fit(v.Write, wording.DecisionRecordData{
		ID: wording.ID(ask), Title: ask.Title, At: e.TS, Msg: e.Msg, Letter: e.Choice, Choice: ask.Branch(e.Choice),
		Undone: e.Is(ledger.EvUndone), Hands: !ask.Decision(),
		ByDefault: e.By == ledger.ByDefault, Relayed: e.By == ledger.ByRelay, Quote: e.Text, Undo: ask.Origin().Undo,
		Shown: shown.TS, ShownIn: shown.Msg, Silence: e.TS.Sub(cmp.Or(shown.TS, e.TS)),
	}, templates.MessageWidth)
}

// add appends the records whose marks the file lacks, oldest first, and counts them.
func (v Views) add(ctx context.Context, name string, title wording.Word, records []record) (int, error) {
	if len(records) == 0 {
		return 0, nil
	}
	if err := os.MkdirAll(v.Dir+"/tasks", 0o755); err != nil { // a change of branch may have taken it
		return 0, err
	}
	// The lock keeps a tick and a session from adding the same line.
	unlock, err := disk.Lock(ctx, v.Dir+"/tasks", 30*time.Second)
	if err != nil {
		return 0, err
	}
	defer unlock()
	existing, err := v.read(name)
	if err != nil {
		return 0, err
	}
	if bytes.Contains(existing, []byte{0}) {
		return 0, notUTF8(name)
	}
	marked := marks(existing)
	records = slices.DeleteFunc(records, func(r record) bool { return marked[r.event.Key()] })
	if len(records) == 0 {
		return 0, nil
	}
	var lines []byte
	if len(existing) == 0 {
		lines = heading(v.Write, title)
	}
	slices.SortStableFunc(records, func(a, b record) int { return a.event.TS.Compare(b.event.TS) })
	for _, r := range records {
		lines = fmt.Appendf(lines, "- %s <!-- %s -->\n", markdown(r.render()), r.event.Key())
	}
	return len(records), v.Disk.Append(v.Dir+"/"+name, lines, disk.Public)
}

func heading(write templates.Writer, title wording.Word) []byte {
	return fmt.Appendf(nil, "# %s\n\n", markdown(title.Line(write)))
}

// marks returns the keys of the events that a file has lines for.
func marks(existing []byte) map[string]bool {
	marked := map[string]bool{}
	for part := range bytes.SplitSeq(existing, []byte("<!-- ")) {
		if key, _, ok := bytes.Cut(part, []byte(" -->")); ok {
			marked[string(key)] = true
		}
	}
	return marked
}

// read returns a file of the workspace. A missing one is empty.
func (v Views) read(name string) ([]byte, error) {
	data, err := os.ReadFile(v.Dir + "/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func notUTF8(name string) error {
	return fmt.Errorf("%s was left as it is, since it is not UTF-8; save it as UTF-8", name)
}
