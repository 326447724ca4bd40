package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ulika/internal/text"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// NewInput is a task to take in.
type NewInput struct {
	Title  string   `json:"title"`
	Src    string   `json:"src" jsonschema:"owner|client|director|group|self"`
	Check  string   `json:"check" jsonschema:"what done means, with a \"quote\" or name=value that the proof prints"`
	Verify string   `json:"verify,omitempty" jsonschema:"command or url:ADDRESS"`
	Expect string   `json:"expect,omitempty"`
	Kind   string   `json:"kind,omitempty" jsonschema:"move (up to 2h)|build"`
	Due    string   `json:"due,omitempty"`
	Anchor string   `json:"anchor,omitempty" jsonschema:"msg:CHAT/ID, needed for owner"`
	Who    string   `json:"who,omitempty"`
	Chat   string   `json:"chat,omitempty"`
	Bleed  string   `json:"bleed,omitempty" jsonschema:"measured loss: 60/day"`
	Paid   bool     `json:"paid,omitempty"`
	Once   bool     `json:"once,omitempty"`
	Tags   []string `json:"tags,omitempty"`
}

// New records a task. What "done" means is fixed here, before the work starts.
func (a Agent) New(in NewInput) (Result, error) {
	event, err := a.task(in)
	if err != nil {
		return Result{}, err
	}
	return a.takeIn(event)
}

func (a Agent) takeIn(tasks ...ledger.Event) (Result, error) {
	written, err := a.Ledger.Create(a.Now(), tasks...)
	if err != nil {
		return Result{}, err
	}
	result := Result{ID: written[0].ID, Due: written[0].Due}
	var items []templates.Data
	for _, e := range written {
		result.IDs = append(result.IDs, e.ID)
		items = append(items, templates.Data{"ID": templates.Verbatim(e.ID), "Title": text.Short(e.Title, 80)})
		result.say("%s %s.", e.ID, howChecked(e.Src, e.Check, e.Verify, e.Expect))
		if !e.Due.IsZero() {
			result.say("Due %s%s.", clock(e.Due), map[bool]string{true: ", which has already passed"}[e.Due.Before(e.TS)])
		}
	}
	result.Receipt = a.Write().Fit("receipt", templates.Data{"Items": items}, templates.MessageWidth).Plain()
	result.say("%s", result.Receipt)
	return result, nil
}

func (a Agent) task(in NewInput) (ledger.Event, error) {
	e := ledger.Event{
		Ev: "new", Title: strings.TrimSpace(in.Title), Check: strings.TrimSpace(in.Check), Verify: strings.TrimSpace(in.Verify), Expect: strings.TrimSpace(in.Expect),
		Src: word(in.Src, ""), Kind: "move", Anchor: strings.TrimSpace(in.Anchor), Who: in.Who, ChatID: strings.TrimSpace(in.Chat),
		Bleed: strings.TrimSpace(in.Bleed), Paid: in.Paid, Once: in.Once, Tags: tags(in.Tags),
	}
	if ledger.IsBuild(in.Kind) {
		e.Kind = "build"
	}
	switch {
	case blank(e.Title):
		return e, ledger.Refuse(`a task needs a title: ulika new "Fix the pay button" --src self --check 'health gives pay=ok'`)
	case blank(e.Check):
		return e, ledger.Refuse(`no --check, no task: say what done means before the work starts, as in --check 'health gives pay=ok'`)
	case !isSource(e.Src):
		return e, ledger.Refuse("say whose task it is: --src owner, client, director, group or self")
	case e.Src == "owner" && !isAnchor(e.Anchor):
		return e, ledger.Refuse("the owner's task needs the owner's own words: add --anchor msg:<chat>/<id> or voice:<file>#<n>, or use --src self")
	case e.ChatID != "" && !isChat(e.ChatID):
		return e, ledger.Refuse("--chat takes the chat's number, such as 555 or -1001234; a name goes in --who")
	case e.Bleed != "" && !strings.ContainsFunc(e.Bleed, unicode.IsDigit):
		return e, ledger.Refuse("--bleed is a measured loss and needs a number, as in 60/day; measure it, or leave it out")
	}
	if err := checkVerify(e.Check, e.Verify, e.Expect); err != nil {
		return e, err
	}
	var err error
	e.Due, err = a.when("due", in.Due)
	return e, err
}

func isSource(src string) bool {
	return slices.Contains([]string{"owner", "client", "director", "group", "self"}, src)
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
	case p.Extra == "" && proof.Fingerprint(check, expect) == "" && !strings.EqualFold(expect, proof.ExitOnly):
		return ledger.Refuse(`nothing ties --verify to the check: put a "quoted text" or a name=value in --check, or add --expect TEXT (or --expect exit:0 if the exit code is the check)`)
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
	if fingerprint != "" {
		sought = "shows " + strconv.Quote(text.Short(fingerprint, 80))
	}
	const byHand = "--proof msg:<chat>/<id> of what you sent the client, or human: with their answer"
	switch {
	case verify == "" && src == "client":
		return "closes with " + byHand
	case verify == "":
		return "has no verify: it closes with a message on file, or your own check that " + sought
	case src == "client":
		sought += ", and with " + byHand
	}
	return "closes when `" + text.Short(verify, 80) + "` " + sought
}

// AmendInput changes a task's check, or a due.
type AmendInput struct {
	ID     string `json:"id"`
	Why    string `json:"why"`
	Check  string `json:"check,omitempty"`
	Verify string `json:"verify,omitempty"`
	Expect string `json:"expect,omitempty"`
	Due    string `json:"due,omitempty"`
}

// Amend is the only way to change what done means, and it leaves a mark.
func (a Agent) Amend(in AmendInput) (result Result, err error) {
	e := ledger.Event{Ev: "amend", Why: in.Why, Check: strings.TrimSpace(in.Check), Verify: strings.TrimSpace(in.Verify), Expect: strings.TrimSpace(in.Expect)}
	if e.Due, err = a.when("due", in.Due); err != nil {
		return result, err
	}
	checks := e.Check+e.Verify+e.Expect != ""
	switch {
	case blank(in.Why):
		return result, ledger.Refuse("a change stays in the record with its reason; add --why TEXT")
	case !checks && e.Due.IsZero():
		return result, ledger.Refuse("say what changes: --check, --verify, --expect or --due")
	}
	_, _, err = a.change(in.ID, func(_ *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(it, ledger.Task, ledger.Promise); err != nil {
			return nil, err
		}
		if it.Type == ledger.Promise && (checks || e.Due.Before(a.Now())) {
			return nil, ledger.Refuse("a promise has no check; only --due moves it, to a time ahead")
		}
		result = Result{ID: it.Label, Due: e.Due}
		if check, verify, expect := cmp.Or(e.Check, it.Check), cmp.Or(e.Verify, it.Verify), cmp.Or(e.Expect, it.Expect); checks {
			if err := checkVerify(check, verify, expect); err != nil {
				return nil, err
			}
			result.say(`%s %s. Its closure will say "check changed".`, it.Label, howChecked(it.Src, check, verify, expect))
		}
		if !e.Due.IsZero() {
			result.say("%s is due %s.%s", it.Label, clock(e.Due), map[ledger.Type]string{ledger.Promise: " Tell whoever waits; the evening card tells the owner."}[it.Type])
		}
		return []ledger.Event{it.Event(e)}, nil
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}
