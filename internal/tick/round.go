package tick

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"ulika/internal/chat/outbox"
	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// An action is one thing that a step has decided on.
type action struct {
	why string                      // what and why, for the report and the log; bookkeeping has none
	do  func(context.Context) error // nil where the decision is to wait, or a later action does it

	commands commands // in place of do, for those from the ledger

	routine bool // it comes every minute, so only a dry run mentions it
	slow    bool // do may take long, and must not hold up the card
}

// commands runs commands from the ledger, while replies are read. So it must leave the memory
// alone, and hold shared to use the outbox or the owner's words.
type commands func(ctx context.Context, shared sync.Locker) error

func act(do func(context.Context) error, why string, args ...any) action {
	return action{do: do, why: fmt.Sprintf(why, args...)}
}

func routine(why string, args ...any) action {
	return action{routine: true, why: fmt.Sprintf(why, args...)}
}

// A moment is what every step may decide on: the time, and the ledger's live items.
type moment struct {
	now        time.Time
	state      *ledger.State
	unreadable error // why there is no state
}

// A plan is the deciding half of a step. It may read, but it changes nothing on disk, runs nothing and sends nothing.
type plan func(context.Context, moment) ([]action, error)

// A Report is what a tick did, or in a dry run would do.
type Report struct {
	Dry bool     `json:"dry_run"`
	Did []string `json:"did"`
}

func (r Report) String() string {
	if len(r.Did) == 0 {
		return "Nothing is due."
	}
	return "Would:\n- " + strings.Join(r.Did, "\n- ")
}

// A round is one pass through the steps.
type round struct {
	Report
	tick     *Tick
	errs     []error
	deadline time.Time // of commands and slow actions, by the machine's clock
	moment   moment
	stamp    disk.Stamp // of the ledger when the moment was read
	unlock   func()     // of the steps' lock; nil while the round does not have it
}

func (t Tick) round(dry bool) *round {
	return &round{Report: Report{dry, []string{}}, tick: &t, deadline: time.Now().Add(Limit - time.Minute)}
}

// step plays some plans in turn, so each sees what the one before has done, and records how that ended.
func (r *round) step(ctx context.Context, name string, plans ...plan) {
	var errs []error
	for _, plan := range plans {
		if !r.mayPlay() {
			break
		}
		var actions []action
		errs = append(errs, guarded(ctx, func(ctx context.Context) (err error) {
			actions, err = plan(ctx, r.now(ctx))
			return err
		}))
		for _, a := range actions {
			errs = append(errs, r.perform(ctx, a))
		}
	}
	err := outbox.Distinct(errs...)
	records := r.tick.Memory.Jobs
	records[name] = records[name].Ended(r.tick.Store.Now(), err)
	if err != nil && !slices.ContainsFunc(r.errs, func(old error) bool { return errors.Unwrap(old).Error() == err.Error() }) {
		r.errs = append(r.errs, fmt.Errorf("%s: %w", name, err)) // once, though one cause fails several steps
		r.tick.Log.Error(name+" failed", "error", err)
	}
}

// mayPlay is false once a round has lost the steps' lock. A dry run needs none.
func (r *round) mayPlay() bool { return r.Dry || r.unlock != nil }

// now reads the ledger again only if it has changed.
func (r *round) now(ctx context.Context) moment {
	if stamp := disk.StampOf(r.tick.Store.File.Path); r.moment.state == nil || stamp != r.stamp {
		r.stamp = stamp
		r.moment.state, r.moment.unreadable = r.tick.Store.Read(ctx, ledger.Scope{})
	}
	r.moment.now = r.tick.Store.Now()
	return r.moment
}

// perform is the one place that knows a dry run from a real one.
func (r *round) perform(ctx context.Context, a action) error {
	if !r.mayPlay() {
		return nil
	}
	if a.why != "" && (r.Dry || !a.routine) && !slices.Contains(r.Did, a.why) {
		r.Did = append(r.Did, a.why)
		r.tick.Log.Info(a.why)
	}
	if r.Dry || a.do == nil && a.commands == nil {
		return nil
	}
	size := disk.Size(r.tick.Store.File.Path)
	err := r.carryOut(ctx, a)
	if refused := errors.Is(err, ledger.ErrUnwritten); refused || disk.Size(r.tick.Store.File.Path) > size {
		err = errors.Join(err, r.tick.Health.noteWrite(ctx, refused))
	}
	return err
}

func (r *round) carryOut(ctx context.Context, a action) error {
	if a.commands != nil {
		return r.listenDuring(ctx, a.commands)
	}
	if a.slow {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, r.deadline)
		defer cancel()
	}
	return guarded(ctx, a.do)
}

func guarded(ctx context.Context, do func(context.Context) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in ulika itself: %v; please report it", fault)
		}
	}()
	return do(ctx)
}

// sideBySide calls do for each item at once.
func sideBySide[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	var group sync.WaitGroup
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() { errs[i] = guarded(ctx, func(ctx context.Context) error { return do(ctx, item) }) })
	}
	group.Wait()
	return errors.Join(errs...)
}
