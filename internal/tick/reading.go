package tick

import (
	"context"
	"errors"

	"ulika/internal/agents/reader"
	"ulika/internal/agents/tokens"
	"ulika/internal/agents/wake"
	"ulika/internal/work/store"
	"ulika/ledger"
)

// Reading has each ✅ that changed files read once by the second reader.
type Reading struct {
	Reader reader.Reader
	Store  store.Store
	Meter  tokens.Meter
}

// collect records the readings that have ended, and ends those under the owner's stop.
func (r Reading) collect(ctx context.Context, m moment) (actions []action, _ error) {
	runs := r.Reader.Runs
	for _, run := range runs.Live() {
		switch {
		case !runs.Running(ctx, run):
			actions = append(actions, act(func(ctx context.Context) error { return r.record(ctx, run, m) }, "record what the reader said"))
		case m.state != nil && m.state.Stopped(run.Project):
			actions = append(actions, act(func(context.Context) error { return runs.Halt(run, wake.Stopped) }, "end a reading: %v", errStopped))
		}
	}
	return actions, nil
}

func (r Reading) record(ctx context.Context, run wake.Run, m moment) error {
	written, err := r.Store.Update(ctx, ledger.Recent(m.now), func(state *ledger.State) ([]ledger.Event, error) {
		for _, task := range state.All(ledger.Task) {
			if reader.Reads(run, task) && task.Reading() == nil {
				if read, ok := r.Reader.Result(run, task); ok {
					return []ledger.Event{read}, nil
				}
			}
		}
		return nil, nil
	})
	if err != nil {
		return err
	}
	for _, read := range written {
		err = r.Meter.Add(ctx, run.Project, read.Tokens, m.now)
	}
	return errors.Join(err, r.Reader.Runs.Remove(run))
}

// start begins the readings that are due.
func (r Reading) start(ctx context.Context, m moment) (actions []action, _ error) {
	w := r.Reader.Workspace
	if !w.Reader.IsSet() || w.Broken != nil || m.state == nil {
		return nil, nil
	}
	state, err := r.Store.Recent(ctx)
	if err != nil {
		return nil, err
	}
	room := reader.AtOnce - len(r.Reader.Runs.Live())
	for _, task := range r.Reader.Unread(state, m.now) {
		switch {
		case state.Stopped(task.Project()):
			actions = append(actions, routine("have nobody read %s: %v", task.Label, errStopped))
		case w.DailyTokens > 0 && r.Meter.Totals().Days(m.now, 1).Total().Tokens >= w.DailyTokens:
			actions = append(actions, routine("have nobody read %s: %s", task.Label, wake.NoTokens.Explain()))
		case room > 0:
			room--
			begin := func(ctx context.Context) error {
				if notRead := r.Reader.Start(ctx, state, task, m.now); notRead != nil {
					return r.Store.Append(ctx, notRead...)
				}
				return nil
			}
			actions = append(actions, act(begin, "have the second reader read %s", task.Label))
		}
	}
	return actions, nil
}
