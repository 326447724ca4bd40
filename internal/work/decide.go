package work

import (
	"context"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// DecideInput is an answer that the owner gave in a sentence or by voice.
type DecideInput struct {
	ID     string `json:"id" jsonschema:"A-1" arg:"first"`
	Choice string `json:"choice" jsonschema:"a|b" help:"a or b"`
	Text   string `json:"text" jsonschema:"the owner's words" help:"the owner's own words"`
}

// Decide records a relayed answer. It is never the owner's own: the next tick
// echoes it, and the owner can undo it.
func (a Asks) Decide(ctx context.Context, in DecideInput) (Result, error) {
	choice := ledger.Letter(in.Choice)
	if choice == "" || blank(in.Text) {
		return Result{}, ledger.Refuse("give %s or b, and the owner's own words as %s",
			advice.Flag("choice", "a"), advice.Flag("text", "QUOTE"))
	}
	ask, written, err := a.Change(ctx, in.ID, func(state *ledger.State, ask *ledger.Item) ([]ledger.Event, error) {
		if err := mayRelay(ask, choice); err != nil {
			return nil, err
		}
		return state.Decide(ask, ledger.NewDecide(choice, ledger.ByRelay, "", in.Text)), nil
	})
	if err != nil {
		return Result{}, err
	}
	result := resultFor(ask, "is relayed as %s: %s. The next tick echoes it to the owner, who can undo it.",
		choice, text.Short(ask.Branch(choice), 100))
	if last := written[len(written)-1]; last.Is(ledger.EvNew) {
		result.say("Carry it out as %s.", last.ID)
	} else if ask.Command(choice) != "" {
		result.say("The tick then runs its command; do not run it yourself.")
	}
	if err := a.Decisions(ctx); err != nil {
		result.say("DECISIONS.md is behind: %v", err)
	}
	return result, nil
}

// mayRelay refuses an answer that an agent may not give in the owner's name.
func mayRelay(ask *ledger.Item, choice string) error {
	if ask.Undoable() {
		return ledger.Refuse(`%s stands decided (%s); only the owner can reverse it, by replying "undo %s"`,
			ask.Label, ask.End.Choice, ask.Label)
	}
	if err := mustBeOpen(ask, ledger.Ask); err != nil {
		return err
	}
	switch {
	case !ask.Decision():
		return ledger.Refuse(`%s needs the owner's hands, and ends when the owner replies "done %s"`, ask.Label, ask.Label)
	case ask.Origin().Irreversible:
		return ledger.Refuse(`%s is irreversible, so nobody can relay its answer; ask the owner to reply "%s %s" to ulika`,
			ask.Label, choice, ask.Label)
	case ask.Chosen != nil:
		return ledger.Refuse("%s already has an answer, %s, which holds once its undo has run; wait for the next tick",
			ask.Label, ask.Chosen.Choice)
	}
	return nil
}
