package work

import (
	"context"
	"errors"
	"slices"
	"time"

	"ulika/internal/opencode"
	"ulika/internal/sys/advice"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// serverWait is how long open and show wait for the OpenCode server.
const serverWait = 3 * time.Second

// Runs has the verbs about sub-agent runs.
type Runs struct {
	Registry opencode.Registry
	Write    func() templates.Writer
}

// ResumeInput names a run, and may have words for it.
type ResumeInput struct {
	Key  string `json:"key" jsonschema:"the run's" arg:"first"`
	Text string `json:"-" arg:"rest"`

	Run            string `json:"-" flag:"run" help:"the {id} of an older run under the key, from ulika runs --json"`
	IdempotencyKey string `json:"-" flag:"idempotency-key" help:"any {name}; a repeat with the same one sends nothing more"`
}

// ListRuns rescans and returns a page of runs. With the server down, the page says that it is stale.
func (r Runs) ListRuns(ctx context.Context, q opencode.Query) (opencode.Page, error) {
	if _, err := r.Registry.List(q); err != nil {
		return opencode.Page{}, asRefusal(err)
	}
	_, err := r.Registry.Rescan(ctx)
	if err != nil && !errors.Is(err, opencode.ErrDown) && !errors.Is(err, opencode.ErrNoServer) {
		return opencode.Page{}, err
	}
	return r.Registry.List(q)
}

// Rescan reads the server again.
func (r Runs) Rescan(ctx context.Context, _ NoInput) (Result, error) {
	scanned, err := r.Registry.Rescan(ctx)
	if err != nil {
		return Result{}, asRefusal(err)
	}
	page, err := r.Registry.List(opencode.Query{Limit: 1})
	if !scanned {
		return resultOf("Not scanned: the last try was under %s ago. Runs: %d; server %s.",
			opencode.RescanEvery, page.Total, page.ServerState()), err
	}
	return resultOf("Scanned. Runs: %d.", page.Total), err
}

// Resume continues the run behind a key.
func (r Runs) Resume(ctx context.Context, in ResumeInput) (Result, error) {
	run, err := r.Continue(ctx, in)
	if err != nil {
		return Result{}, asRefusal(err)
	}
	repeated := ""
	if run.Repeated {
		repeated = "That message had already gone, and was not sent again. "
	}
	result := Result{ID: run.Session}
	result.say("%sResumed %s, attempt %d. Its answer does not reach the parent; %s shows how it does.",
		repeated, in.Key, run.Attempts, advice.Run("runs"))
	return result, nil
}

// AskForReport is Resume with the usual words.
func (r Runs) AskForReport(ctx context.Context, in ResumeInput) (Result, error) {
	return r.Resume(ctx, ResumeInput{Key: in.Key, Text: wording.ResumeReport.Plain(r.Write())})
}

// Continue is Resume for a caller that wants the run itself.
func (r Runs) Continue(ctx context.Context, in ResumeInput) (opencode.Resumed, error) {
	opening := wording.Resume.Fit(r.Write(), wording.ResumeData{Key: in.Key}, templates.MessageWidth).Plain()
	return r.Registry.Resume(ctx, opencode.Request{
		Key: in.Key, Run: in.Run, Opening: opening, Text: in.Text, IdempotencyKey: in.IdempotencyKey,
	})
}

// asRefusal makes a refusal of an error that the caller can mend.
func asRefusal(err error) error {
	if errors.As(err, new(opencode.BadRequest)) || errors.Is(err, opencode.ErrNoRun) ||
		errors.Is(err, opencode.ErrKeyUsed) || errors.Is(err, opencode.ErrNoServer) {
		return ledger.Refusal(err.Error())
	}
	return err
}

// byID returns the runs whose keys are ledger ids, newest first.
func (r Runs) byID(ctx context.Context) map[string][]*opencode.Run {
	ctx, cancel := context.WithTimeout(ctx, serverWait)
	defer cancel()
	_, _ = r.Registry.Rescan(ctx) // the stored list will do
	all, _ := r.Registry.All()    // `ulika runs` reports a damaged one
	linked := map[string][]*opencode.Run{}
	for _, run := range all {
		for _, key := range run.Keys() {
			if id, ok := ledger.ParseID(key); ok && !slices.Contains(linked[id], run) {
				linked[id] = append(linked[id], run)
			}
		}
	}
	return linked
}

func runsOf(linked map[string][]*opencode.Run, it *ledger.Item) []*opencode.Run {
	if it.Label != it.ID {
		return slices.Concat(linked[it.Label], linked[it.ID])
	}
	return linked[it.ID]
}

// troubled returns the open items' newest runs that failed or went quiet.
func (r Runs) troubled(ctx context.Context, state *ledger.State) (entries []update) {
	linked := r.byID(ctx)
	for _, it := range state.Open("") {
		runs := runsOf(linked, it)
		if len(runs) == 0 {
			continue
		}
		latest := runs[0].Now()
		if latest.Status == opencode.Error || latest.Status == opencode.Aborted || latest.Quiet {
			words := func(width int) string { return runs[0].Line(width / 2) }
			entries = append(entries, update{line: plainLine(words)})
		}
	}
	return entries
}
