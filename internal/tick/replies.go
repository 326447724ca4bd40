package tick

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ulika/cards"
	"ulika/internal/agents/wake"
	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/replies"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/tick/jobs"
	"ulika/internal/wording"
	"ulika/internal/work/kept"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/templates"
)

// Replies reads what the owner wrote and acts on it, in order.
type Replies struct {
	Alerts
	Store     store.Store
	Workspace *config.Workspace
	Receiver  chatlog.Receiver
	Files     Attachments
	Kept      kept.Files
	Menu      chat.Menu // nil if the chat has none
	Memory    *jobs.Memory
	Cards     Cards
	Waker     wake.Waker
	Land      func(ctx context.Context, prove bool) error // notes which closures have been merged
	Decisions func(context.Context) error                 // brings DECISIONS.md up to date
}

// unapplied returns the owner's messages that the tick has not acted on.
func (r Replies) unapplied() (requests []request, err error) {
	err = r.Receiver.Peek(cursor, func(message chat.Message) {
		requests = append(requests, r.understood([]chat.Message{message})...)
	})
	return requests, err
}

func (r Replies) apply(heard *Hearing) plan {
	return func(context.Context, moment) (actions []action, _ error) {
		requests, err := r.unapplied()
		for _, q := range requests {
			actions = append(actions, act(nil, "act on the owner's message %s", q.Ref()))
		}
		return append(actions, action{do: func(ctx context.Context) error { return r.applyAll(ctx, heard) }}), err
	}
}

func (r Replies) applyAll(ctx context.Context, heard *Hearing) error {
	var errs []error
	r.Files.until = time.Now().Add(downloadTime)
	var wholes chatlog.Wholes
	failed := r.Receiver.Read(ctx, cursor, func(message chat.Message) (bool, error) {
		if wholes == nil {
			wholes = r.Receiver.Wholes(message.Date)
		}
		message, isLastPart := wholes.Of(message)
		q, forUlika := r.understand(message)
		if !forUlika || !isLastPart {
			return false, nil
		}
		then, err := r.actOrPassOn(ctx, q, *heard)
		if err != nil {
			return false, fmt.Errorf("message %s: %w", message.Ref(), err)
		} else if then != nil {
			errs = append(errs, then(ctx))
		}
		return true, nil
	})
	if heard.Unread = errors.Join(heard.Unpolled, failed); heard.Unread == nil {
		errs = append(errs, r.heardAgain(ctx))
	} else if failed != nil {
		requests, err := r.unapplied()
		errs = append(errs, failed, err, r.unheard(ctx, requests))
	}
	return errors.Join(append(errs, r.Box.FlushQueue(ctx, ""))...)
}

// A followUp is what is left to do once a message has had its effect. Its failure does not repeat that effect.
type followUp func(context.Context) error

// actOrPassOn acts on a message. One that fails for a reason of its own is kept as words, so that
// it holds up none behind it. While the ledger takes nothing, all of them wait, in their order.
func (r Replies) actOrPassOn(ctx context.Context, q request, heard Hearing) (then followUp, err error) {
	failed := guarded(ctx, func(ctx context.Context) (err error) {
		then, err = r.act(ctx, q, heard)
		return err
	})
	if failed == nil || ctx.Err() != nil || errors.Is(failed, ledger.ErrUnwritten) || errors.Is(failed, disk.ErrBusy) {
		return then, failed
	}
	q.command = replies.Command{}
	if _, err := r.record(ctx, q, heard); err != nil {
		return nil, failed
	}
	// Its clocks stay stopped until a card shows the questions again.
	r.answer(q, wording.NotActedOn.Line(r.Write(), wording.RecordedData{At: q.Date}), nil)
	return func(context.Context) error { return fmt.Errorf("message %s is kept as words: %w", q.Ref(), failed) }, nil
}

// act carries out one message and queues its answer. An error means that it has
// had no effect, and must be tried again.
func (r Replies) act(ctx context.Context, q request, heard Hearing) (followUp, error) {
	if place := r.placeAnswered(q); place != "" { // it is as good as that button
		q.command = replies.Command{Verb: replies.Wake, Project: place}
	}
	switch q.command.Verb {
	case replies.Help:
		r.answer(q, wording.Help.Block(r.Write()), nil)
		return nil, nil
	case replies.Status, replies.List, replies.Week:
		return r.overview(ctx, q, heard)
	case replies.Menu:
		return nil, r.menu(q)
	case replies.Wake:
		return r.order(ctx, q, heard)
	case replies.Allow, replies.Deny:
		return nil, r.permit(ctx, q)
	case replies.More:
		return r.more(ctx, q)
	default:
		return r.record(ctx, q, heard)
	}
}

// answer queues the answer to a message. A second one takes the place of the first.
func (r Replies) answer(q request, text templates.Text, buttons [][]string) {
	r.Box.Answer(q.answer(text, buttons), q.Message)
}

// answerNow returns the follow-up that sends an answer that has receipts, and so cannot
// wait in the queue. The answer that was queued stands in for it if that fails.
func (r Replies) answerNow(q request, send followUp) followUp {
	return func(ctx context.Context) error {
		key := q.answer("", nil).Key
		if !r.Box.MayAnswer(q.Message) {
			return nil
		} else if err := r.Box.FlushQueue(ctx, key); err != nil {
			return err
		} else if err := send(ctx); err != nil {
			return err
		}
		return r.Box.Unqueue(key)
	}
}

func (r Replies) more(ctx context.Context, q request) (followUp, error) {
	last := r.Memory.LastCard
	in, err := r.Cards.Gather(ctx)
	if err != nil {
		return nil, err
	}
	in.Project = last.Project
	in.Counted = last.Counted
	r.Cards.Measure(ctx, &in, last.Kind)
	card := cards.More(last.Kind, in, last.Shown)
	if len(card.Lines) == 0 || !last.Hidden {
		r.answer(q, wording.NothingMore.Line(r.Write()), nil)
		return nil, nil
	}
	r.answer(q, wording.MoreFailed.Line(r.Write()), nil)
	send := func(ctx context.Context) error {
		return r.Cards.send(ctx, q.answer("", nil), card, last.Shown, r.Memory.Save)
	}
	return r.answerNow(q, send), nil
}

// reply gathers all that a message is acted on with, but for the state, which must be read under the ledger's lock.
func (r Replies) reply(ctx context.Context, q request, heard Hearing, scope ledger.Scope, now time.Time) (replies.Reply, error) {
	summary, err := r.Store.Read(ctx, ledger.Summary())
	if err != nil {
		return replies.Reply{}, err
	}
	reply := replies.Reply{
		Command: q.command, Msg: q.Key(), Date: q.Date, Text: q.Text, Replied: q.replied, Mentioned: q.mentioned,
		Quoted: q.quoted, ToAgent: q.agent, AgentAsked: r.agentAsked(q), Kept: r.Kept,
		Continues: len(q.Parts) > 0, Attached: r.Files.describeAll(ctx, q.Message), Reaction: q.Attached == chat.Reaction,
		GroupBot:    r.groupBot(),
		Unconfirmed: r.Receiver.Unsure(q.Date), ReadSince: heard.wholeSince(now),
		Now: now, Write: r.Write(), Quiet: r.Workspace.Quiet, Proofs: r.Store.Proofs,
		Projects: r.Cards.Projects.Names(), Folders: r.Cards.Projects.Folders(), Sessions: r.Cards.Sessions.List(),
		Workplaces: []string{""}, StartsPerDay: r.Workspace.Agents.StartsPerDay, Permits: r.permits(ctx, summary, now),
	}
	if q.Reply != nil {
		reply.Follows = chat.Ref(q.Chat, q.Reply.ID)
	}
	if r.Workspace.Home {
		reply.Workplaces = r.Cards.Projects.Workplaces(ctx)
	}
	if !summary.AutoUntil(now).IsZero() {
		reply.Outlooks, err = r.outlooks(ctx, reply, scope)
	}
	return reply, err
}

// record writes what a message does to the ledger.
func (r Replies) record(ctx context.Context, q request, heard Hearing) (followUp, error) {
	now := r.Store.Now()
	scope := ledger.Recent(now)
	scope.IDs = slices.Concat(q.replied, ledger.FindIDs(q.Text), []string{q.command.ID})
	reply, err := r.reply(ctx, q, heard, scope, now)
	if err != nil {
		return nil, err
	}
	var out replies.Outcome
	written, err := r.Store.Update(ctx, scope, func(state *ledger.State) ([]ledger.Event, error) {
		reply.State = state
		out = reply.Act()
		for _, e := range out.Events {
			if isAsk(e.ID) && e.Item != "" && !e.Is(ledger.EvPaused) {
				if _, err := r.Receiver.Claim(spokenClaim(e.Item)); err != nil {
					return nil, err
				}
			}
		}
		return out.Events, nil
	})
	if len(written) == 0 && err != nil {
		return nil, err
	} else if q.Garbled {
		return nil, r.unheard(ctx, []request{q}) // the paused questions are shown again
	} else if out.Unsure {
		r.Memory.Unsure = r.Workspace.Quiet.AfterAwake(now, time.Hour)
		if err := r.Memory.Save(); err != nil {
			return nil, err
		}
	}
	if out.Answer != "" {
		r.answer(q, out.Answer, out.Buttons)
	}
	for i, ref := range out.Files {
		file := fileMessage(r.Write(), r.Kept, ref, out.About)
		file.Key, file.Chat = fmt.Sprint("answer:", q.Key(), "/file-", i), q.chat
		r.Box.Answer(file, q.Message)
	}
	if slices.ContainsFunc(written, func(e ledger.Event) bool { return e.Is(ledger.EvDecide, ledger.EvUndone) }) {
		return r.Decisions, nil
	} else if len(out.Restarts) == 0 {
		return nil, nil
	}
	restart := func(state *ledger.State, receipt chat.Receipt) (events []ledger.Event) {
		for _, clock := range out.Restarts {
			events = append(events, state.Deliver(clock.Ask, receipt.Ref, receipt.Date, clock.Deadline)...)
		}
		return events
	}
	send := func(ctx context.Context) error {
		return r.Cards.deliver(ctx, q.answer(out.RestartAnswer, out.Buttons), nil, restart)
	}
	return r.answerNow(q, send), nil
}

// spokenClaim is the claim that the owner has spoken on an ask. It outlives a git
// command that takes the ledger's lines away, so no default can follow.
func spokenClaim(askKey string) string { return "answered-" + askKey }
