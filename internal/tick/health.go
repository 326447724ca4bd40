package tick

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ulika/internal/app"
	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/outbox"
	"ulika/internal/telegram"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

// The keys of ulika's alerts about itself.
const (
	keySettings  = "ulika:settings"
	keyLedger    = "ulika:ledger"
	keyUnwritten = "ulika:ledger-write"
	keyLines     = "ulika:ledger-lines"
	keyLost      = "ulika:ledger-lost"
	keyReplies   = "ulika:replies"
	keyStuck     = "ulika:stuck"
)

// post raises alerts, for the alerts step to send.
func (t *tick) post(alerts ...outbox.Alert) error {
	if !t.Dry {
		return t.box.Post(alerts, nil)
	}
	for _, alert := range alerts {
		if verdict := t.box.Judge(alert); verdict.Send {
			t.will("raise %s (%s): %s", alert.Key, verdict.Reason, alert.What)
		}
	}
	return nil
}

// clear resolves those of the keys that are live.
func (t *tick) clear(keys ...string) error {
	if t.Dry {
		return nil
	}
	return t.box.Post(nil, keys)
}

// alertIf raises an alert while its fault lasts, and resolves it afterwards.
func (t *tick) alertIf(fault bool, key string, compose func() outbox.Alert) error {
	if !fault {
		return t.clear(key)
	}
	return t.post(compose())
}

// health alerts on those of ulika's own faults that cost the owner something.
func (t *tick) health(ctx context.Context) error {
	state, unreadable := t.state()
	if unreadable == nil && state.Delivered() {
		t.box.Rehearsal = false
	}
	errs := []error{t.Broken, unreadable, t.clear(keyStuck),
		t.alertIf(t.Unwritable != nil, outbox.DataKey, func() outbox.Alert { return dataAlert(t.App) }),
		t.alertIf(t.Broken != nil, keySettings, t.settingsAlert),
		t.alertIf(unreadable != nil, keyLedger, func() outbox.Alert {
			return outbox.Compose(t.Write(), keyLedger, "alert-ledger", templates.Data{"Write": false})
		}),
	}
	if t.Unwritable != nil {
		errs = append(errs, fmt.Errorf("data/ cannot be written: %w; free some disk space or mend its permissions", t.Unwritable))
	}
	if unreadable == nil {
		problems, count := state.Problems()
		errs = append(errs, t.alertIf(count > 0, keyLines, func() outbox.Alert { return t.linesAlert(problems, count) }), t.lostLines(ctx, state))
	}
	return errors.Join(append(errs, t.box.Ready())...)
}

// lostLines compares the ledger with git's copy whenever it was changed other than
// by appending, and then once a minute for as long as lines are missing.
func (t *tick) lostLines(ctx context.Context, state *ledger.State) error {
	if t.runs.Edition != nil && *t.runs.Edition == state.Edition() || t.Dry {
		return nil
	}
	lost, err := t.LostLines(ctx)
	if err != nil {
		return err
	} else if lost == 0 {
		t.runs.Edition = new(state.Edition())
	}
	return t.alertIf(lost > 0, keyLost, func() outbox.Alert {
		return outbox.Compose(t.Write(), keyLost, "alert-lost", templates.Data{"Count": lost})
	})
}

// ping tells an outside dead-man service how the tick went. That service is the
// one to complain if it hears nothing, so a fault here fails no tick.
func (t *tick) ping(ctx context.Context, healthy bool) {
	address, err := url.Parse(t.PingURL)
	if t.PingURL == "" || err != nil {
		delete(t.runs.Jobs, "ping")
		return
	} else if !healthy {
		address = address.JoinPath("fail")
	}
	runner := t.Runner
	runner.Timeout, runner.Limit = 10*time.Second, 1<<10
	if result := runner.Get(context.WithoutCancel(ctx), address.String()); result.Code/100 != 2 {
		err = fmt.Errorf("ping_url: %s; check the address", result.Reason)
	}
	t.runs.Jobs["ping"] = t.runs.Jobs["ping"].Ended(t.Now(), err)
}

// noteWrite raises or ends the alert for a ledger that takes no writes.
func (t *tick) noteWrite(err error) error {
	if err != nil && !errors.Is(err, ledger.ErrUnwritten) {
		return nil
	}
	return t.alertIf(err != nil, keyUnwritten, func() outbox.Alert {
		return outbox.Compose(t.Write(), keyUnwritten, "alert-ledger", templates.Data{"Write": true})
	})
}

func (t *tick) settingsAlert() outbox.Alert {
	fault, ok := errors.AsType[*config.Error](t.Broken)
	if !ok {
		fault = &config.Error{}
	}
	return outbox.Compose(t.Write(), keySettings, "alert-settings", templates.Data{"Line": fault.Line, "Key": fault.Key, "LastGood": t.LastGood})
}

func (t *tick) linesAlert(problems []ledger.Problem, count int) outbox.Alert {
	const most = 10
	var numbers []string
	for _, problem := range problems[:min(len(problems), most)] {
		numbers = append(numbers, strconv.Itoa(problem.Line))
	}
	if count > most {
		numbers = append(numbers, "…")
	}
	alert := outbox.Compose(t.Write(), keyLines, "alert-lines", templates.Data{"Count": count, "Lines": strings.Join(numbers, ", ")})
	alert.Essence = fmt.Sprint(count, " lines") // a merge moves their numbers
	return alert
}

func dataAlert(a *app.App) outbox.Alert {
	return outbox.Compose(a.Write(), outbox.DataKey, "alert-data", nil)
}

// withoutMemory is the tick when nothing at all can be written. It would repeat
// whatever it sent, so it says only that, and only twice an hour.
func withoutMemory(ctx context.Context, a *app.App) error {
	err := fmt.Errorf("neither data/ nor a temporary folder can be written: %w; free some disk space", a.Unwritable)
	if now := a.Now(); now.Minute()%30 != 0 || a.Quiet.Holds(now) {
		return err
	}
	alert := dataAlert(a)
	text := a.Write().Block("alert", templates.Data{"What": alert.What, "Risk": alert.Risk, "Fix": alert.Fix, "Detail": alert.Detail})
	return errors.Join(err, outbox.New(a).Send(ctx, outbox.Message{Key: outbox.DataKey, Text: text}, func(telegram.Sent) error { return nil }))
}

// running says which tick holds the lock, and since when.
type running struct {
	PID   int
	Since time.Time
}

func markRunning(a *app.App) (unmark func()) {
	path := a.State("tick.running")
	line, _ := disk.Line(running{os.Getpid(), a.Now()})
	_ = a.Disk.Overwrite(path, line) // without it, only a stuck tick goes unnoticed
	return func() { _ = a.Disk.Remove(path) }
}

// overtaken is a tick that found the lock held. It alerts if the holder is past its Limit.
func overtaken(ctx context.Context, a *app.App) error {
	holder := disk.Load[running](a.State("tick.running"))
	if holder.PID <= 0 || !schedule.Elapsed(holder.Since, Limit, a.Now()) || errors.Is(syscall.Kill(holder.PID, 0), syscall.ESRCH) {
		return nil
	}
	_, err := outbox.New(a).Alert(ctx, outbox.Compose(a.Write(), keyStuck, "alert-stuck", templates.Data{"Since": holder.Since, "PID": holder.PID}))
	return errors.Join(fmt.Errorf("the tick of %s is still running; end it with `kill %d`", holder.Since.Format("02.01 15:04"), holder.PID), err)
}

// alerts sends whatever waits and is not held.
func (t *tick) alerts(ctx context.Context) error {
	if !t.Dry {
		return t.box.Flush(ctx, true)
	}
	for _, waiting := range t.box.Waiting() {
		if waiting.Held {
			t.will("hold %s: quiet hours", waiting.Key)
		} else {
			t.will("send %s", waiting.Key)
		}
	}
	return nil
}

// urgentAlerts sends early if something red waits, so that no slow command
// delays it. Other alerts wait for the watches, to share a message with theirs.
func (t *tick) urgentAlerts(ctx context.Context) error {
	if t.Dry || !slices.ContainsFunc(t.box.Waiting(), func(w outbox.Waiting) bool { return w.Urgent }) {
		return nil
	}
	return t.box.Flush(ctx, true)
}
