package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ulika/internal/opencode"
	"ulika/internal/sys/advice"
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
	msg, _, _ := strings.Cut(in.ID, "@")
	if _, _, ok := proof.SplitMessage(msg); ok {
		return q.showMessage(ctx, in.ID)
	}
	state, it, err := q.Find(ctx, in.ID)
	if err != nil {
		return Details{}, err
	}
	details := Details{Row: row(q.Store, state, it, ""), Verify: it.Verify, Expect: it.Expect}
	details.Runs = runsOf(q.Runs.byID(ctx), it)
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
		row.Title += inReplyTo(request.Said.Detail, 1000)
		return Details{Row: row, History: append([]*ledger.Event{request.Said}, request.Replies...)}, nil
	}
	return Details{}, ledger.Refuse("the owner's message %s is not among those of the last 30 days; %s lists those that wait",
		ref, advice.Run("inbox"))
}

// How much of an item is printed. Its JSON has all.
const (
	maxShownEvents     = 15
	maxShownRuns       = 10
	maxShownProofLines = 30
)

func (d Details) String() string {
	origin := d.History[0]
	lines := append([]string{d.Line(1 << 17)}, d.fieldLines()...)
	history := d.History
	if earlier := len(history) - maxShownEvents; earlier > 0 {
		showAll := advice.Run("show", advice.ID(d.ID), advice.Switch("json"))
		lines = append(lines, fmt.Sprintf("(%d earlier events; %s has all)", earlier, showAll))
		history = history[earlier:]
	}
	for _, e := range history {
		lines = append(lines, eventLine(e, e == origin))
	}
	for _, run := range d.Runs[:min(len(d.Runs), maxShownRuns)] {
		lines = append(lines, "run "+run.Line(100))
	}
	if proof := text.Lines(d.Proof); len(proof) > 0 {
		lines = append(lines, "latest proof:")
		for _, line := range proof[:min(len(proof), maxShownProofLines)] {
			lines = append(lines, "  "+text.Cut(line, 200))
		}
	}
	return strings.Join(lines, "\n")
}

// fieldLines has a line for each field that the item has.
func (d Details) fieldLines() []string {
	var lines []string
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, name+": "+text.Short(value, 400))
		}
	}
	origin := d.History[0]
	add("from", strings.TrimSpace(d.Src+" "+origin.Anchor))
	add("folder", origin.Folder)
	if origin.Heard {
		add("the owner typed", origin.Said)
	} else {
		add("the owner said, by the agent's account", origin.Said)
	}
	add("chat", origin.ChatID)
	add("done means", d.Check)
	add("verify", d.Verify)
	add("expect", d.Expect)
	add("bleed", origin.Bleed)
	add("a", origin.A)
	add("b", origin.B)
	add("undo", origin.Undo)
	add("cost", cmp.Or(origin.CostCmd, origin.Cost))
	add("task", origin.Task)
	add("tags", strings.Join(origin.Tags, ", "))
	return lines
}

// eventLine describes an event. The origin's own fields have lines of their own.
func eventLine(e *ledger.Event, isOrigin bool) string {
	facts := []string{e.TS.Format("2006-01-02 15:04"), e.Ev}
	if e.Agent != "" {
		facts = append(facts, "by "+e.Agent)
	}
	if e.Over != "" {
		facts = append(facts, "over "+e.Over)
	}
	facts = append(facts, e.Branch, text.Cut(e.Commit, 12))
	if e.Dirty {
		facts = append(facts, "with uncommitted changes")
	}
	if e.Is(ledger.EvTake, ledger.EvTried) && e.ProofResult != "" {
		facts = append(facts, "(its verify before the work: "+e.ProofResult+")")
	} else if !isOrigin {
		words := text.Short(cmp.Or(e.Text, e.Why), 200)
		facts = append(facts, e.What, e.Choice, e.By, cmp.Or(e.Result, e.ProofResult), e.Msg, words, e.ProofFile)
	}
	return text.OneLine(strings.Join(facts, " "))
}
