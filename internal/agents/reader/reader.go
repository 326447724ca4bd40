// Package reader has a second model read the patch of each ✅, for the fakes that no run can catch. It can only lower a mark.
// A reading is a process under the supervisor of package wake, so that no tick waits for it.
package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/agents"
	"ulika/internal/agents/program"
	"ulika/internal/agents/wake"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work/kept"
	"ulika/ledger"
	"ulika/ledger/proof"
)

const (
	// MaxPatch is the longest patch that is read: about 50,000 tokens. A longer one is never cut.
	MaxPatch = 200 << 10
	// AtOnce is how many readings may run side by side.
	AtOnce = 3

	readFor = 10 * time.Minute
	// within keeps a reader that has just been named from spending tokens on old closures.
	within = 3 * 24 * time.Hour
)

// Variable is set for a reader, so that ulika's hooks stay out of a command that runs an agent program.
const Variable = "ULIKA_READER"

// A Reader starts the readings of one workspace, and collects them.
type Reader struct {
	Runs      wake.Store
	Launch    wake.Launcher
	Workspace *config.Workspace
	Kept      kept.Files
	Find      func(name, folder string) string // a program, as a woken agent's
}

// Unread returns the closures that are to be read and are not being read. The state must be read with ledger.Recent.
func (r Reader) Unread(state *ledger.State, now time.Time) []*ledger.Item {
	live := r.Runs.Live()
	return slices.DeleteFunc(state.All(ledger.Task), func(task *ledger.Item) bool {
		return !proof.AwaitsReading(task) || isOld(state, task, now) ||
			slices.ContainsFunc(live, func(run wake.Run) bool { return Reads(run, task) })
	})
}

// isOld is false for a closure that a stop has kept from its reading.
func isOld(state *ledger.State, task *ledger.Item, now time.Time) bool {
	heldIt := func(stop *ledger.Event) bool { return stop.TS.Sub(task.End.TS).Abs() <= within }
	return now.Sub(task.End.TS) > within && !slices.ContainsFunc(state.Standalone(ledger.EvStop), heldIt)
}

// Reads reports whether a run is the reading of a task's closure.
func Reads(run wake.Run, task *ledger.Item) bool {
	return task.Closed() && slices.Contains(run.Work, task.End.Key())
}

// Start begins a reading. If it cannot, it returns the event that says why.
func (r Reader) Start(ctx context.Context, state *ledger.State, task *ledger.Item, now time.Time) (notRead []ledger.Event) {
	if err := r.start(ctx, state, task, now); err != nil {
		return []ledger.Event{task.Event(ledger.NewRead(task.End, proof.Unknown, text.Short(err.Error(), 200)))}
	}
	return nil
}

func (r Reader) start(ctx context.Context, state *ledger.State, task *ledger.Item, now time.Time) error {
	path := r.Kept.Path(task.End.Patch)
	switch {
	case task.End.Patch == "" || disk.Size(path) > MaxPatch:
		return errors.New("its diff is too long")
	case !r.Kept.Has(task.End.Patch):
		return errors.New("its diff is on another machine")
	}
	patch, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	ownersWords := task.Origin().Said
	if request := state.Request(task.Origin().Source()); request != nil {
		ownersWords = request.Said.Text
	}
	run := wake.Run{
		ID: wake.NewID(), Project: task.Project(), Program: r.Workspace.Reader.Program, Work: []string{task.End.Key()},
		Started: now, Until: now.Add(readFor),
	}
	command, err := r.command(ctx, run)
	if err != nil {
		_ = os.RemoveAll(r.Runs.Folder(run.ID)) // it has at most the program's scratch
		return err
	}
	return r.Runs.Start(ctx, r.Launch, run, wake.Spec{
		Argv: command.Argv, Env: append(command.Env, Variable+"=1"), RunFor: readFor, OnlyStdout: true,
		Prompt: prompt(task, ownersWords, patch, r.Workspace.Language),
	})
}

func (r Reader) command(ctx context.Context, run wake.Run) (program.Command, error) {
	w := r.Workspace
	name := cmp.Or(append([]string{run.Program}, w.Reader.Command...)...)
	path := r.Find(name, w.Dir)
	if path == "" {
		return program.Command{}, fmt.Errorf("the timer cannot find %s", name)
	}
	if run.Program == "" {
		return program.Command{Argv: append([]string{path}, w.Reader.Command[1:]...), Env: w.AgentEnv()}, nil
	}
	scratch := filepath.Join(r.Runs.Folder(run.ID), "scratch")
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return program.Command{}, err
	}
	chosen, _ := agents.Find(run.Program) // the settings have checked it
	return chosen.Reader(ctx, program.ReaderStart{Path: path, Env: w.AgentEnv(), Scratch: scratch})
}

// Result returns the event for a reading that has ended. One that the owner's stop cut short has none, and is done again.
func (r Reader) Result(run wake.Run, task *ledger.Item) (read ledger.Event, ok bool) {
	end, answer := r.Runs.Ending(run)
	if end.Cause == wake.Stopped {
		return read, false
	}
	var tokens int64
	if chosen, known := agents.Find(run.Program); known && run.Program != "" {
		answer, tokens = chosen.ReaderAnswer(answer)
	}
	result, words := understand(string(r.Kept.Blank([]byte(answer))))
	if end.Cause != wake.Finished {
		result, words = proof.Unknown, "the reader ended with no answer: "+cmp.Or(end.Reason, string(end.Cause))
	} else if result == proof.Unknown {
		words = "its answer was neither ok nor a doubt"
	}
	read = task.Event(ledger.NewRead(task.End, result, words))
	const bytesPerToken = 4 // for a command, which reports none
	if tokens == 0 && end.Cause == wake.Finished {
		tokens = (int64(len(instructions)+len(answer)) + disk.Size(r.Kept.Path(task.End.Patch))) / bytesPerToken
	}
	read.Tokens = int(tokens)
	return read, true
}
