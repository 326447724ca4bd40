package simulation

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/agents/claude"
	"ulika/internal/agents/hook"
	"ulika/internal/agents/program"
	"ulika/internal/agents/wake"
	"ulika/internal/app"
	"ulika/internal/sys/disk"
	"ulika/internal/work"
	"ulika/ledger"
)

// agentsDraft is the file that an agent leaves uncommitted with a task half way.
const agentsDraft = "half.txt"

// A run is a woken agent with its supervisor. Both are played here, by the world's clock.
type run struct {
	wake.Run
	folder  string // of its record
	unlock  func()
	began   time.Time
	session string // "" for a command, which has no hooks
	played  bool
	heard   bool     // a hook of its session has fired
	showed  bool     // it closed, asked or answered something
	pieces  []*piece // the owner's work that waited in its project
}

// launch stands in for the supervisor, which takes the run's lock and its spec, and outlives the tick.
func (w *world) launch(ctx context.Context, folder string, _ time.Duration) error {
	if err := w.step(); err != nil {
		return err
	}
	unlock, err := disk.Lock(ctx, folder, time.Second)
	if err != nil {
		return err
	}
	r := &run{Run: disk.Load[wake.Run](filepath.Join(folder, "run.json")), folder: folder, unlock: unlock, began: w.now}
	if w.hooked {
		r.session = cmp.Or(r.Resumes, fmt.Sprint("session-", w.Ticks, r.Project))
	}
	w.launched = append(w.launched, r)
	return os.Remove(filepath.Join(folder, "spec.json"))
}

func (w *world) runIn(project string) *run {
	if i := slices.IndexFunc(w.runs, func(r *run) bool { return r.Project == project }); i >= 0 {
		return w.runs[i]
	}
	return nil
}

// runsGoOn moves each woken agent on to the present.
func (w *world) runsGoOn() {
	for _, r := range slices.Clone(w.runs) {
		halt, _ := os.ReadFile(filepath.Join(r.folder, "halt")) // most runs are not halted
		switch {
		case len(halt) > 0:
			w.end(r, wake.Cause(halt))
		case !r.played && !w.stopped:
			r.played = true
			w.play(r)
		case w.now.Sub(r.began) >= runFor:
			w.end(r, wake.TimeUp)
		}
	}
}

// play is all that an agent does in one run. It may then hang until its time is up.
func (w *world) play(r *run) {
	w.hook(r, "UserPromptSubmit")
	if r.session != "" && w.machine().Before(w.limitUntil) {
		w.meetLimit(r)
		return
	}
	w.useTokens(r)
	cause := wake.Finished
	switch p := w.random.Float64(); {
	case p < 0.6:
		w.doOwnersWork(r, w.closeTask)
	case p < 0.7:
		w.doOwnersWork(r, w.leaveTask)
	case p < 0.77:
		w.doOwnersWork(r, w.askAboutTask)
	case p < 0.85:
		w.findChore(r.Project, w.chance(0.3))
	case p < 0.9:
		cause = wake.Failed
	case r.session != "":
		w.meetLimit(r)
		return
	}
	switch p := w.random.Float64(); {
	case p < 0.15:
	case p < 0.22:
		w.end(r, wake.Lost)
	default:
		w.hook(r, "Stop")
		w.hook(r, "SessionEnd")
		w.end(r, cause)
	}
}

// end is the supervisor's last act. One that was killed leaves no word.
func (w *world) end(r *run, cause wake.Cause) {
	if cause == wake.Lost {
		w.LostRuns++
	} else {
		w.put(r.folder, "end.json", fmt.Sprintf(`{"cause": %q}`, cause))
	}
	r.unlock()
	w.runs = slices.DeleteFunc(w.runs, func(other *run) bool { return other == r })
	w.judgeEnd(r, cause)
}

// doOwnersWork answers the requests or makes tasks of them, and then turns to the tasks. Now and then it does a chore too.
func (w *world) doOwnersWork(r *run, do func(*run, *ledger.Item)) {
	for _, request := range w.recentState().Inbox() {
		name := nameIn(request.Said.Text)
		if cmp.Or(request.Said.Project, r.Project) != r.Project || w.hopeless[name] {
			continue
		}
		if name != "" && w.chance(0.5) {
			w.addTask(r.Project, work.NewInput{Title: name, Src: ledger.SrcOwner, Anchor: "msg:" + request.Msg})
			continue
		}
		_, replied := w.actIn(r.Project, func(a work.Agent) (work.Result, error) {
			return a.Reply(context.Background(), work.ReplyInput{Msg: request.Msg, Text: "about " + name})
		})
		r.showed = r.showed || replied
	}
	state := w.recentState()
	for _, task := range state.Open(ledger.Task) {
		canBeDone := state.Status(task, w.machine()).Queued() && cmp.Or(task.Project(), r.Project) == r.Project
		if canBeDone && (!w.isChore(task) || w.chance(0.2)) {
			do(r, task)
		}
	}
}

func (w *world) closeTask(r *run, task *ledger.Item) {
	name := nameIn(task.Title)
	w.holding[name] = true
	w.check("removing a draft", os.RemoveAll(filepath.Join(r.Folder, agentsDraft)))
	in := work.DoneInput{ID: task.Label, Proof: []string{"verify"}}
	if task.Verify == "" { // it carries out a decision
		in = work.DoneInput{ID: task.Label, Force: true, Why: "seen"}
	}
	if _, ok := w.actIn(r.Project, func(a work.Agent) (work.Result, error) { return a.Done(context.Background(), in) }); ok {
		r.showed = true
		w.lastClosed = name
		w.lastClosedID = task.Label
	}
}

func (w *world) leaveTask(r *run, task *ledger.Item) {
	if _, ok := w.actIn(r.Project, func(a work.Agent) (work.Result, error) {
		return a.Take(context.Background(), work.TakeInput{ID: task.Label})
	}); ok {
		w.put(r.Folder, agentsDraft, "half of "+task.Label+"\n")
	}
}

func (w *world) askAboutTask(r *run, task *ledger.Item) {
	name := w.newName()
	w.ask(work.AskInput{Title: name, Task: task.Label}, func(do verb) (work.Result, bool) {
		result, asked := w.actIn(r.Project, do)
		r.showed = r.showed || asked
		return result, asked
	})
}

// hook fires one of Claude Code's hooks in a run.
func (w *world) hook(r *run, event string) {
	if r.session == "" {
		return
	}
	payload, _ := disk.Line(map[string]string{ // it is plain data
		"hook_event_name": event, "session_id": r.session, "cwd": r.Folder, "transcript_path": w.transcriptOf(r),
	})
	survived, err := w.process(0, func(a *app.App) error {
		setVariable(a, wake.Variable, r.ID)
		event, err := program.ReadEvent(bytes.NewReader(payload))
		if err != nil {
			return err
		}
		open := func() (*app.App, error) { return a, nil }
		return hook.Hook{Program: claude.Program{}, Dir: a.Dir, Now: w.machine(), Open: open, Out: io.Discard}.Handle(context.Background(), event)
	})
	if survived {
		w.check("a hook", err)
	}
	r.heard = r.heard || err == nil
}

func (w *world) transcriptOf(r *run) string { return filepath.Join(w.root, r.session+".jsonl") }

// transcribe adds an answer of the model to a run's transcript.
func (w *world) transcribe(r *run, answer map[string]any) {
	answer["type"] = "assistant"
	answer["timestamp"] = w.machine()
	w.check("writing a transcript", disk.Disk{}.AppendJSON(w.transcriptOf(r), answer))
}

// useTokens books them only if a hook has told ulika where the transcript is.
func (w *world) useTokens(r *run) {
	if !r.heard {
		return
	}
	tokens := w.random.IntN(dailyTokens)
	usage := map[string]int{"input_tokens": tokens, "output_tokens": 0}
	w.transcribe(r, map[string]any{"message": map[string]any{"id": w.newName(), "usage": usage}})
	w.tokens[w.today()] += tokens
}

// meetLimit ends a run at a usage limit that lasts some hours.
func (w *world) meetLimit(r *run) {
	if !r.heard {
		w.end(r, wake.Failed)
		return
	}
	if !w.machine().Before(w.limitUntil) {
		w.Limits++
		w.limitUntil = w.machine().Add(time.Duration(1+w.random.IntN(5)) * time.Hour)
	}
	w.transcribe(r, map[string]any{
		"isApiErrorMessage": true, "error": "rate_limit", "apiError": "usage_limit_reached",
		"quotaLimits": map[string]any{"resetsAt": w.limitUntil.Unix()},
		"message":     map[string]any{"content": []map[string]string{{"type": "text", "text": "You have hit your limit"}}},
	})
	r.pieces = nil // a run that was cut short counts neither way
	w.end(r, wake.Failed)
}
