package work

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"ulika/internal/agents/prompts"
	"ulika/internal/agents/tokens"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// Tasks has the verbs that make, work on and end a task.
type Tasks struct {
	store.Store
	Here
	Attacher  Attacher
	Trials    Trials
	Prompts   prompts.Log
	Tokens    tokens.Meter
	Checker   proof.Checker
	Write     func() templates.Writer
	Owner     int64
	OwnerChat int64
	Feed      bool   // the agent has a chat of its own, and sends its receipts there
	Dir       string // the workspace, for transcripts
	Disk      disk.Disk
	Random    *rand.Rand // picks the closures to re-verify

	timeout time.Duration // of one call's proofs, in place of the task's own
}

// NewInput is a task to record.
type NewInput struct {
	Title   string   `json:"title" jsonschema:"what to do" arg:"rest" help:"the title, if not given as an argument"`
	Src     string   `json:"src" jsonschema:"owner|client|director|group|self" help:"whose it is: owner, client, director, group or self"`
	Check   string   `json:"check" jsonschema:"what done means" help:"what done means; its \"quoted text\" or name=value is what a proof must show"`
	Verify  string   `json:"verify,omitempty" jsonschema:"the test command, or url:U" help:"a command or url: that ulika runs at done, and again later"`
	Expect  string   `json:"expect,omitempty" jsonschema:"text the proof prints" help:"what a proof must show, if not in the check; exit:0 for the exit code alone"`
	Take    bool     `json:"take,omitempty" jsonschema:"start now" help:"also claim it, and start work"`
	Kind    string   `json:"kind,omitempty" jsonschema:"move (hours)|build (days)" default:"move" help:"move (up to two hours) or build (days)"`
	Due     string   `json:"due,omitempty" jsonschema:"18:00, fri, 2h" help:"a {time}: 18:00, 03.08 18:00, tomorrow 9:00, fri, 2h"`
	Anchor  string   `json:"anchor,omitempty" jsonschema:"the owner's msg:CHAT/ID" help:"the owner's own words: msg:<chat>/<id> or voice:<file>#<n>"`
	Said    string   `json:"said,omitempty" jsonschema:"or what the owner typed" help:"what the owner typed to you, word for word, in place of an anchor"`
	Timeout string   `json:"timeout,omitempty" jsonschema:"of the proof: 10m" help:"how long its proofs may take, such as 10m (default: [proof] timeout)"`
	Who     string   `json:"who,omitempty" jsonschema:"who waits" help:"who waits for it"`
	Chat    string   `json:"chat,omitempty" jsonschema:"where to deliver" help:"the chat where it must be delivered"`
	Bleed   string   `json:"bleed,omitempty" jsonschema:"loss: 60/day" help:"a measured loss, such as 60/day"`
	Paid    bool     `json:"paid,omitempty" jsonschema:"paid for" help:"money was taken for it"`
	Once    bool     `json:"once,omitempty" jsonschema:"never re-run" help:"its proof is true only at closing, so it is never re-verified"`
	Tags    []string `json:"tags,omitempty" jsonschema:"labels" flag:"tag" help:"a {tag}; may be repeated"`
}

// New records a task. What "done" means is fixed here, before the work starts.
func (t Tasks) New(ctx context.Context, in NewInput) (Result, error) {
	event, err := newTask(in, t.Now())
	if err != nil {
		return Result{}, err
	}
	if event.Said != "" {
		event.Heard = !t.Prompts.Find(event.Said, t.Now()).IsZero()
	}
	var result Result
	if err = t.createTasks(ctx, &result, event); err != nil || !in.Take {
		return result, err
	}
	if _, err := t.Take(ctx, TakeInput{ID: result.ID}); err != nil { // it is on record, and a second new would double it
		result.say("It is recorded, but not taken: %v.", err)
	} else {
		result.say("It is in work. When it is finished: %s.", HowToClose(result.ID, event.Src, event.Verify))
	}
	return result, nil
}

// createTasks records tasks, tries each one's verify, and adds all that to a result.
func (t Tasks) createTasks(ctx context.Context, result *Result, tasks ...ledger.Event) error {
	written, err := t.createIn(ctx, t.Store, tasks...)
	if err != nil {
		return err
	}
	result.ID = written[0].ID
	result.Due = written[0].Due
	var items []wording.ReceiptItem
	for _, e := range written {
		result.IDs = append(result.IDs, e.ID)
		items = append(items, wording.ReceiptItem{ID: templates.Verbatim(e.ID), Title: text.Short(e.Title, 80)})
		t.describeNew(ctx, e, result)
	}
	if request := t.requestBehind(ctx, written[0]); request != nil {
		if before := dealtWith(request, result.IDs); before != "" {
			result.say("%s If yours is the same work, drop it with %s.",
				before, advice.Run("drop", advice.ID(result.ID), whyFlag()))
		}
		if request.Tracked() && !t.Feed {
			result.say("ulika sends the owner the receipt.")
			return nil
		}
	}
	result.Receipt = wording.Receipt.Fit(t.Write(), wording.ReceiptData{Items: items}, templates.MessageWidth).Plain()
	result.say("%s", result.Receipt)
	return nil
}

func (t Tasks) describeNew(ctx context.Context, made ledger.Event, result *Result) {
	result.say("%s %s.", made.ID, t.howCheckedWithoutSecrets(made.Src, made.Check, made.Verify, made.Expect))
	if made.Verify != "" {
		t.tryNew(ctx, made, result)
	}
	if made.Said != "" && !made.Heard {
		result.say("No hook saw the owner type those words, so they are marked as your account.")
	}
	switch {
	case made.Due.IsZero():
	case made.Due.Before(made.TS):
		result.say("Due %s, which has already passed.", clock(made.Due))
	default:
		result.say("Due %s.", clock(made.Due))
	}
}

// newTask returns the event that makes a task, or a refusal.
func newTask(in NewInput, now time.Time) (ledger.Event, error) {
	e := ledger.NewTask(strings.TrimSpace(in.Title), strings.TrimSpace(in.Check), keyword(in.Src, ""))
	e.Verify = strings.TrimSpace(in.Verify)
	e.Expect = strings.TrimSpace(in.Expect)
	e.Anchor = strings.TrimSpace(in.Anchor)
	e.ChatID = strings.TrimSpace(in.Chat)
	e.Bleed = strings.TrimSpace(in.Bleed)
	e.Said = text.OneLine(in.Said)
	e.Who = in.Who
	e.Paid = in.Paid
	e.Once = in.Once
	e.Tags = text.Tags(in.Tags)
	e.Kind = ledger.KindMove
	if ledger.IsBuild(in.Kind) {
		e.Kind = ledger.KindBuild
	}
	timeout, badTimeout := parseTimeout(in.Timeout)
	e.Seconds = int(math.Ceil(timeout.Seconds()))
	due, badDue := parseTime("due", in.Due, now)
	e.Due = due
	return e, refuseAll(append(faultsOf(e), badTimeout, badDue))
}

// faultsOf returns the refusals of a new task that lacks something, or whose fields do not go together. Some may be nil.
func faultsOf(e ledger.Event) []error {
	var lacks needs
	lacks.add(blank(e.Title), advice.Operand("title", "TITLE"), "what is to be done")
	lacks.add(blank(e.Check), advice.Flag("check", "TEXT"), "what done will mean, such as: the tests pass")
	lacks.add(!isSource(e.Src), advice.Flag("src", "self"), "whose it is: self, owner, client, director or group")
	lacks.add(e.Src == ledger.SrcOwner && e.Said == "" && !isAnchor(e.Anchor), advice.Flag("said", "QUOTE"),
		"the owner's own words; for a message from the inbox, give its anchor, msg:CHAT/ID")
	faults := []error{lacks.refuse("a task")}
	if e.Said != "" && isSource(e.Src) && e.Src != ledger.SrcOwner {
		faults = append(faults, ledger.Refuse("%s quotes the owner, so it goes with %s", advice.Flag("said"), advice.Flag("src", "owner")))
	}
	if e.ChatID != "" && !isChat(e.ChatID) {
		faults = append(faults, ledger.Refuse("%s takes the chat's number, such as 555 or -1001234; a name goes in %s",
			advice.Flag("chat"), advice.Flag("who")))
	}
	if e.Bleed != "" && !strings.ContainsFunc(e.Bleed, unicode.IsDigit) {
		faults = append(faults, ledger.Refuse("%s is a measured loss and needs a number, as in 60/day; measure it, or leave it out",
			advice.Flag("bleed")))
	}
	return append(faults, checkVerify(e.Check, e.Verify, e.Expect))
}

// tryNew runs a new task's verify. A failure to run it is no error, since the task is already on record.
func (t Tasks) tryNew(ctx context.Context, made ledger.Event, result *Result) {
	if whole, _, _ := t.Vault.Whole(made.Verify); whole != made.Verify {
		result.say("Its verify holds a secret, which is kept on this machine alone.")
	}
	_, task, err := t.Find(ctx, made.ID)
	if err != nil {
		result.say("Its verify was not tried: %v.", err)
		return
	}
	tried, saw, err := t.try(ctx, task, ledger.EvNew)
	result.Outcome = tried.ProofResult
	result.ProofFile = tried.ProofFile
	if err != nil {
		result.say("Its verify was not tried: %v.", err)
		return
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
	point, isVoice := strings.CutPrefix(anchor, "voice:")
	hash := strings.LastIndex(point, "#")
	if !isVoice || hash <= 0 {
		return false
	}
	_, err := strconv.ParseUint(point[hash+1:], 10, 16)
	return err == nil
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
		return ledger.Refuse("%s takes a command or url:; give %s: to %s when the work is finished",
			advice.Flag("verify"), p.Form, advice.Run("done", advice.ID("ID"), advice.Flag("proof", "P")))
	case p.Form == proof.Command && proof.CheckOf(p.Target).Usable() != nil:
		return ledger.Refuse("%s cannot be used: %v", advice.Flag("verify"), proof.CheckOf(p.Target).Usable())
	case p.Form == proof.Command && proof.CheckOf(p.Target).Runner: // its exit code is the check
	case p.Extra == "" && proof.Expect(check, expect).IsZero() && !strings.EqualFold(expect, proof.ExitCodeOnly):
		return ledger.Refuse(`nothing ties %s to the check: put a "quoted text" or a name=value in %s, `+
			"or add %s (or %s if the exit code is the check)",
			advice.Flag("verify"), advice.Flag("check"), advice.Flag("expect", "TEXT"), advice.Flag("expect", proof.ExitCodeOnly))
	}
	return nil
}

func (t Tasks) howCheckedWithoutSecrets(src, check, verify, expect string) advice.Text {
	secrets := t.Vault.Secrets
	return howChecked(src, secrets.Blank(check), secrets.BlankCommand(verify), secrets.Blank(expect))
}

// howChecked says what done will look for.
func howChecked(src, check, verify, expect string) advice.Text {
	sought := whatIsSought(check, verify, expect)
	byClient := advice.Say("%s of what you sent the client, human: with their answer, or file: with what was sent another way",
		advice.Flag("proof", "msg:CHAT/ID"))
	switch {
	case verify == "" && src == ledger.SrcClient:
		return advice.Say("closes with %s", byClient)
	case verify == "":
		return advice.Say("has no verify: it closes with a message on file, file:PATH, or your own check that %s", sought)
	case src == ledger.SrcClient:
		return advice.Say("closes when `%s` %s, and with %s", text.Short(verify, 80), sought, byClient)
	default:
		return advice.Say("closes when `%s` %s", text.Short(verify, 80), sought)
	}
}

// whatIsSought says what a verify must do: pass, show some text, or only exit 0.
func whatIsSought(check, verify, expect string) string {
	p, _ := proof.Parse(verify) // with none, only the check says what is sought
	expected, parsed := proof.ExpectedOf(&ledger.Item{Check: check, Expect: expect}, p), proof.CheckOf(p.Target)
	// The targets of make may do anything, so its output is held to a text unless it turns out to be a test runner's.
	needsText := !expected.IsZero() && (proof.MustShow(parsed, expect, expected) || strings.HasPrefix(verify, "make"))
	switch {
	case needsText:
		return "shows " + strconv.Quote(text.Short(expected.String(), 80))
	case parsed.Runner:
		return "passes"
	}
	return "exits 0"
}
