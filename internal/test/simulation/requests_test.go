package simulation

import (
	"context"
	"slices"
	"strings"
	"time"

	"ulika/internal/work"
	"ulika/ledger"
)

// dealWithRequest has an agent answer the newest message in the inbox, or make a task of it.
func (w *world) dealWithRequest() {
	state, err := w.inForce(0).Read(ledger.Recent(w.machine()))
	if w.check("reading", err); err != nil || len(state.Inbox()) == 0 {
		return
	}
	request := state.Inbox()[len(state.Inbox())-1]
	name, asTask := nameIn(request.Said.Text), w.chance(0.5)
	if name == "" || w.now.Sub(request.Said.Date) > ledger.Memory/2 {
		return
	}
	_, ok := w.act(0, func(a work.Agent) (work.Result, error) {
		if asTask {
			return a.New(context.Background(), work.NewInput{Title: name, Src: "owner", Anchor: "msg:" + request.Msg, Check: "state=green", Verify: "check " + name})
		}
		return a.Reply(context.Background(), work.ReplyInput{Msg: request.Msg, Text: "about " + name})
	})
	if ok {
		w.Dealt, w.dealt[name] = w.Dealt+1, map[bool]string{true: "Took:", false: "🤖"}[asTask]
	}
}

// judgeRequests wants a receipt or a reply for each request that was dealt with. Any other must
// have had a card line, if it is recent enough for the cards of the last days to be able to show it.
func (w *world) judgeRequests() {
	shown := func(name string, marks ...string) bool {
		return slices.ContainsFunc(w.phone, func(m *received) bool {
			return slices.ContainsFunc(marks, func(mark string) bool {
				_, rest, _ := strings.Cut(m.text, mark)
				return strings.Contains(rest, name)
			})
		})
	}
	for _, request := range w.everything().Requests() {
		name := nameIn(request.Said.Text)
		if mark := w.dealt[name]; mark != "" && !shown(name, mark) {
			w.fail(ignored, "%s was dealt with, but no %s came", name, mark)
		} else if name != "" && w.now.Sub(request.Said.Date) < ledger.Memory-5*24*time.Hour && !shown(name, "📨", "🤖", "Took:") {
			w.fail(ignored, "%s", name)
		}
	}
}
