// Package tick is what the timer runs: it does whatever is due, in order, and
// returns. It is right when run every minute, three times a day, twice at once
// or after a week asleep.
package tick

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"ulika/internal/app"
	"ulika/internal/chatlog"
	"ulika/internal/disk"
	"ulika/internal/outbox"
	"ulika/ledger"
	"ulika/schedule"
)

// Limit is how long a tick may take. Commands get all of it but the last minute,
// which is kept for the card.
const Limit = 5 * time.Minute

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

type tick struct {
	*app.App
	Report
	box      *outbox.Box
	runs     app.LastRuns
	lastTick time.Time
	commands time.Time // when slow commands must have ended, by the machine's clock
	live     *ledger.State
	decided  bool // DECISIONS.md may lack a line

	// What the first step learnt about the owner's replies.
	reading       chatlog.Reading
	unpolled      error // why some may not be in the journal
	unread        error // that, or why some have not been applied
	telegramClock time.Time
}

type step struct {
	name string
	run  func(context.Context) error
}

func (t *tick) steps() []step {
	return []step{
		{"health", t.health},
		{"replies", t.replies},
		{"lapses", t.lapses},
		{"autodecide", t.autodecide},
		{"commands", t.runCommands},
		{"reverification", t.reverify},
		{"watches", t.watches},
		{"alerts", t.alerts},
		{"housekeeping", t.housekeeping},
		{"cards", t.cards},
		{"reports", t.reports},
		{"git", t.sync},
	}
}

// Run does one tick. A step that fails does not stop the others.
func Run(ctx context.Context, a *app.App) (Report, error) {
	if host, _ := os.Hostname(); a.TickHost != "" && !strings.EqualFold(a.TickHost, host) {
		return Report{}, ledger.Refuse("only %s ticks in this workspace (tick_host), and this is %s; run `ulika install` to move the timer here", a.TickHost, host)
	}
	ctx, cancel := context.WithTimeout(ctx, Limit)
	defer cancel()
	unlock, err := disk.Lock(ctx, a.Dir, 0)
	if errors.Is(err, disk.ErrBusy) {
		return Report{Did: []string{}}, overtaken(ctx, a)
	} else if err != nil {
		return Report{}, err
	}
	defer unlock()
	if !a.CheckState() {
		return Report{}, withoutMemory(ctx, a)
	}
	defer markRunning(a)()

	t := newTick(a, false)
	t.runs.Pulse = t.runs.Pulse.Beat(a.Now())
	err = errors.Join(t.play(ctx), t.box.Unkept())
	t.ping(ctx, err == nil)
	return t.Report, errors.Join(err, a.SaveLastRuns(t.runs))
}

// Preview says what a tick would do and why. It sends nothing, runs nothing and
// asks Telegram nothing; give it an App whose Disk refuses writes.
func Preview(ctx context.Context, a *app.App) (Report, error) {
	t := newTick(a, true)
	err := t.play(ctx)
	return t.Report, err
}

func newTick(a *app.App, dry bool) *tick {
	runs := a.LastRuns()
	return &tick{App: a, Report: Report{dry, []string{}}, box: outbox.New(a), runs: runs, lastTick: runs.Pulse.Last, commands: time.Now().Add(Limit - time.Minute)}
}

func (t *tick) play(ctx context.Context) error {
	var errs []error
	said := map[string]bool{}
	for _, step := range t.steps() {
		err := guarded(ctx, step.run)
		t.runs.Jobs[step.name] = t.runs.Jobs[step.name].Ended(t.Now(), err)
		if err != nil && !said[err.Error()] { // one cause fails several steps
			said[err.Error()] = true
			errs = append(errs, fmt.Errorf("%s: %w", step.name, err))
			t.Logf("%s failed: %v", step.name, err)
		}
	}
	return errors.Join(errs...)
}

func guarded(ctx context.Context, step func(context.Context) error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in ulika itself: %v; please report it", fault)
		}
	}()
	return step(ctx)
}

// will notes what is about to be done, and reports whether to do it.
func (t *tick) will(format string, args ...any) bool {
	t.Did = append(t.Did, fmt.Sprintf(format, args...))
	t.Logf(format, args...)
	return !t.Dry
}

// slow bounds the commands of a step, so that they cannot hold up the card.
func (t *tick) slow(ctx context.Context) (context.Context, context.CancelFunc) {
	t.live = nil // agents go on writing meanwhile
	return context.WithDeadline(ctx, t.commands)
}

// state returns the live items, read once until something changes them.
func (t *tick) state() (_ *ledger.State, err error) {
	if t.live == nil {
		t.live, err = t.Ledger.Read(ledger.Scope{})
	}
	return t.live, err
}

func (t *tick) update(scope ledger.Scope, rule func(*ledger.State) ([]ledger.Event, error)) ([]ledger.Event, error) {
	t.live = nil
	written, err := t.Update(scope, rule)
	if err != nil || len(written) > 0 {
		err = errors.Join(err, t.noteWrite(err))
	}
	return written, err
}

// slots returns the records of the jobs that send. What was only printed is
// remembered apart, so that it silences no real message.
func (t *tick) slots() map[string]schedule.Run {
	if t.box.Rehearsal {
		return t.runs.Printed
	}
	return t.runs.Jobs
}

// due returns the occurrence of a job's slot that is to be served now, if there
// is one. It is too late once quiet hours or a rival slot have begun.
func (t *tick) due(records map[string]schedule.Run, job string, slot schedule.Slot, rivals ...schedule.Slot) (time.Time, bool) {
	now, last := t.Now(), records[job]
	occurrence, due := slot.Due(last.Slot, now)
	if !due {
		return occurrence, false
	}
	expiry := schedule.Expiry(occurrence, t.Quiet, rivals...)
	if expiry.IsZero() || now.Before(expiry) {
		return occurrence, true
	}
	if !last.Slot.IsZero() && t.will("skip %s of %s: it is too late", job, occurrence.Format("02.01 15:04")) {
		last.Slot = occurrence
		records[job] = last.Ended(occurrence, app.ErrMissed)
	}
	return occurrence, false
}

// served records at once that an occurrence was served.
func (t *tick) served(records map[string]schedule.Run, job string, occurrence time.Time) error {
	records[job] = schedule.Run{Slot: occurrence, At: t.Now()}
	return t.SaveLastRuns(t.runs)
}
