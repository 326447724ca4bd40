package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ulika/internal/opencode"
	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Details is one item, its history and its latest proof.
type Details struct {
	Row
	Verify  string          `json:"verify,omitzero"`
	Expect  string          `json:"expect,omitzero"`
	History []*ledger.Event `json:"history"` // the event that made it comes first
	Proof   string          `json:"proof,omitzero"`
	Runs    []*opencode.Run `json:"runs,omitzero"`
}

// Show returns all about an item. Given "<chat>/<id>", it returns a message
// that the owner wrote for the agent.
func (q Queue) Show(ctx context.Context, in ItemInput) (Details, error) {
	if _, _, ok := proof.SplitMessage(strings.Split(in.ID, "@")[0]); ok {
		return q.showMessage(ctx, in.ID)
	}
	state, it, err := q.Find(ctx, in.ID)
	if err != nil {
		return Details{}, err
	}
	details := Details{Row: row(q.Store, state, it, ""), Verify: it.Verify, Expect: it.Expect, Runs: runsOf(q.Runs.byID(ctx), it)}
	details.History = append([]*ledger.Event{it.Origin()}, it.History...)
	for _, e := range slices.Backward(it.History) {
		if e.ProofFile != "" {
			details.Proof = q.Proofs.Read(e.ProofFile)
			break
		}
	}
	return details, nil
}

func (q Queue) showMessage(ctx context.Context, ref string) (Details, error) {
	state, err := q.Recent(ctx)
	if err != nil {
		return Details{}, err
	}
	if request := state.Request(ref); request != nil {
		row := Row{ID: ref, Type: "message", Title: q.OwnersWords(request.Said), Status: "written by the owner"}
		return Details{Row: row, History: append([]*ledger.Event{request.Said}, request.Replies...)}, nil
	}
	return Details{}, ledger.Refuse("the owner's message %s is not among those of the last 30 days; `ulika inbox` lists those that wait", ref)
}

func (d Details) String() string {
	const mostEvents, mostProof, mostRuns = 15, 30, 10
	origin := d.History[0]
	lines := []string{d.Line(4096)}
	for _, field := range [][2]string{
		{"from", strings.TrimSpace(d.Src + " " + origin.Anchor)}, {"folder", origin.Folder},
		{cmp.Or(text.If(origin.Heard, "the owner typed"), "the owner said, by the agent's account"), origin.Said},
		{"chat", origin.ChatID}, {"done means", d.Check},
		{"verify", d.Verify}, {"expect", d.Expect}, {"bleed", origin.Bleed}, {"a", origin.A}, {"b", origin.B},
		{"undo", origin.Undo}, {"cost", cmp.Or(origin.CostCmd, origin.Cost)}, {"task", origin.Task}, {"tags", strings.Join(origin.Tags, ", ")},
	} {
		if field[1] != "" {
			lines = append(lines, field[0]+": "+text.Short(field[1], 400))
		}
	}
	history := d.History
	if earlier := len(history) - mostEvents; earlier > 0 {
		lines, history = append(lines, fmt.Sprintf("(%d earlier events; `ulika show %s --json` has all)", earlier, d.ID)), history[earlier:]
	}
	for _, e := range history {
		facts := []string{e.TS.Format("2006-01-02 15:04"), e.Ev}
		facts = append(facts, text.If(e.Agent != "", "by "+e.Agent), text.If(e.Over != "", "over "+e.Over), e.Branch, text.Cut(e.Commit, 12), text.If(e.Dirty, "with uncommitted changes"))
		if e.Is(ledger.EvTake, ledger.EvTried) && e.ProofResult != "" {
			facts = append(facts, "(its verify before the work: "+e.ProofResult+")")
		} else if e != origin {
			facts = append(facts, e.What, e.Choice, e.By, cmp.Or(e.Result, e.ProofResult), e.Msg, text.Short(cmp.Or(e.Text, e.Why), 200), e.ProofFile)
		}
		lines = append(lines, text.OneLine(strings.Join(facts, " ")))
	}
	for _, run := range d.Runs[:min(len(d.Runs), mostRuns)] {
		lines = append(lines, "run "+run.Line(100))
	}
	if proof := text.Lines(d.Proof); len(proof) > 0 {
		lines = append(lines, "latest proof:")
		for _, line := range proof[:min(len(proof), mostProof)] {
			lines = append(lines, "  "+text.Cut(line, 200))
		}
	}
	return strings.Join(lines, "\n")
}
