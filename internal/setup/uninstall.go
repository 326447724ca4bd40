package setup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ulika/internal/agents/wake"
	"ulika/internal/app"
	"ulika/internal/chat/botclaim"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
)

// Uninstall removes the timer and the claim on the bot, ends the agents that ulika woke, and unplugs
// the agent programs. It removes no data, and a step that fails stops no other.
func Uninstall(ctx context.Context, a *app.App, timer Timer) (log Log, err error) {
	for _, s := range timer.schedulers() {
		err = errors.Join(err, s.remove(ctx, &log))
	}
	if err == nil && len(log.Lines) == 0 {
		log.say("No timer is installed for this workspace.")
	}
	if err == nil {
		err = a.Disk.Remove(a.Local(timerFile))
	}
	err = errors.Join(err, endWoken(ctx, a, &log))
	for _, s := range sitesOf(a, timer.Program) {
		if s.Workspace != "" && len(s.hookPrograms()) == 0 {
			continue // the workspace's files of that program are none of ulika's business
		}
		edits, failed := s.apply(a.Disk, s.installer().Unplug())
		err = errors.Join(err, failed)
		if len(edits) > 0 {
			log.say("Took ulika out of %s: %s.", s.program.Title(), edits.Paths())
		}
	}
	released, failed := botclaim.Release(ctx, a.Workspace)
	err = errors.Join(err, failed)
	if released && failed == nil {
		log.say("Another workspace may use the bot now.")
	}
	log.say("The ledger, the settings and data/ are as they were.")
	return log, err
}

// endWoken ends the agents that ulika started, which with no tick the owner could no longer stop.
func endWoken(ctx context.Context, a *app.App, log *Log) error {
	const patience = 20 * time.Second
	if unlock, err := disk.Lock(ctx, a.Dir, patience); err == nil { // a last tick may be about to start one
		defer unlock()
	}
	runs := a.Waker().Store
	var errs []error
	for _, run := range runs.Live() {
		if !runs.Running(ctx, run) {
			continue
		}
		err := runs.Halt(run, wake.Stopped)
		if err == nil {
			err = runs.AwaitEnd(ctx, run, patience)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("the agent that ulika woke in %s goes on: %w; end %s yourself", run.Folder, err, run.Program))
		} else {
			log.say("Ended the agent that ulika woke in %s.", run.Folder)
		}
	}
	return errors.Join(errs...)
}

// isUsersHome reports whether a workspace is the one that user-level hooks reach, and not a copy of it.
func isUsersHome(a *app.App) bool { return sameFile(a.Dir, config.HomeDir(a.Env)) }
