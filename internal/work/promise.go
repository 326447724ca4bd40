package work

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"ulika/internal/chat/chatlog"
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
	To   string   `json:"to" jsonschema:"chat id" help:"the {chat} where it is made"`
	What string   `json:"what" help:"what is promised"`
	Who  string   `json:"who,omitempty" help:"who waits"`
	Due  string   `json:"due,omitempty" help:"a {time} (default for a client: in one hour)"`
	Src  string   `json:"src,omitempty" help:"whose it is (default: client, unless the chat is the owner's)"`
	Tags []string `json:"tags,omitempty" flag:"tag" help:"a {tag}; may be repeated"`
}

// Promise records a promise. One to anyone but the owner is to a client.
func (p Promises) Promise(ctx context.Context, in PromiseInput) (Result, error) {
	e := ledger.NewPromise(strings.TrimSpace(in.To), in.What)
	e.Who, e.Src, e.Tags = in.Who, ledger.PromiseSrc(keyword(in.Src, ""), e.ChatID, p.OwnerChats...), text.Tags(in.Tags)
	var err error
	switch e.Due, err = parseTime("due", in.Due, p.Now()); {
	case !isChat(e.ChatID):
		return Result{}, ledger.Refuse("--to takes the number of the chat where the promise is made, such as 555 or -1001234; a name goes in --who")
	case blank(in.What):
		return Result{}, ledger.Refuse("say what is promised: add --what TEXT")
	case !isSource(e.Src):
		return Result{}, ledger.Refuse("--src is owner, client, director, group or self")
	case err != nil:
		return Result{}, err
	case e.Due.IsZero() && e.Src == ledger.SrcClient:
		e.Due = p.Now().Add(time.Hour)
	case !e.Due.IsZero() && e.Due.Before(p.Now().Truncate(time.Minute)):
		return Result{}, ledger.Refuse("--due %s has passed; give the time that you will tell them", clock(e.Due))
	}
	written, err := p.createIn(ctx, p.Store, e)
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
	ID    string `json:"id" arg:"first"`
	Msg   string `json:"msg,omitempty" jsonschema:"CHAT/ID" help:"the message, which must be on file as sent"`
	Force bool   `json:"force,omitempty" help:"keep it on word, which the evening card says"`
	Why   string `json:"why,omitempty" help:"why there is no message"`
}

// Keep ends a promise with the message that delivered it, or with Force on word.
func (p Promises) Keep(ctx context.Context, in KeepInput) (Result, error) {
	keep := ledger.NewKeep(messageRef(in.Msg))
	keep.Force, keep.Why = in.Force, in.Why
	if _, _, ok := proof.SplitMessage(keep.Msg); !ok && !in.Force || in.Force && blank(in.Why) {
		return Result{}, ledger.Refuse("a promise ends with the message that delivered it: add --msg <chat>/<id>. " +
			"With none, --force --why TEXT keeps it on word, and the owner sees that")
	}
	promise, err := p.keepable(ctx, in.ID, keep.Msg)
	if err != nil {
		return Result{}, err
	}
	if !in.Force {
		verdict, err := p.Checker.Check(ctx, promise, []proof.Proof{{Form: proof.Message, Target: keep.Msg, Text: "msg:" + keep.Msg}}, p.Now())
		if err != nil {
			return Result{}, err
		} else if verdict.Outcome != proof.OK {
			return unproved(promise, verdict, verdict.File, fmt.Sprintf("run `ulika keep %s` again", promise.Label))
		}
		keep.Date, keep.ProofResult, keep.ProofFile = verdict.Date, verdict.Outcome, verdict.File
	}
	if _, _, err = p.Change(ctx, promise.Label, func(_ *ledger.State, promise *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(promise, ledger.Promise); err != nil {
			return nil, err
		}
		return []ledger.Event{promise.Event(keep)}, nil
	}); err != nil {
		return Result{}, err
	}
	result := resultFor(promise, "is kept%s.", text.If(in.Force, " on word, no machine check"))
	if broke := promise.BrokenAt(cmp.Or(keep.Date, p.Now())); !broke.IsZero() {
		result.say("It was due %s, so it stays in the record as broken.", clock(broke))
	}
	result.Outcome, result.ProofFile = keep.ProofResult, keep.ProofFile
	return result, nil
}

// keepable refuses the very message that made a promise, which is newer than it too.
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
	Why string `json:"why" help:"why it will not be kept in time"`
}

// BrokenPromises lists the open promises that are broken. With an id, it owns up to one
// that will not be kept in time.
func (p Promises) BrokenPromises(ctx context.Context, in BrokenInput) (Listing, error) {
	if in.ID != "" {
		if _, _, err := p.Change(ctx, in.ID, func(_ *ledger.State, promise *ledger.Item) ([]ledger.Event, error) {
			if err := mustBeOpen(promise, ledger.Promise); err != nil {
				return nil, err
			} else if promise.Origin().Auto {
				return nil, ledger.Refuse("%s is a scanner's guess, which never breaks; use `ulika drop`", promise.Label)
			} else if blank(in.Why) {
				return nil, ledger.Refuse("say why it is broken: add --why TEXT")
			}
			return []ledger.Event{promise.Event(ledger.NewBroken(in.Why))}, nil
		}); err != nil {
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

func messageRef(typed string) string { return strings.TrimPrefix(strings.TrimSpace(typed), "msg:") }
