package work

import (
	"cmp"
	"context"
	"strings"
	"time"

	"ulika/internal/chat/chatlog"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Promises has the verbs that make, keep and look for promises.
type Promises struct {
	store.Store
	Here
	Checker    proof.Checker
	Chatlog    chatlog.Log
	OwnerChats []int64
}

// PromiseInput is a promise that is about to be sent.
type PromiseInput struct {
	To   string   `json:"to" jsonschema:"chat id, email or name" help:"{whom} it is made to: the number of a chat, an email address or a name"`
	What string   `json:"what" jsonschema:"is promised" help:"what is promised"`
	Who  string   `json:"who,omitempty" jsonschema:"who waits" help:"who waits"`
	Due  string   `json:"due,omitempty" jsonschema:"fri 18:00" help:"a {time} (default for a client: in one hour)"`
	Src  string   `json:"src,omitempty" jsonschema:"owner|client" help:"whose it is (default: client, unless the chat is the owner's)"`
	Tags []string `json:"tags,omitempty" jsonschema:"labels" flag:"tag" help:"a {tag}; may be repeated"`
}

// Promise records a promise. One to anyone but the owner is to a client.
func (p Promises) Promise(ctx context.Context, in PromiseInput) (Result, error) {
	e, err := newPromise(in, p.OwnerChats, p.Now())
	if err != nil {
		return Result{}, err
	}
	written, err := p.createIn(ctx, p.Store, e)
	if err != nil {
		return Result{}, err
	}
	result := Result{ID: written[0].ID, Due: written[0].Due}
	if e.Due.IsZero() {
		amend := advice.Run("amend", advice.ID(result.ID), advice.Flag("due", "T"), whyFlag())
		result.say("%s has no due, so it burns until %s gives it one.", result.ID, amend)
	} else {
		result.say("%s is due %s.", result.ID, clock(e.Due))
	}
	result.say("When it is delivered: %s", howToKeep(result.ID, e.ChatID))
	return result, nil
}

// newPromise returns the event that makes a promise, or a refusal.
func newPromise(in PromiseInput, ownerChats []int64, now time.Time) (ledger.Event, error) {
	e := ledger.NewPromise(strings.TrimSpace(in.To), in.What)
	e.Who = in.Who
	if !isChat(e.ChatID) {
		e.Who, e.ChatID = cmp.Or(in.Who, e.ChatID), ""
	}
	e.Src = ledger.PromiseSrc(keyword(in.Src, ""), e.ChatID, ownerChats...)
	e.Tags = text.Tags(in.Tags)
	var lacks needs
	lacks.add(blank(in.To), advice.Flag("to", "WHOM"), "a chat's number, an email address or a name")
	lacks.add(blank(in.What), advice.Flag("what", "TEXT"), "what is promised")
	switch {
	case len(lacks) > 0:
		return e, lacks.refuse("a promise")
	case !isSource(e.Src):
		return e, ledger.Refuse("%s is owner, client, director, group or self", advice.Flag("src"))
	}
	due, err := parseTime("due", in.Due, now)
	switch {
	case err != nil:
		return e, err
	case due.IsZero() && e.Src == ledger.SrcClient:
		due = now.Add(time.Hour)
	case !due.IsZero() && due.Before(now.Truncate(time.Minute)):
		return e, ledger.Refuse("%s %s has passed; give the time that you will tell them", advice.Flag("due"), clock(due))
	}
	e.Due = due
	return e, nil
}

// howToKeep returns the call that ends a promise made in a chat.
func howToKeep(id, chat string) advice.Call {
	if chat == "" {
		return advice.Run("keep", advice.ID(id), whyFlag())
	}
	return advice.Run("keep", advice.ID(id), advice.Flag("msg", chat+"/ID"))
}

// KeepInput ends a promise.
type KeepInput struct {
	ID    string `json:"id" jsonschema:"P-1" arg:"first"`
	Msg   string `json:"msg,omitempty" jsonschema:"CHAT/ID" help:"the message, which must be on file as sent"`
	Force bool   `json:"force,omitempty" jsonschema:"on word" help:"keep it on word, even with a message"`
	Why   string `json:"why,omitempty" jsonschema:"how, if no msg" help:"how it was kept, if no message is on file; it then ends on word"`
}

// Keep ends a promise with the message that delivered it, or with only a reason on word.
func (p Promises) Keep(ctx context.Context, in KeepInput) (Result, error) {
	in.Force = in.Force || blank(in.Msg) && !blank(in.Why)
	keep := ledger.NewKeep(messageRef(in.Msg))
	keep.Force, keep.Why = in.Force, in.Why
	_, _, namesMessage := proof.SplitMessage(keep.Msg)
	if in.Force && blank(in.Why) || !in.Force && !namesMessage {
		return Result{}, ledger.Refuse("a promise ends with the message that delivered it: add %s. "+
			"With none, %s keeps it on word, and the owner sees that",
			advice.Flag("msg", "CHAT/ID"), whyFlag())
	}
	promise, err := p.keepable(ctx, in.ID, keep.Msg)
	if err != nil {
		return Result{}, err
	}
	if !in.Force {
		message := proof.Proof{Form: proof.Message, Target: keep.Msg, Text: "msg:" + keep.Msg}
		verdict, err := p.Checker.Check(ctx, promise, []proof.Proof{message}, p.Now())
		if err != nil {
			return Result{}, err
		}
		if verdict.Outcome != proof.OK {
			retry := advice.Run("keep", advice.ID(promise.Label), advice.Flag("msg", keep.Msg))
			recordRefusal(ctx, p.Store, promise, verdict, p.Caller.Agent)
			return unproved(promise, verdict, verdict.File, retry)
		}
		keep.Date = verdict.Date
		keep.ProofResult = verdict.Outcome
		keep.ProofFile = verdict.File
	}
	_, _, err = p.Change(ctx, promise.Label, func(_ *ledger.State, promise *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(promise, ledger.Promise); err != nil {
			return nil, err
		}
		return []ledger.Event{promise.Event(keep)}, nil
	})
	if err != nil {
		return Result{}, err
	}
	result := resultFor(promise, "is kept.")
	if in.Force {
		result = resultFor(promise, "is kept on word, no machine check.")
	}
	if broke := promise.BrokenAt(cmp.Or(keep.Date, p.Now())); !broke.IsZero() {
		result.say("It was due %s, so it stays in the record as broken.", clock(broke))
	}
	result.Outcome, result.ProofFile = keep.ProofResult, keep.ProofFile
	return result, nil
}

// keepable returns the open promise that a message may end. It refuses the message that made the promise,
// which would pass as proof since it too was sent after the promise was recorded.
func (p Promises) keepable(ctx context.Context, id, msg string) (*ledger.Item, error) {
	state, err := p.Read(ctx, ledger.Scope{Since: ledger.Recent(p.Now()).Since, IDs: []string{id}})
	if err != nil {
		return nil, err
	}
	promise, err := state.Find(id)
	if err != nil {
		return nil, err
	}
	for _, suspect := range state.All(ledger.Suspect) {
		if suspect.Origin().Msg == msg && !suspect.Open() && suspect.End.Text == promise.Label {
			return nil, ledger.Refuse("%s is the message that made %s; give the one that delivers it", msg, promise.Label)
		}
	}
	return promise, mustBeOpen(promise, ledger.Promise)
}

// BrokenInput names a promise that will not be kept in time, or none.
type BrokenInput struct {
	ID  string `arg:"rest"`
	Why string `json:"why" jsonschema:"how, if no msg" help:"why it will not be kept in time"`
}

// BrokenPromises lists the open promises that are broken. With an id, it owns up to one
// that will not be kept in time.
func (p Promises) BrokenPromises(ctx context.Context, in BrokenInput) (Listing, error) {
	if in.ID != "" {
		if err := p.markBroken(ctx, in); err != nil {
			return Listing{}, err
		}
	}
	state, err := p.Read(ctx, ledger.Scope{})
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Items: []Row{}, none: "No open promise is broken."}
	for _, promise := range state.Open(ledger.Promise) {
		if !promise.BrokenAt(p.Now()).IsZero() {
			listing.Items = append(listing.Items, row(p.Store, state, promise, ""))
		}
	}
	listing.Total = len(listing.Items)
	return listing, nil
}

func (p Promises) markBroken(ctx context.Context, in BrokenInput) error {
	_, _, err := p.Change(ctx, in.ID, func(_ *ledger.State, promise *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(promise, ledger.Promise); err != nil {
			return nil, err
		}
		if promise.Origin().Auto {
			return nil, ledger.Refuse("%s is a scanner's guess, which never breaks; use %s",
				promise.Label, advice.Run("drop", advice.ID(promise.Label), whyFlag()))
		}
		if blank(in.Why) {
			return nil, ledger.Refuse("say why it is broken: add %s", whyFlag())
		}
		return []ledger.Event{promise.Event(ledger.NewBroken(in.Why))}, nil
	})
	return err
}
