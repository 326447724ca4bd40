package work

import (
	"slices"

	"ulika/internal/sys/advice"
	"ulika/ledger"
)

// whyFlag is the argument by which an agent gives its reason.
func whyFlag() advice.Arg { return advice.Flag("why", "TEXT") }

// mustBeOpen refuses an item that has ended, or is not of one of the types.
func mustBeOpen(it *ledger.Item, types ...ledger.Type) error {
	switch {
	case !slices.Contains(types, it.Type):
		return ledger.Refuse("%s is %s", it.Label, howItEnds(it))
	case !it.Open():
		return ledger.Refuse("%s has already ended (%s, %s); %s gives the next thing to do",
			it.Label, it.End.Ev, clock(it.End.TS), advice.Run("next"))
	}
	return nil
}

// howItEnds names an item's type, and the verb that ends it.
func howItEnds(it *ledger.Item) advice.Text {
	id := advice.ID(it.Label)
	switch it.Type {
	case ledger.Task:
		return advice.Say("a task; it ends with %s", advice.Run("done", id, advice.Flag("proof", "P")))
	case ledger.Promise:
		return advice.Say("a promise; it ends with %s", howToKeep(it.Label, it.Origin().ChatID))
	case ledger.Ask:
		return advice.Say("an ask; the owner settles it, and %s withdraws it", advice.Run("drop", id, whyFlag()))
	default:
		return advice.Say("a sent message that sounds like a promise; mark it with %s", howToMark(it.Origin().Msg))
	}
}
