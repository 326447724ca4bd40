package replies

import (
	"cmp"
	"slices"
	"strings"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

const (
	maxHistory    = 10
	maxProofLines = 12
)

// show answers an id. The item's files come again with it.
func (r Reply) show(it *ledger.Item) Outcome {
	out := Outcome{Answer: About(it, r.Proofs, r.Write), About: it, Files: it.Origin().Files}
	if it.Open() && it.Decision() {
		out.Buttons = [][]string{r.letters(it)}
	}
	if it.Closed() {
		out.Files = slices.Concat(it.End.Files, it.End.Shows)
		if it.End.Patch != "" {
			out.Buttons = [][]string{{r.button(Diff, it), r.button(Undo, it)}}
		}
	}
	return out
}

// diff answers with the files that a task's latest closure changed, and their patch.
func (r Reply) diff(task *ledger.Item) Outcome {
	done := cmp.Or(task.Latest(ledger.EvDone), &ledger.Event{})
	data := wording.DiffData{Item: wording.Of(task), Changes: wording.ChangesOf(task), Missing: !r.Kept.Has(done.Patch)}
	out := Outcome{Answer: wording.Diff.Block(r.Write, data), About: task}
	if !data.Missing {
		out.Files = []string{done.Patch}
	}
	return out
}

// About says what an item is, its latest history and its latest run.
func About(it *ledger.Item, proofs proof.Files, write templates.Writer) templates.Text {
	history := wording.History(it)
	data := wording.AboutData{
		StandingData: wording.Standing(it, proofs), Check: it.Check, Said: it.Origin().Said, A: it.Origin().A, B: it.Origin().B,
		Earlier: max(0, len(history)-maxHistory), Changes: wording.ChangesOf(it),
	}
	var latest wording.HistoryData
	for i, e := range history {
		history[i].Text = text.Short(e.Text, templates.LineWidth)
		if e.File != "" {
			latest = e
		}
	}
	data.History = history[data.Earlier:]
	data.Proof = evidence(proofs.Read(latest.File))
	data.ProofHeading = wording.Run.Line(write, latest).Plain()
	return wording.About.Block(write, data)
}

// evidence returns a proof file's commands and output. Where ulika wrote the
// file, its own lines are left out, as they are in English.
func evidence(file string) []string {
	byUlika := strings.Contains(file, "\ntime: ") && strings.Contains(file, "\n\n$ ")
	var lines []string
	for _, line := range text.Lines(file) {
		if !byUlika || strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "| ") {
			if len(lines) == maxProofLines {
				return append(lines, "…")
			}
			lines = append(lines, text.Cut(strings.TrimPrefix(line, "| "), templates.LineWidth))
		}
	}
	return lines
}
