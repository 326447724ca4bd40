package tick

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/wake"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/replies"
	"ulika/ledger"
)

// order keeps the owner's "wake" for the step that starts agents. With a word after it that is no project, it is a request.
func (r Replies) order(ctx context.Context, q request, heard Hearing) (followUp, error) {
	order := wake.Order{Key: q.Key(), Number: q.ID, Date: q.Date, Task: q.command.ID, Project: r.placeCalled(q.command.Project)}
	if r.asksWhichPlace(q.to) {
		order.Answers = q.to.At
	}
	tasks := slices.DeleteFunc(slices.Clone(q.replied), isAsk)
	quoted := replies.NamedIn(q.quoted, r.places())
	switch {
	case order.Project != "" || order.Task != "":
	case q.command.Project != "" && !strings.EqualFold(q.command.Project, "up"):
		q.command = replies.Command{}
		return r.record(ctx, q, heard)
	case len(tasks) == 1 && strings.HasPrefix(tasks[0], "M-"):
		order.Task = tasks[0]
	case len(quoted) == 1:
		order.Project = quoted[0]
	}
	return nil, r.Cards.Runs.AddOrder(order)
}

// placeAnswered returns the project or folder whose name is all of a message, if ulika has just asked which, or "".
func (r Replies) placeAnswered(q request) string {
	const justAsked = time.Hour
	if q.command.Verb != replies.Words || q.Edited || q.Forward || q.Attached != "" {
		return ""
	}
	place := r.placeCalled(replies.Name(q.Text))
	if place == "" {
		return ""
	}
	question := q.to
	if last := r.lastBefore(q); q.Reply == nil && q.Date.Sub(last.At) < justAsked {
		question = last
	}
	if !r.asksWhichPlace(question) {
		return ""
	}
	return place
}

// asksWhichPlace reports whether a message lets the owner choose where an agent starts. A card that quotes an agent asks more than that.
func (r Replies) asksWhichPlace(sent chatlog.Delivery) bool {
	return sent.Agent == nil && len(r.offered(sent, replies.Wake)) > 1
}

// places returns the names of the projects and the plain folders.
func (r Replies) places() []string {
	return slices.AppendSeq(r.Cards.Projects.Names(), maps.Keys(r.Cards.Projects.Folders()))
}

// placeCalled returns the one of places that has a name in any case, or "".
func (r Replies) placeCalled(name string) string {
	for _, place := range r.places() {
		if strings.EqualFold(place, name) {
			return place
		}
	}
	return ""
}

// outlooks returns what auto will do about the work that a reply makes.
// That asks git, so it is done before the ledger is locked.
func (r Replies) outlooks(ctx context.Context, reply replies.Reply, scope ledger.Scope) (map[string]wake.Outlook, error) {
	state, err := r.Store.Read(ctx, scope)
	if err != nil {
		return nil, err
	}
	reply.State = state
	scene := r.Waker.Look(state, reply.Now)
	outlooks := map[string]wake.Outlook{}
	for _, place := range reply.Places() {
		outlooks[place] = scene.Outlook(ctx, place)
	}
	return outlooks, nil
}
