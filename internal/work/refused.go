package work

import (
	"context"

	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// recordRefusal puts in an item's history that an agent tried to end it, and that the proof did not pass.
func recordRefusal(ctx context.Context, records store.Store, it *ledger.Item, verdict proof.Verdict, agent string) {
	refused := ledger.NewRefused(verdict.Outcome, verdict.File, verdict.Detail)
	refused.Agent = agent
	// The agent must hear the verdict even if this cannot be written.
	_, _ = records.Revisit(ctx, it, func(_ *ledger.State, it *ledger.Item) []ledger.Event {
		if !it.Open() {
			return nil
		}
		return []ledger.Event{it.Event(refused)}
	})
}
