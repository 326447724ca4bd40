package tick

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/tick/jobs"
)

// There are two locks. A tick holds the workspace's from start to end, so only one tick runs commands.
// Whoever plays steps also holds the steps' lock, which guards the memory and the order of replies.
// A tick lets go of that one while its commands run, so that the owner is still heard.

const (
	// stepsLock is the folder that is locked to play steps.
	stepsLock = "tick.steps"
	// listenEvery is how often a tick reads replies while its commands run.
	listenEvery = 20 * time.Second
)

// errStepsLost ends a tick that could not take the steps' lock back. The next one does the rest.
var errStepsLost = errors.New("the tick could not go on after its commands")

// lockSteps takes the steps' lock, and reads what its last holder may have changed.
func (r *round) lockSteps(ctx context.Context, wait time.Duration) error {
	w := r.tick.Health.Workspace
	unlock, err := w.Disk.Lock(ctx, w.State(stepsLock), wait)
	if err != nil {
		return err
	}
	r.unlock = unlock
	if mark := w.Local(listeningFile); disk.Exists(mark) {
		_ = w.Disk.Remove(mark) // a tick that died left it, and its process id may be another program's by now
	}
	r.tick.Memory.Reload()
	w.ReloadChoices()
	return nil
}

// unlockSteps saves the memory and lets go of the steps' lock, if the round has it.
func (r *round) unlockSteps() error {
	if r.unlock == nil {
		return nil
	}
	err := r.tick.Memory.Save()
	r.unlock()
	r.unlock = nil
	return err
}

// hear plays the steps that read the owner's messages and act on them.
func (r *round) hear(ctx context.Context, heard *Hearing) {
	t := r.tick
	r.step(ctx, jobs.Replies, t.Replies.fetch(heard), t.Replies.tellGap(heard), t.Replies.apply(heard), t.Replies.register(heard))
}

// tendAgents plays the steps that watch, start and stop agents. The owner's "stop" and "allow" cannot wait for a slow command.
func (r *round) tendAgents(ctx context.Context) {
	t := r.tick
	r.step(ctx, "agents", t.Agents.catchUp, t.Agents.tell)
	r.step(ctx, "tokens", t.Tokens.count, t.Tokens.budget)
	r.step(ctx, "wake", t.Waking.watch, t.Waking.start, t.Waking.send, t.Permissions.look)
}

// listen reads and answers replies while commands run. If somebody else is playing steps, it leaves that to them.
func (r *round) listen(ctx context.Context) error {
	err := r.lockSteps(ctx, 0)
	if errors.Is(err, disk.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	w := r.tick.Health.Workspace
	unmark := r.tick.Health.mark(w.Local(listeningFile))
	r.hear(ctx, &Hearing{})
	r.step(ctx, "responses", r.tick.Replies.respond)
	r.tendAgents(ctx)
	unmark()
	return r.unlockSteps()
}

// listenDuring runs commands without the steps' lock, and listens until they end.
func (r *round) listenDuring(ctx context.Context, run commands) error {
	errs := []error{r.unlockSteps()}
	bounded, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	var shared sync.Mutex
	ended := make(chan error, 1)
	go func() { ended <- guarded(bounded, func(ctx context.Context) error { return run(ctx, &shared) }) }()
	pace := time.NewTicker(listenEvery)
	defer pace.Stop()
	for {
		select {
		case <-pace.C:
			shared.Lock()
			errs = append(errs, r.listen(ctx))
			shared.Unlock()
		case err := <-ended:
			if lost := r.lockSteps(ctx, Limit); lost != nil {
				errs = append(errs, fmt.Errorf("%w: %w", errStepsLost, lost))
			}
			return errors.Join(append(errs, err)...)
		}
	}
}
