package tick

import (
	"cmp"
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

	"ulika/cards"
	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/tick/jobs"
	"ulika/internal/wording"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

// The keys of ulika's alerts about itself.
const (
	keySettings  = outbox.OwnPrefix + "settings"
	keyLedger    = outbox.OwnPrefix + "ledger"
	keyUnwritten = outbox.OwnPrefix + "ledger-write"
	keyLines     = outbox.OwnPrefix + "ledger-lines"
	keyLost      = outbox.OwnPrefix + "ledger-lost"
	keyGone      = outbox.OwnPrefix + "ledger-gone"
	keyRecords   = outbox.OwnPrefix + "alerts"
	keyCommits   = outbox.OwnPrefix + "commits"
	keyReplies   = outbox.OwnPrefix + "replies"
	keyStuck     = outbox.OwnPrefix + "stuck"
)

// Health alerts on those of ulika's own faults that cost the owner something.
type Health struct {
	Alerts
	Workspace *config.Workspace
	Memory    *jobs.Memory
	Runner    command.Runner
	Commits   jobs.Commits
	Witness   store.Witness
}

func (h Health) check(ctx context.Context, m moment) ([]action, error) {
	w := h.Workspace
	loss, unchecked := h.findLoss(ctx, m.state)
	losses := Losses{Ledger: loss.AllOf, Lines: loss.Lines, Alerts: h.Box.RecordsDamaged()}
	own := OwnFaults(w, m.state, losses, h.Write())
	own.Resolve = append(own.Resolve, keyStuck) // since this tick runs
	intact := m.state != nil && unchecked == nil && loss.Lines == 0
	if intact {
		own.Resolve = append(own.Resolve, keyLost)
	}
	actions := h.post(commitsAlert(own, h.Commits.Failure(), m.now, h.Write()))
	if intact {
		actions = append(actions, action{do: func(context.Context) error {
			h.noteIntact(m)
			return nil
		}})
	}
	var unwritable error
	if w.Unwritable != nil {
		unwritable = fmt.Errorf("data/ cannot be written: %w; free some disk space or mend its permissions", w.Unwritable)
	}
	return actions, errors.Join(w.Broken, m.unreadable, unwritable, h.Box.Unready, unchecked)
}

// findLoss asks the witness. Git is spared while the ledger has only grown since it was last found intact.
func (h Health) findLoss(ctx context.Context, state *ledger.State) (store.Loss, error) {
	if state == nil {
		return store.Loss{}, nil
	}
	if h.Memory.Edition != nil && *h.Memory.Edition == state.Edition() {
		return store.Loss{AllOf: h.Witness.Lost(state)}, nil
	}
	return h.Witness.Find(ctx, state)
}

// noteIntact also tells the witness of the ledger's events, since another program may have written all of them.
func (h Health) noteIntact(m moment) {
	h.Memory.Edition = new(m.state.Edition())
	if began := m.state.Began(); began.After(m.now) {
		h.Witness.Note(began)
	} else if !began.IsZero() {
		h.Witness.Note(m.now)
	}
}

// Losses are the records that are gone, although nothing fails for want of them.
type Losses struct {
	Ledger time.Time // it had events then, and has none of them now
	Lines  int       // git has so many that the ledger lacks
	Alerts bool      // the file of their records is or was corrupt
}

// FindLosses looks for those that can be found without git. The state is nil if the ledger cannot be read.
func FindLosses(witness store.Witness, state *ledger.State, box *outbox.Box) Losses {
	return Losses{Ledger: witness.Lost(state), Alerts: box.RecordsDamaged()}
}

// Faults returns an alert for each loss. Doctor uses the same words.
func (l Losses) Faults(write templates.Writer) (faults []outbox.Alert) {
	if !l.Ledger.IsZero() {
		data := wording.AlertGoneData{Seen: l.Ledger, Witness: config.LocalPath + "/" + config.SeenFile}
		faults = append(faults, outbox.Compose(write, keyGone, wording.AlertGone, data))
	}
	if l.Lines > 0 {
		faults = append(faults, outbox.Compose(write, keyLost, wording.AlertLost, wording.CountData{Count: l.Lines}))
	}
	if l.Alerts {
		const file = "channels/" + outbox.AlertsFile
		data := wording.AlertRecordsData{File: file, Aside: file + outbox.DamagedSuffix}
		faults = append(faults, outbox.Compose(write, keyRecords, wording.AlertRecords, data))
	}
	return faults
}

// OwnFaults raises an alert for each fault that there is, and resolves the others. With no state, the ledger cannot be read.
func OwnFaults(w *config.Workspace, state *ledger.State, lost Losses, write templates.Writer) (c outbox.Changes) {
	c.Raise = lost.Faults(write)
	c.Resolve = []string{outbox.DataKey, keySettings, keyLedger, keyRecords}
	if w.Unwritable != nil {
		c.Raise = append(c.Raise, dataAlert(w, write))
	}
	if w.Broken != nil {
		fault, _ := errors.AsType[*config.Error](w.Broken)
		fault = cmp.Or(fault, &config.Error{})
		data := wording.AlertSettingsData{Line: fault.Line, Key: fault.Key, LastGood: w.LastGood}
		c.Raise = append(c.Raise, outbox.Compose(write, keySettings, wording.AlertSettings, data))
	}
	if state == nil {
		c.Raise = append(c.Raise, outbox.Compose(write, keyLedger, wording.AlertLedger, wording.AlertLedgerData{}))
		return c
	}
	c.Resolve = append(c.Resolve, keyGone)
	if problems, count := state.Problems(); count > 0 {
		c.Raise = append(c.Raise, linesAlert(write, problems, count))
	} else {
		c.Resolve = append(c.Resolve, keyLines)
	}
	return c
}

// commitsAlert adds the alert for commits that keep failing to some changes, or its end.
func commitsAlert(c outbox.Changes, failure jobs.CommitFailure, now time.Time, write templates.Writer) outbox.Changes {
	if !failure.Lasting(now) {
		c.Resolve = append(c.Resolve, keyCommits)
		return c
	}
	c.Raise = append(c.Raise, outbox.Compose(write, keyCommits, wording.AlertCommits, wording.AlertCommitsData{
		Since: failure.Since, Cause: text.Short(failure.Error, 160), Locked: strings.Contains(failure.Error, "index.lock"),
	}))
	return c
}

func dataAlert(w *config.Workspace, write templates.Writer) outbox.Alert {
	if w.Stateless {
		return outbox.Compose(write, outbox.DataKey, wording.AlertNowhere, wording.None{})
	}
	return outbox.Compose(write, outbox.DataKey, wording.AlertDataFolder, wording.None{})
}

func linesAlert(write templates.Writer, problems []ledger.Problem, count int) outbox.Alert {
	const most = 10
	var numbers []string
	for _, problem := range problems[:min(len(problems), most)] {
		numbers = append(numbers, strconv.Itoa(problem.Line))
	}
	if count > most {
		numbers = append(numbers, "…")
	}
	lines := strings.Join(numbers, ", ")
	alert := outbox.Compose(write, keyLines, wording.AlertLines, wording.AlertLinesData{Count: count, Lines: lines})
	alert.Essence = fmt.Sprint(count, " lines") // a merge moves their numbers
	return alert
}

// noteWrite raises or ends the alert for a ledger that takes no writes.
func (h Health) noteWrite(ctx context.Context, refused bool) error {
	if refused {
		data := wording.AlertLedgerData{Write: true}
		return h.Box.Raise(ctx, outbox.Compose(h.Write(), keyUnwritten, wording.AlertLedger, data))
	}
	return h.Box.Post(ctx, outbox.Changes{Resolve: []string{keyUnwritten}})
}

// ping tells an outside dead-man service how the tick went. That service is the
// one to complain if it hears nothing, so a fault here fails no tick.
func (h Health) ping(ctx context.Context, healthy bool) {
	const name = "ping"
	address, err := url.Parse(h.Workspace.PingURL)
	if h.Workspace.PingURL == "" || err != nil {
		delete(h.Memory.Jobs, name)
		return
	} else if !healthy {
		address = address.JoinPath("fail")
	}
	h.Runner.Timeout = 10 * time.Second
	h.Runner.Limit = 1 << 10
	if result := h.Runner.Get(context.WithoutCancel(ctx), address.String()); result.Code/100 != 2 {
		err = fmt.Errorf("ping_url: %s; check the address", result.Reason)
	}
	h.Memory.Jobs[name] = h.Memory.Jobs[name].Ended(h.Box.Now(), err)
}

// withoutMemory is the tick when nothing at all can be written. It would repeat whatever
// it sent, so it only names the cause, and only in the minute of a card's slot.
func (h Health) withoutMemory(ctx context.Context) error {
	w := h.Workspace
	err := fmt.Errorf("neither data/ nor a temporary folder can be written: %w; free some disk space", w.Unwritable)
	if !atCardSlot(w, h.Box.Now()) {
		return err
	}
	_, unsent := h.Box.Alert(ctx, dataAlert(w, h.Write()))
	return errors.Join(err, unsent)
}

// atCardSlot reports whether a card's slot is in this minute, whether or not that card is switched on.
func atCardSlot(w *config.Workspace, now time.Time) bool {
	slots := []schedule.Slot{w.CardSlot(cards.Morning), w.CardSlot(cards.Midday), eveningSlot(w)}
	return slices.ContainsFunc(slots, func(slot schedule.Slot) bool {
		return !slot.Off() && now.Sub(slot.Latest(now)) < time.Minute
	})
}

// These files say which tick holds the workspace's lock, which one is listening while commands run, and since when.
const runningFile, listeningFile = "tick.running", "tick.listening"

func (h Health) mark(path string) (unmark func()) {
	files := h.Workspace.Disk
	line, _ := disk.Line(wording.AlertStuckData{PID: os.Getpid(), Since: h.Box.Now()})
	_ = files.Overwrite(path, line) // without it, only a stuck tick goes unnoticed
	return func() { _ = files.Remove(path) }
}

// lockHeld alerts if a tick that holds one of the locks is past its Limit.
func (h Health) lockHeld(ctx context.Context) error {
	for _, path := range []string{h.Workspace.Local(listeningFile), h.Workspace.State(runningFile)} {
		holder := disk.Load[wording.AlertStuckData](path)
		overdue := holder.PID > 0 && schedule.Elapsed(holder.Since, Limit, h.Box.Now())
		if !overdue || errors.Is(syscall.Kill(holder.PID, 0), syscall.ESRCH) {
			continue
		}
		_, err := h.Box.Alert(ctx, outbox.Compose(h.Write(), keyStuck, wording.AlertStuck, holder))
		since := holder.Since.Format("02.01 15:04")
		return errors.Join(fmt.Errorf("the tick of %s is still running; end it with `kill %d`", since, holder.PID), err)
	}
	return nil
}
