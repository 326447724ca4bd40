package replies

import (
	"cmp"
	"strings"

	"ulika/internal/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

const (
	maxHistory    = 10
	maxProofLines = 12
)

func (r Reply) standing(it *ledger.Item) wording.StandingData { return wording.Standing(it, r.Proofs) }

// Standing returns the data of an item and of how it stands.
func Standing(it *ledger.Item, proofs proof.Files) templates.Data {
	return wording.Fields(wording.Standing(it, proofs))
}

func (r Reply) show(it *ledger.Item) Outcome { return Outcome{Answer: About(it, r.Proofs, r.Write)} }

// About says what an item is, its latest history and its latest proof.
func About(it *ledger.Item, proofs proof.Files, write templates.Writer) templates.Text {
	var history []wording.HistoryData
	var file string
	for _, e := range append([]*ledger.Event{it.Origin()}, it.History...) {
		if e.Is(ledger.EvChosen) && e != it.Chosen { // the decide event that followed says the same
			continue
		}
		words := cmp.Or(e.Text, it.Branch(e.Choice), it.Branch(e.What))
		if !e.Is(ledger.EvPaused) && e.By != ledger.ByUlika && e != it.Origin() { // ulika's own reasons are in English only
			words = cmp.Or(words, e.Why)
		}
		history = append(history, wording.HistoryData{
			At: e.TS, Ev: templates.Verbatim(e.Ev), By: templates.Verbatim(e.By), Result: templates.Verbatim(e.Result),
			Force: e.Force, Text: text.Short(words, templates.LineWidth),
		})
		file = cmp.Or(e.ProofFile, file)
	}
	return wording.About.Block(write, wording.AboutData{
		StandingData: wording.Standing(it, proofs), Check: it.Check, A: it.Origin().A, B: it.Origin().B,
		History: history[max(0, len(history)-maxHistory):], Proof: evidence(proofs.Read(file)),
	})
}

// evidence returns a proof file's commands and output. Where ulika wrote the
// file, its own lines are left out, as they are in English.
func evidence(file string) []string {
	byUlika := strings.Contains(file, "\ntime: ") && strings.Contains(file, "\n\n$ ")
	var lines []string
	for _, line := range text.Lines(file) {
		if len(lines) < maxProofLines && (!byUlika || strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "| ")) {
			lines = append(lines, text.Cut(strings.TrimPrefix(line, "| "), templates.LineWidth))
		}
	}
	return lines
}
