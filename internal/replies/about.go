package replies

import (
	"cmp"
	"strings"

	"ulika/cards"
	"ulika/internal/text"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

const (
	maxHistory    = 10
	maxProofLines = 12
)

func (r Reply) describe(it *ledger.Item) templates.Data { return Standing(it, r.Proofs) }

// Standing returns the data of an item and of how it stands.
func Standing(it *ledger.Item, proofs proof.Files) templates.Data {
	data := cards.Describe(it)
	end := cmp.Or(it.End, &ledger.Event{})
	data["Question"], data["Hands"], data["Promise"] = it.Decision(), needsHands(it), it.Type == ledger.Promise
	data["Decided"], data["Choice"], data["Dropped"] = it.Branch(end.Choice) != "", it.Branch(end.Choice), end.Ev == "drop"
	data["OnWord"] = it.Closed() && proofs.Grade(it).OnWord
	return data
}

// About says what an item is, its latest history and its latest proof.
func About(it *ledger.Item, proofs proof.Files, write templates.Writer) templates.Text {
	var history []templates.Data
	var file string
	for _, e := range append([]*ledger.Event{it.Made}, it.History...) {
		if e.Ev == "chosen" && e != it.Chosen { // its decide follows
			continue
		}
		words := cmp.Or(e.Text, it.Branch(e.Choice), it.Branch(e.What))
		if e.Ev != "paused" && e.By != ledger.ByUlika && e != it.Made {
			words = cmp.Or(words, e.Why)
		}
		history = append(history, templates.Data{
			"At": e.TS, "Ev": templates.Verbatim(e.Ev), "By": templates.Verbatim(e.By), "Result": templates.Verbatim(e.Result),
			"Force": e.Force, "Text": text.Short(words, templates.LineWidth),
		})
		file = cmp.Or(e.ProofFile, file)
	}
	data := Standing(it, proofs)
	data["Check"], data["A"], data["B"] = it.Check, it.Made.A, it.Made.B
	data["History"], data["Proof"] = history[max(0, len(history)-maxHistory):], evidence(proofs.Read(file))
	return write.Block("about", data)
}

// evidence returns a proof file's commands and output. Where ulika wrote the
// file, its own lines are left out, as they are in English.
func evidence(file string) []string {
	ours := strings.Contains(file, "\ntime: ") && strings.Contains(file, "\n\n$ ")
	var lines []string
	for _, line := range text.Lines(file) {
		if len(lines) < maxProofLines && (!ours || strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "| ")) {
			lines = append(lines, text.Cut(strings.TrimPrefix(line, "| "), templates.LineWidth))
		}
	}
	return lines
}
