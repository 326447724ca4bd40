package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/internal/work/projects"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
)

// DoneInput closes a task.
type DoneInput struct {
	ID      string   `json:"id" jsonschema:"M-1" arg:"first"`
	Proof   []string `json:"proof,omitempty" jsonschema:"verify, a command, url:U, file:PATH, msg:CHAT/ID, git:SHA or human:CHAT/ID QUOTE" help:"verify, a command, url:ADDRESS, file:PATH, msg:<chat>/<id>, git:SHA or 'human:<chat>/<id> QUOTE'; may be repeated"`
	Link    string   `json:"link,omitempty" jsonschema:"its pull request" help:"the {address} of its pull request, which the card links"`
	File    []string `json:"file,omitempty" jsonschema:"paths to send" help:"a {path} in your checkout to send the owner; may be repeated"`
	Force   bool     `json:"force,omitempty" jsonschema:"on word" help:"close on word, which the record says for ever"`
	Why     string   `json:"why,omitempty" jsonschema:"for force" help:"why there is no proof"`
	Tokens  int      `json:"tokens,omitempty" jsonschema:"spent" help:"tokens spent (default: counted)"`
	Minutes int      `json:"minutes,omitempty" jsonschema:"spent" help:"minutes spent (default: since take)"`
	Timeout string   `json:"timeout,omitempty" jsonschema:"10m" help:"how long each proof may take (default: the task's, else [proof] timeout)"`
}

// Done runs a task's own verify and then the given proofs, and closes the task
// if all pass. With Force it closes on word.
func (t Tasks) Done(ctx context.Context, in DoneInput) (Result, error) {
	in.Proof = slices.DeleteFunc(slices.Clone(in.Proof), blank)
	var err error
	if t.timeout, err = parseTimeout(in.Timeout); err != nil {
		return Result{}, err
	}
	_, task, err := t.Find(ctx, in.ID)
	if err != nil {
		return Result{}, err
	}
	if in.Proof, err = t.KeepProofs(in.Proof); err != nil {
		return Result{}, err
	}
	proofs, err := t.proofsOf(task, in)
	if err != nil {
		return Result{}, err
	}
	files, err := t.filesOf(in, proofs)
	if err != nil {
		return Result{}, err
	}
	place := t.placeFor(ctx, task)
	work := t.Projects.Survey(ctx, place, task)
	done := t.newDone(in, work)
	if in.Force {
		t.keepUncheckedPatch(ctx, task, place, &done)
		return t.closeWith(ctx, files, task, done, work, advice.Text{})
	}
	checker := t.checkerIn(place, task)
	checker.HasFiles = true
	marking, err := t.beginMarking(ctx, task, checker)
	if err != nil {
		return Result{}, err
	}
	defer marking.end()
	t.Trials.announce(task, "its proof")
	began := time.Now()
	verdict, err := checker.Check(ctx, task, proofs, t.Now())
	if err != nil {
		return Result{}, err
	}
	if verdict.Outcome != proof.OK {
		recordRefusal(ctx, t.Store, task, verdict, t.Caller.Agent)
		return unproved(task, verdict, t.proofPath(verdict.File), t.doneAgain(task, in.Proof))
	}
	done.Proof = in.Proof[0]
	done.Proofs = append(done.Proofs, in.Proof[1:]...)
	done.Seconds = int(time.Since(began).Seconds())
	record(&done, task, verdict)
	marking.mark(ctx, verdict, &done)
	if ctx.Err() != nil {
		return Result{}, fmt.Errorf("%s stays open: %w", task.Label, ctx.Err())
	}
	if marking.earnedWithEarlierWork(&done) {
		work = t.Projects.SurveyWithEarlier(ctx, place, task)
		done.Dirty = work.Dirty
	}
	if marking.trial == nil {
		t.keepUncheckedPatch(ctx, task, place, &done)
	}
	return t.closeWith(ctx, files, task, done, work, marking.explain(&done))
}

func (t Tasks) newDone(in DoneInput, work projects.Work) ledger.Event {
	done := ledger.NewDone()
	done.Agent = t.Caller.Agent
	done.Woken = t.Caller.Woken
	done.Branch = work.Branch
	done.Commit = work.Commit
	done.Dirty = work.Dirty
	done.Link = strings.TrimSpace(in.Link)
	done.Tokens = in.Tokens
	done.Minutes = in.Minutes
	if in.Force {
		done.Force = true
		done.Why = in.Why
	}
	return done
}

// doneAgain returns the call that repeats a done. A proof that is long, or holds a secret, is left for the agent to fill in.
func (t Tasks) doneAgain(task *ledger.Item, proofs []string) advice.Call {
	var shown []string
	for _, p := range proofs {
		if text.Short(p, 80) != p || secret.Marked(t.Vault.Secrets.Blank(p)) {
			p = "P"
		}
		shown = append(shown, p)
	}
	return advice.Run("done", advice.ID(task.Label), advice.Flag("proof", shown...))
}

// record puts in a done event what its proofs gave.
func record(done *ledger.Event, task *ledger.Item, verdict proof.Verdict) {
	done.ProofResult = verdict.Outcome
	done.ProofFile = verdict.File
	done.Suite = verdict.Suite
	done.Tests = verdict.Report.Passed
	if !verdict.Proof.Repeatable() || !proof.ExpectedOf(task, verdict.Proof).IsZero() { // else its first line shows nothing
		done.Detail = verdict.Detail
	}
	done.Sandboxed = slices.ContainsFunc(verdict.All, func(f proof.Finding) bool { return f.Sandboxed }) &&
		!slices.ContainsFunc(verdict.All, func(f proof.Finding) bool { return f.Proof.Form == proof.Command && !f.Sandboxed })
	for _, finding := range verdict.All {
		if finding.Date.After(done.Date) {
			done.Date = finding.Date
		}
		if finding.OnWord {
			done.Force = true
			done.Why = finding.Reason
			done.ProofResult = proof.Unknown
		} else if finding.Proof.Form == proof.Human { // what a person wrote says more than any output
			done.Detail = finding.Detail
		}
	}
}

// close appends done, if the task is still as it was when its proofs ran.
func (t Tasks) close(
	ctx context.Context, checked *ledger.Item, done ledger.Event, work projects.Work, explanation advice.Text,
) (Result, error) {
	held, cost := "", t.Tokens.Cost(checked, t.Now())
	done.Tokens = cmp.Or(done.Tokens, cost.Tokens)
	done.Minutes = cmp.Or(done.Minutes, cost.Minutes)
	task, written, err := t.Change(ctx, checked.Label, func(state *ledger.State, task *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(task, ledger.Task); err != nil {
			return nil, err
		} else if task.Check != checked.Check || task.Verify != checked.Verify || task.Expect != checked.Expect {
			return nil, ledger.Refuse("%s was amended while its proof ran; run %s again",
				task.Label, advice.Run("done", advice.ID(task.Label), advice.Flag("proof", "P")))
		}
		if done.Minutes == 0 && !task.Taken.IsZero() {
			done.Minutes = max(1, int(t.Now().Sub(task.Taken).Minutes()))
		}
		events := []ledger.Event{task.Event(done)}
		if work.Landed {
			events = append(events, task.Event(ledger.NewLanded(work.Commit)))
		}
		t.Projects.NoteClosed(task, work)
		held = t.heldNote(state, task, t.Now())
		return append(events, state.WithdrawDropRequests(task)...), nil
	})
	if err != nil {
		return Result{}, err
	}
	_ = t.Tokens.Charge(ctx, cost) // the task is closed, whatever becomes of a figure
	_ = t.pruneStarts(ctx)         // or the evening's upkeep does
	closed := *task
	closed.End = &written[0]
	result := t.describeClosure(&closed, held, explanation)
	if closed.InCheckout() && !work.Landed && done.Link == "" {
		todo := "Get"
		if done.Dirty {
			todo = "Commit it and get"
		}
		result.say(`The work is %s. %s it into the main branch; until then the owner reads "not merged".`, whereabouts(&done), todo)
	}
	return result, nil
}

func (t Tasks) describeClosure(task *ledger.Item, held string, explanation advice.Text) Result {
	done, mark, sign := task.End, t.Proofs.Mark(task), "☑️"
	if mark == proof.Earned {
		sign = "✅"
	}
	result := resultFor(task, "is closed: %s. The owner sees %s.%s", labels(mark, task), sign, held)
	result.say("%s", explanation)
	result.Outcome = done.ProofResult
	result.ProofFile = done.ProofFile
	switch {
	case done.ProofFile == "":
	case done.Force:
		result.say("The %s.", done.Why)
	default:
		result.say("The proof is in %s.", t.proofPath(done.ProofFile))
	}
	return result
}

// checkDone refuses a done whose arguments do not go together. Its advice fits the task.
func checkDone(task *ledger.Item, in DoneInput) error {
	switch {
	case !in.Force && len(in.Proof) == 0:
		return ledger.Refuse("a task closes with a proof that ulika runs: %s. With none, %s %s closes on word, and the owner sees that",
			HowToClose(task.Label, task.Src, task.Verify), advice.Switch("force"), whyFlag())
	case in.Force && blank(in.Why):
		return ledger.Refuse("closing on word needs its reason; add %s", whyFlag())
	case in.Tokens < 0 || in.Minutes < 0:
		return ledger.Refuse("%s and %s cannot be negative", advice.Flag("tokens"), advice.Flag("minutes"))
	}
	return nil
}

// proofsOf returns what must pass, or refuses evidence that could not be enough.
func (t Tasks) proofsOf(task *ledger.Item, in DoneInput) ([]proof.Proof, error) {
	if err := cmp.Or(mustBeOpen(task, ledger.Task), checkDone(task, in)); err != nil {
		return nil, err
	}
	var proofs []proof.Proof
	if !in.Force {
		var err error
		if proofs, err = proof.For(task, in.Proof...); err != nil {
			return nil, err
		}
	}
	has := func(is func(proof.Proof) bool) bool { return slices.ContainsFunc(proofs, is) }
	reachesClient := func(p proof.Proof) bool {
		toOwner := task.Origin().ChatID == "" && strings.HasPrefix(p.Target, strconv.FormatInt(t.OwnerChat, 10)+"/")
		return p.Form == proof.Human || p.Form == proof.File || p.Form == proof.Message && !toOwner
	}
	switch {
	case task.Src == ledger.SrcClient && !has(reachesClient):
		return nil, ledger.Refuse("%s is a client's, so it closes only by someone else's hand: "+
			"%s for what you sent them, or %s for their answer. If it went by email, %s shows the owner what was sent",
			task.Label, advice.Flag("proof", "msg:CHAT/ID"), advice.Flag("proof", "human:CHAT/ID QUOTE"), advice.Flag("proof", "file:PATH"))
	case len(proofs) == 0 && !in.Force:
		return nil, ledger.Refuse("%s has no verify: %s", task.Label, HowToClose(task.Label, task.Src, ""))
	case has(func(p proof.Proof) bool { return p.Form == proof.Commit }) && !has(proof.Proof.Repeatable):
		return nil, ledger.Refuse("pushed is not deployed; add a second %s, a command or url: that checks the live thing",
			advice.Flag("proof"))
	}
	return proofs, nil
}

// parseTimeout reads a length of time, or a number of seconds. No text is no timeout.
func parseTimeout(typed string) (time.Duration, error) {
	if typed == "" {
		return 0, nil
	}
	timeout, err := schedule.ParsePeriod(typed + text.If(strings.Trim(typed, "0123456789") == "", "s"))
	if err != nil {
		return 0, ledger.Refuse("%s: %v", advice.Flag("timeout"), err)
	}
	return timeout, nil
}

// whereabouts says where a closure's work was left.
func whereabouts(done *ledger.Event) string {
	return text.If(done.Dirty, "uncommitted ") + "on " + cmp.Or(done.Branch, "a detached head")
}
