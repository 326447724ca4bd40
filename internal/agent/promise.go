package agent

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"ulika/ledger"
	"ulika/ledger/proof"
)

// PromiseInput is a promise that is about to be sent.
type PromiseInput struct {
	To   string   `json:"to" jsonschema:"chat id"`
	What string   `json:"what"`
	Who  string   `json:"who,omitempty"`
	Due  string   `json:"due,omitempty"`
	Src  string   `json:"src,omitempty"`
	Tags []string `json:"tags,omitempty"`
}

// Promise records a promise. One to anyone but the owner is to a client.
func (a Agent) Promise(in PromiseInput) (Result, error) {
	e := ledger.Event{Ev: "promise", ChatID: strings.TrimSpace(in.To), Who: in.Who, What: in.What, Src: word(in.Src, "client"), Tags: tags(in.Tags)}
	chat, _ := strconv.ParseInt(e.ChatID, 10, 64) // refused below
	if blank(in.Src) && (chat == a.Owner || chat == a.ChatID) {
		e.Src = "owner"
	}
	var err error
	switch e.Due, err = a.when("due", in.Due); {
	case !isChat(e.ChatID):
		return Result{}, ledger.Refuse("--to takes the number of the chat where the promise is made, such as 555 or -1001234; a name goes in --who")
	case blank(in.What):
		return Result{}, ledger.Refuse("say what is promised: add --what TEXT")
	case !isSource(e.Src):
		return Result{}, ledger.Refuse("--src is owner, client, director, group or self")
	case err != nil:
		return Result{}, err
	case e.Due.IsZero() && e.Src == "client":
		e.Due = a.Now().Add(time.Hour)
	case !e.Due.IsZero() && e.Due.Before(a.Now().Truncate(time.Minute)):
		return Result{}, ledger.Refuse("--due %s has passed; give the time that you will tell them", clock(e.Due))
	}
	written, err := a.Ledger.Create(a.Now(), e)
	if err != nil {
		return Result{}, err
	}
	result := Result{ID: written[0].ID, Due: written[0].Due}
	if e.Due.IsZero() {
		result.say("%s has no due, so it burns until `ulika amend %s --due T --why TEXT` gives it one.", result.ID, result.ID)
	} else {
		result.say("%s is due %s.", result.ID, clock(e.Due))
	}
	result.say("When it is delivered: ulika keep %s --msg %s/<id>", result.ID, e.ChatID)
	return result, nil
}

// KeepInput ends a promise.
type KeepInput struct {
	ID    string `json:"id"`
	Msg   string `json:"msg,omitempty" jsonschema:"CHAT/ID"`
	Force bool   `json:"force,omitempty"`
	Why   string `json:"why,omitempty"`
}

// Keep ends a promise with the message that delivered it, or with Force on word.
func (a Agent) Keep(ctx context.Context, in KeepInput) (Result, error) {
	keep := ledger.Event{Ev: "keep", Msg: strings.TrimPrefix(strings.TrimSpace(in.Msg), "msg:"), Force: in.Force, Why: in.Why}
	if _, _, ok := proof.SplitMessage(keep.Msg); !ok && !in.Force || in.Force && blank(in.Why) {
		return Result{}, ledger.Refuse("a promise ends with the message that delivered it: add --msg <chat>/<id>. With none, --force --why TEXT keeps it on word, and the owner sees that")
	}
	promise, err := a.keepable(in.ID, keep.Msg)
	if err != nil {
		return Result{}, err
	}
	if !in.Force {
		verdict, err := a.Checker().Check(ctx, promise, []proof.Proof{{Form: proof.Message, Target: keep.Msg, Text: "msg:" + keep.Msg}}, a.Now())
		if err != nil {
			return Result{}, err
		} else if verdict.Outcome != proof.OK {
			return unproved(promise, verdict, fmt.Sprintf("run `ulika keep %s` again", promise.Label))
		}
		keep.Date, keep.ProofResult, keep.ProofFile = verdict.Date, verdict.Outcome, verdict.File
	}
	if _, _, err = a.change(promise.Label, func(_ *ledger.State, promise *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(promise, ledger.Promise); err != nil {
			return nil, err
		}
		return []ledger.Event{promise.Event(keep)}, nil
	}); err != nil {
		return Result{}, err
	}
	result := said(promise, "is kept%s.", map[bool]string{true: " on word, no machine check"}[in.Force])
	if broke := promise.BrokenAt(cmp.Or(keep.Date, a.Now())); !broke.IsZero() {
		result.say("It was due %s, so it stays in the record as broken.", clock(broke))
	}
	result.Outcome, result.ProofFile = keep.ProofResult, keep.ProofFile
	return result, nil
}

// keepable refuses the very message that made a promise, which is newer than it too.
func (a Agent) keepable(id, msg string) (*ledger.Item, error) {
	state, err := a.Ledger.Read(ledger.Scope{Since: ledger.Recent(a.Now()).Since, IDs: []string{id}})
	if err != nil {
		return nil, err
	}
	promise, err := state.Find(id)
	if err != nil {
		return nil, err
	}
	for _, suspect := range state.All(ledger.Suspect) {
		if suspect.Made.Msg == msg && !suspect.Open() && suspect.End.Text == promise.Label {
			return nil, ledger.Refuse("%s is the message that made %s; give the one that delivers it", msg, promise.Label)
		}
	}
	return promise, mustBeOpen(promise, ledger.Promise)
}

// BrokenPromises lists the open promises that are broken. With an id, it owns up to one
// that will not be kept in time.
func (a Agent) BrokenPromises(in DropInput) (Listing, error) {
	if in.ID != "" {
		if _, _, err := a.change(in.ID, func(_ *ledger.State, promise *ledger.Item) ([]ledger.Event, error) {
			if err := mustBeOpen(promise, ledger.Promise); err != nil {
				return nil, err
			} else if promise.Made.Auto {
				return nil, ledger.Refuse("%s is a scanner's guess, which never breaks; use `ulika drop`", promise.Label)
			} else if blank(in.Why) {
				return nil, ledger.Refuse("say why it is broken: add --why TEXT")
			}
			return []ledger.Event{promise.Event(ledger.Event{Ev: "broken", Why: in.Why})}, nil
		}); err != nil {
			return Listing{}, err
		}
	}
	state, err := a.Ledger.Read(ledger.Scope{})
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Items: []Row{}, none: "No open promise is broken."}
	for _, promise := range state.Open(ledger.Promise) {
		if !promise.BrokenAt(a.Now()).IsZero() {
			listing.Items = append(listing.Items, a.row(state, promise, ""))
		}
	}
	listing.Total = len(listing.Items)
	return listing, nil
}
