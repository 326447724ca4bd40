package setup

import (
	"context"
	"errors"

	"ulika/internal/app"
	"ulika/internal/chat/botclaim"
	"ulika/internal/config"
)

// Uninstall removes the timer and the claim on the bot, and unplugs the agent
// programs. It removes no data, and a step that fails stops no other.
func Uninstall(ctx context.Context, a *app.App, timer Timer) (log Log, err error) {
	err = errors.Join(timer.removeUnits(ctx, &log), timer.removeCron(ctx, &log))
	if err == nil && len(log.Lines) == 0 {
		log.say("No timer is installed for this workspace.")
	}
	for _, s := range sitesOf(a, timer.Program) {
		if s.Workspace != "" && len(s.hookPrograms()) == 0 {
			continue // the workspace's files of that program are none of ulika's business
		}
		edits, failed := s.apply(a.Disk, s.installer().Unplug())
		err = errors.Join(err, failed)
		if failed == nil && len(edits) > 0 {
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

// isUsersHome reports whether a workspace is the one that user-level hooks reach, and not a copy of it.
func isUsersHome(a *app.App) bool { return sameFile(a.Dir, config.HomeDir(a.Env)) }
