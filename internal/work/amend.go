package work

import (
	"cmp"
	"context"
	"strings"

	"ulika/internal/sys/advice"
	"ulika/ledger"
)

// AmendInput changes a task's check, or a due.
type AmendInput struct {
	ID     string `json:"id" jsonschema:"M-1, P-1" arg:"first"`
	Why    string `json:"why" jsonschema:"reason" help:"the reason"`
	Check  string `json:"check,omitempty" jsonschema:"new" help:"the new check"`
	Verify string `json:"verify,omitempty" jsonschema:"new" help:"the new verify"`
	Expect string `json:"expect,omitempty" jsonschema:"new" help:"the new expect"`
	Due    string `json:"due,omitempty" jsonschema:"new" help:"the new {time}"`
}

// Amend is the only way to change what done means, and it leaves a mark.
func (t Tasks) Amend(ctx context.Context, in AmendInput) (result Result, err error) {
	e := ledger.NewAmend(in.Why)
	e.Check = strings.TrimSpace(in.Check)
	e.Verify = strings.TrimSpace(in.Verify)
	e.Expect = strings.TrimSpace(in.Expect)
	if e.Due, err = parseTime("due", in.Due, t.Now()); err != nil {
		return result, err
	}
	checks := changesCheck(e)
	switch {
	case blank(in.Why):
		return result, ledger.Refuse("a change stays in the record with its reason; add %s", whyFlag())
	case !checks && e.Due.IsZero():
		return result, ledger.Refuse("say what changes: %s, %s, %s or %s",
			advice.Flag("check"), advice.Flag("verify"), advice.Flag("expect"), advice.Flag("due"))
	}
	_, _, err = t.Change(ctx, in.ID, func(_ *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(it, ledger.Task, ledger.Promise); err != nil {
			return nil, err
		}
		if it.Type == ledger.Promise && (checks || e.Due.Before(t.Now())) {
			return nil, ledger.Refuse("a promise has no check; only %s moves it, to a time ahead", advice.Flag("due"))
		}
		result = Result{ID: it.Label, Due: e.Due}
		if checks {
			check := cmp.Or(e.Check, it.Check)
			verify := cmp.Or(e.Verify, it.Verify)
			expect := cmp.Or(e.Expect, it.Expect)
			if err := checkVerify(check, verify, expect); err != nil {
				return nil, err
			}
			t.leaveOutUnchanged(&e, it)
			warning := ""
			if it.CheckChanged || changesCheck(e) {
				warning = ` Its closure will say "check changed".`
			}
			result.say("%s %s.%s", it.Label, t.howCheckedWithoutSecrets(it.Src, check, verify, expect), warning)
		}
		if it.Type == ledger.Promise {
			result.say("%s is due %s. Tell whoever waits; the evening card tells the owner.", it.Label, clock(e.Due))
		} else if !e.Due.IsZero() {
			result.say("%s is due %s.", it.Label, clock(e.Due))
		}
		return []ledger.Event{it.Event(e)}, nil
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

func changesCheck(amend ledger.Event) bool {
	return amend.Check != "" || amend.Verify != "" || amend.Expect != ""
}

// leaveOutUnchanged takes out of an amend what the task has already. With a secret
// in it, the same text can be stored in another way, which would count as a change.
func (t Tasks) leaveOutUnchanged(amend *ledger.Event, task *ledger.Item) {
	verify, _, _ := t.Vault.Whole(task.Verify) // one that is not on this machine stays as it is stored
	if amend.Verify == verify || amend.Verify == task.Verify {
		amend.Verify = ""
	}
	secrets := t.Vault.Secrets.And(verify)
	if secrets.Blank(amend.Check) == secrets.Blank(task.Check) {
		amend.Check = ""
	}
	if secrets.Blank(amend.Expect) == secrets.Blank(task.Expect) {
		amend.Expect = ""
	}
}
