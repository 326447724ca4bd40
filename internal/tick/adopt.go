package tick

import (
	"context"
	"errors"

	"ulika/internal/tick/jobs"
	"ulika/ledger"
)

// adopt makes tasks of what other programs have decided. An ended ask is not among the live items,
// so it reads the recent ones, but only when there is a new decision of that kind.
func (c Commands) adopt(memory *jobs.Memory) plan {
	return func(ctx context.Context, m moment) (actions []action, _ error) {
		if m.state == nil || m.state.ForeignDecisions() == memory.Foreign {
			return nil, nil // other steps report a ledger that cannot be read
		}
		state, err := c.Store.Read(ctx, ledger.Recent(m.now))
		if err != nil {
			return nil, err
		}
		asks := state.Unadopted(m.now)
		for _, ask := range asks {
			actions = append(actions, act(nil, "%s: follow up another program's decision, and run no command for it", ask.Label))
		}
		return append(actions, action{do: func(ctx context.Context) error {
			var errs []error
			for _, ask := range asks {
				_, err := c.Store.Revisit(ctx, ask, (*ledger.State).Adopt)
				errs = append(errs, err)
			}
			if errors.Join(errs...) == nil {
				memory.Foreign = state.ForeignDecisions()
			}
			if len(asks) > 0 {
				errs = append(errs, c.Decisions(ctx))
			}
			return errors.Join(errs...)
		}}), nil
	}
}
