package work

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"ulika/internal/agents/prompts"
	"ulika/internal/agents/tokens"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/internal/work/store"
	"ulika/internal/work/testrunner"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// Tasks has the verbs that make, work on and end a task.
type Tasks struct {
	store.Store
	Here
	Trials    Trials
	Prompts   prompts.Log
	Tokens    tokens.Meter
	Checker   proof.Checker
	Write     func() templates.Writer
	OwnerChat int64
	Feed      bool   // the agent has a chat of its own, and sends its receipts there
	Dir       string // the workspace, for transcripts
	Disk      disk.Disk
	Random    *rand.Rand // picks the closures to re-verify

	timeout time.Duration // of one call's proofs, in place of the task's own
}

// NewInput is a task to record.
type NewInput struct {
	Title   string   `json:"title" arg:"rest" help:"the title, if not given as an argument"`
	Src     string   `json:"src" jsonschema:"owner|client|director|group|self" help:"whose it is: owner, client, director, group or self"`
	Check   string   `json:"check" jsonschema:"what done means, with a \"quote\" or name=value that the proof prints" help:"what done means; its \"quoted text\" or name=value is what a proof must show"`
	Verify  string   `json:"verify,omitempty" jsonschema:"command or url:ADDRESS" help:"a command or url: that ulika runs at done, and again later"`
	Expect  string   `json:"expect,omitempty" help:"what a proof must show, if not in the check; exit:0 for the exit code alone"`
	Kind    string   `json:"kind,omitempty" jsonschema:"move (up to 2h)|build" default:"move" help:"move (up to two hours) or build (days)"`
	Due     string   `json:"due,omitempty" help:"a {time}: 18:00, 03.08 18:00, tomorrow 9:00, fri, 2h"`
	Anchor  string   `json:"anchor,omitempty" jsonschema:"msg:CHAT/ID, needed for owner" help:"the owner's own words: msg:<chat>/<id> or voice:<file>#<n>"`
	Said    string   `json:"said,omitempty" jsonschema:"or what the owner typed" help:"what the owner typed to you, word for word, in place of an anchor"`
	Timeout string   `json:"timeout,omitempty" help:"how long its proofs may take, such as 10m (default: [proof] timeout)"`
	Who     string   `json:"who,omitempty" help:"who waits for it"`
	Chat    string   `json:"chat,omitempty" help:"the chat where it must be delivered"`
	Bleed   string   `json:"bleed,omitempty" jsonschema:"measured loss: 60/day" help:"a measured loss, such as 60/day"`
	Paid    bool     `json:"paid,omitempty" help:"money was taken for it"`
	Once    bool     `json:"once,omitempty" help:"its proof is true only at closing, so it is never re-verified"`
	Tags    []string `json:"tags,omitempty" flag:"tag" help:"a {tag}; may be repeated"`
}

// New records a task. What "done" means is fixed here, before the work starts.
func (t Tasks) New(ctx context.Context, in NewInput) (Result, error) {
	event, err := t.task(in)
	if err != nil {
		return Result{}, err
	}
	return t.createTasks(ctx, event)
}

func (t Tasks) createTasks(ctx context.Context, tasks ...ledger.Event) (Result, error) {
	// A process is slow at its first regular expression and its first template, so it meets those while it waits for the disk.
	var ahead sync.WaitGroup
	defer ahead.Wait()
	check, write := tasks[0].Check, t.Write()
	ahead.Go(func() {
		proof.Fingerprint(check, "")
		wording.Receipt.Line(write, wording.ReceiptData{Items: []wording.ReceiptItem{{ID: "M-0001", Title: "A task"}}})
	})
	written, err := t.createIn(ctx, t.Store, tasks...)
	if err != nil {
		return Result{}, err
	}
	result := Result{ID: written[0].ID, Due: written[0].Due}
	var items []wording.ReceiptItem
	for _, e := range written {
		result.IDs = append(result.IDs, e.ID)
		items = append(items, wording.ReceiptItem{ID: templates.Verbatim(e.ID), Title: text.Short(e.Title, 80)})
		result.say("%s %s.", e.ID, t.Checker.Runner.Secrets.Blank(howChecked(e.Src, e.Check, e.Verify, e.Expect)))
		if e.Verify != "" {
			t.tryNew(ctx, e, &result)
		}
		if e.Said != "" && !e.Heard {
			result.say("No hook saw the owner type those words, so they are marked as your account.")
		}
		if !e.Due.IsZero() {
			result.say("Due %s%s.", clock(e.Due), text.If(e.Due.Before(e.TS), ", which has already passed"))
		}
	}
	if request := t.requestBehind(ctx, written[0]); request != nil {
		if before := dealtWith(request, result.IDs); before != "" {
			result.say("%s If yours is the same work, drop it with `ulika drop`.", before)
		}
		if request.Tracked() && !t.Feed {
			result.say("ulika sends the owner the receipt.")
			return result, nil
		}
	}
	result.Receipt = wording.Receipt.Fit(write, wording.ReceiptData{Items: items}, templates.MessageWidth).Plain()
	result.say("%s", result.Receipt)
	return result, nil
}

func (t Tasks) task(in NewInput) (ledger.Event, error) {
	trim := strings.TrimSpace
	e := ledger.NewTask(trim(in.Title), trim(in.Check), keyword(in.Src, ""))
	e.Verify, e.Expect, e.Anchor, e.ChatID, e.Bleed = trim(in.Verify), trim(in.Expect), trim(in.Anchor), trim(in.Chat), trim(in.Bleed)
	e.Kind, e.Who, e.Paid, e.Once, e.Tags = ledger.KindMove, in.Who, in.Paid, in.Once, text.Tags(in.Tags)
	if e.Said = text.OneLine(in.Said); e.Said != "" {
		e.Heard = !t.Prompts.Find(e.Said, t.Now()).IsZero()
	}
	if ledger.IsBuild(in.Kind) {
		e.Kind = ledger.KindBuild
	}
	switch {
	case blank(e.Title):
		return e, ledger.Refuse(`a task needs a title: ulika new "Fix the pay button" --src self --check 'health gives pay=ok'`)
	case blank(e.Check):
		return e, ledger.Refuse(`no --check, no task: say what done means before the work starts, as in --check 'health gives pay=ok'`)
	case !isSource(e.Src):
		return e, ledger.Refuse("say whose task it is: --src owner, client, director, group or self")
	case e.Said != "" && e.Src != ledger.SrcOwner:
		return e, ledger.Refuse("--said quotes the owner, so it goes with --src owner")
	case e.Src == ledger.SrcOwner && e.Said == "" && !isAnchor(e.Anchor):
		return e, ledger.Refuse("the owner's task needs the owner's own words: add --said QUOTE, --anchor msg:<chat>/<id> or voice:<file>#<n>, or use --src self")
	case e.ChatID != "" && !isChat(e.ChatID):
		return e, ledger.Refuse("--chat takes the chat's number, such as 555 or -1001234; a name goes in --who")
	case e.Bleed != "" && !strings.ContainsFunc(e.Bleed, unicode.IsDigit):
		return e, ledger.Refuse("--bleed is a measured loss and needs a number, as in 60/day; measure it, or leave it out")
	}
	if err := checkVerify(e.Check, e.Verify, e.Expect); err != nil {
		return e, err
	}
	timeout, err := parseTimeout(in.Timeout)
	if err != nil {
		return e, err
	}
	e.Seconds = int(math.Ceil(timeout.Seconds()))
	e.Due, err = parseTime("due", in.Due, t.Now())
	return e, err
}

// tryNew runs a new task's verify. The task is on record whatever becomes of that.
func (t Tasks) tryNew(ctx context.Context, made ledger.Event, result *Result) {
	if whole, _, _ := t.Vault.Whole(made.Verify); whole != made.Verify {
		result.say("Its verify holds a secret, which is kept on this machine alone.")
	}
	_, task, err := t.Find(ctx, made.ID)
	var tried ledger.Event
	var saw string
	if err == nil {
		tried, saw, err = t.try(ctx, task, ledger.EvNew)
	}
	if result.Outcome, result.ProofFile = tried.ProofResult, tried.ProofFile; err != nil {
		saw = fmt.Sprintf("Its verify was not tried: %v.", err)
	}
	result.say("%s", saw)
}

func isSource(src string) bool {
	return slices.Contains([]string{ledger.SrcOwner, ledger.SrcClient, ledger.SrcDirector, ledger.SrcGroup, ledger.SrcSelf}, src)
}

func isChat(chat string) bool {
	number, err := strconv.ParseInt(chat, 10, 64)
	return err == nil && number != 0
}

func isAnchor(anchor string) bool {
	if ref, ok := strings.CutPrefix(anchor, "msg:"); ok {
		_, _, ok = proof.SplitMessage(ref)
		return ok
	}
	rest, voice := strings.CutPrefix(anchor, "voice:")
	at := strings.LastIndex(rest, "#")
	_, err := strconv.ParseUint(rest[at+1:], 10, 16)
	return voice && at > 0 && err == nil
}

// checkVerify refuses a verify that nothing ties to the check.
func checkVerify(check, verify, expect string) error {
	if verify == "" {
		return nil
	}
	p, err := proof.Parse(verify)
	switch {
	case err != nil:
		return err
	case !p.Repeatable():
		return ledger.Refuse("--verify takes a command or url:; give %s: to `ulika done --proof` when the work is finished", p.Form)
	case p.Form == proof.Command && testrunner.Named(p.Target): // its exit code is the check
	case p.Extra == "" && proof.Fingerprint(check, expect) == "" && !strings.EqualFold(expect, proof.ExitOnly):
		return ledger.Refuse(`nothing ties --verify to the check: put a "quoted text" or a name=value in --check, ` +
			`or add --expect TEXT (or --expect exit:0 if the exit code is the check)`)
	}
	return nil
}

// howChecked says what done will look for.
func howChecked(src, check, verify, expect string) string {
	fingerprint := proof.Fingerprint(check, expect)
	if p, err := proof.Parse(verify); err == nil && p.Form == proof.URL {
		fingerprint = cmp.Or(p.Extra, fingerprint)
	}
	sought := "exits 0 (exit code only)"
	if testrunner.Named(verify) && (expect == "" || fingerprint == "") && (fingerprint == "" || !strings.HasPrefix(verify, "make")) {
		sought = "passes"
	} else if fingerprint != "" {
		sought = "shows " + strconv.Quote(text.Short(fingerprint, 80))
	}
	const byHand = "--proof msg:<chat>/<id> of what you sent the client, or human: with their answer"
	switch {
	case verify == "" && src == ledger.SrcClient:
		return "closes with " + byHand
	case verify == "":
		return "has no verify: it closes with a message on file, or your own check that " + sought
	case src == ledger.SrcClient:
		sought += ", and with " + byHand
	}
	return "closes when `" + text.Short(verify, 80) + "` " + sought
}
