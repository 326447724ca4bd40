package agent

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ulika/ledger"
	"ulika/ledger/proof"
)

// DoneInput closes a task.
type DoneInput struct {
	ID      string   `json:"id"`
	Proof   []string `json:"proof,omitempty" jsonschema:"verify, a command, url:U, msg:CHAT/ID, git:SHA or human:CHAT/ID QUOTE"`
	Force   bool     `json:"force,omitempty"`
	Why     string   `json:"why,omitempty"`
	Tokens  int      `json:"tokens,omitempty"`
	Minutes int      `json:"minutes,omitempty"`
}

// Done runs a task's own verify and then the given proofs, and closes the task
// if all pass. With Force it closes on word.
func (a Agent) Done(ctx context.Context, in DoneInput) (Result, error) {
	in.Proof = slices.DeleteFunc(slices.Clone(in.Proof), blank)
	switch {
	case !in.Force && len(in.Proof) == 0:
		return Result{}, ledger.Refuse("a task closes with a proof that ulika runs: add --proof verify, or --proof with a command, url:, msg:, git: or human:. With none, --force --why TEXT closes on word, and the owner sees that")
	case in.Force && blank(in.Why):
		return Result{}, ledger.Refuse("closing on word needs its reason; add --why TEXT")
	case in.Tokens < 0 || in.Minutes < 0:
		return Result{}, ledger.Refuse("--tokens and --minutes cannot be negative")
	}
	_, task, err := a.find(in.ID)
	if err != nil {
		return Result{}, err
	}
	proofs, err := a.proofsOf(task, in)
	if err != nil {
		return Result{}, err
	}
	done := ledger.Event{Ev: "done", Force: in.Force, Tokens: in.Tokens, Minutes: in.Minutes}
	if in.Force {
		done.Why = in.Why
	} else {
		verdict, err := a.Checker().Check(ctx, task, proofs, a.Now())
		if err != nil {
			return Result{}, err
		} else if verdict.Outcome != proof.OK {
			return unproved(task, verdict, fmt.Sprintf("run `ulika done %s` again", task.Label))
		}
		done.Proof, done.ProofResult, done.ProofFile, done.Detail = in.Proof[0], verdict.Outcome, verdict.File, verdict.Detail
		done.Proofs = append(done.Proofs, in.Proof[1:]...)
		for _, finding := range verdict.All {
			if finding.Date.After(done.Date) {
				done.Date = finding.Date
			}
		}
		if i := slices.IndexFunc(verdict.All, func(f proof.Finding) bool { return f.OnWord }); i >= 0 {
			done.Force, done.Why, done.ProofResult = true, verdict.All[i].Reason, proof.Unknown
		}
	}
	return a.close(task, done)
}

// close appends done, if the task is still as it was when its proofs ran.
func (a Agent) close(checked *ledger.Item, done ledger.Event) (Result, error) {
	task, written, err := a.change(checked.Label, func(state *ledger.State, task *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(task, ledger.Task); err != nil {
			return nil, err
		} else if task.Check != checked.Check || task.Verify != checked.Verify || task.Expect != checked.Expect {
			return nil, ledger.Refuse("%s was amended while its proof ran; run `ulika done` again", task.Label)
		}
		if done.Minutes == 0 && !task.Taken.IsZero() {
			done.Minutes = max(1, int(a.Now().Sub(task.Taken).Minutes()))
		}
		return append([]ledger.Event{task.Event(done)}, state.Moot(task)...), nil
	})
	if err != nil {
		return Result{}, err
	}
	closed := *task
	closed.End = &written[0]
	result := said(task, "is closed: %s.", strings.Join(labels(a.Proofs.Grade(&closed)), ", "))
	if result.Outcome, result.ProofFile = done.ProofResult, done.ProofFile; done.ProofFile != "" && done.Force {
		result.say("The %s.", done.Why)
	} else if done.ProofFile != "" {
		result.say("The proof is in %s.", done.ProofFile)
	}
	return result, nil
}

// proofsOf returns what must pass, or refuses evidence that could not be enough.
func (a Agent) proofsOf(task *ledger.Item, in DoneInput) ([]proof.Proof, error) {
	if err := mustBeOpen(task, ledger.Task); err != nil {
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
	othersHand := func(p proof.Proof) bool {
		toOwner := task.Made.ChatID == "" && strings.HasPrefix(p.Target, strconv.FormatInt(a.ChatID, 10)+"/")
		return p.Form == proof.Human || p.Form == proof.Message && !toOwner
	}
	switch {
	case task.Src == "client" && !has(othersHand):
		return nil, ledger.Refuse("%s is a client's, so it closes only by someone else's hand: --proof msg:<chat>/<id> for what you sent them, or --proof 'human:<chat>/<id> <quote>' for their answer", task.Label)
	case len(proofs) == 0 && !in.Force:
		return nil, ledger.Refuse("%s has no verify; give --proof a command, url:, msg: or human:", task.Label)
	case has(func(p proof.Proof) bool { return p.Form == proof.Commit }) && !has(proof.Proof.Repeatable):
		return nil, ledger.Refuse("pushed is not deployed; add a second --proof, a command or url: that checks the live thing")
	}
	return proofs, nil
}

// labels words a closure's grade as the card does.
func labels(g proof.Grade) (words []string) {
	for _, label := range []struct {
		holds bool
		words string
	}{
		{g == proof.Grade{}, "proved"}, {g.OnWord, "on word, no machine check"}, {g.OwnCheck, "the agent's own check"},
		{g.ExitOnly, "exit code only"}, {g.PassedBefore, "passed before the work"}, {g.CheckChanged, "check changed"},
	} {
		if label.holds {
			words = append(words, label.words)
		}
	}
	return words
}
