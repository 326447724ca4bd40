package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/internal/disk"
	"ulika/internal/outbox"
	"ulika/internal/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A kind is a kind of update.
type kind int

const (
	decision kind = iota // or an undo, or the owner's word on a task
	ownersWords
	fallen
	alert
	promiseDue
)

// warnBefore is how long before its due a running session hears of a promise.
const warnBefore = 15 * time.Minute

// An update is something that happened behind the agent's back.
type update struct {
	key  string
	kind kind
	at   time.Time
	line func(width int) string
}

// updates returns all that happened within ledger.Memory, oldest first.
func (a Agent) updates(state *ledger.State) []update {
	now := a.Now()
	var all []update
	for _, it := range state.All("") {
		for _, e := range it.History {
			if what, kind := happened(state, it, e); what != "" && now.Sub(e.TS) < ledger.Memory {
				all = append(all, update{e.Key(), kind, e.TS, func(width int) string { return it.Label + " " + text.Short(it.Title, width) + ": " + what }})
			}
		}
		if it.Type == ledger.Promise && it.Open() && !it.Made.Auto && !it.Due.IsZero() && !now.Before(it.Due.Add(-warnBefore)) {
			all = append(all, update{fmt.Sprint(it.Key(), it.Due.Unix(), it.BrokenAt(now).IsZero()), promiseDue, it.Due, a.row(state, it, "").promised})
		}
	}
	for _, e := range state.Loose("said") {
		all = append(all, update{e.Key(), ownersWords, e.TS, func(width int) string {
			words := text.Short(e.Text, 4*width)
			if words != text.OneLine(e.Text) {
				words += " (`ulika show " + e.Msg + "` has the rest)"
			}
			return "The owner wrote (msg:" + e.Msg + "): " + words
		}})
	}
	for _, live := range outbox.New(a.App).Live() {
		if live.End.IsZero() && live.Essence != "alert-promise" { // the promise itself is news
			all = append(all, update{disk.Name(fmt.Sprint(live.Key, live.Essence, live.Since.Unix())), alert, live.Since, func(width int) string {
				return "Alert " + text.Short(live.Key, 40) + ": " + text.Short(live.What, width) + " · fix: " + text.Short(live.Fix, 2*width)
			}})
		}
	}
	slices.SortStableFunc(all, func(x, y update) int { return x.at.Compare(y.at) })
	return all
}

func (r Row) promised(width int) string {
	r.Why = "a promise"
	return r.Line(width)
}

// happened words an event that the agent did not write itself, or returns "".
func happened(state *ledger.State, it *ledger.Item, e *ledger.Event) (string, kind) {
	var work []string
	for _, task := range state.Followups(it) {
		work = append(work, task.Label)
	}
	todo := ""
	if len(work) > 0 {
		todo = "; your task: " + strings.Join(work, ", ")
	}
	switch {
	case e.Ev == "checked" && e.Result == proof.Fail:
		return "its closure fell, so it was opened again; see " + e.ProofFile, fallen
	case e.Ev == "decide" && !it.Decision():
		return "the owner has done it", decision
	case e.Ev == "decide":
		by := map[string]string{ledger.ByOwner: "by the owner", ledger.ByDefault: "by default", ledger.ByRelay: "as relayed"}[e.By]
		if it.Command(e.Choice) != "" {
			todo = "; ulika runs its command"
		}
		return fmt.Sprintf("decided %s: %s, %s%s", cmp.Or(by, "by hand"), e.Choice, text.Short(it.Branch(e.Choice), 80), todo), decision
	case e.Ev == "undone" && it.Type == ledger.Task:
		return "the owner rejected its end, so it was opened again", decision
	case e.Ev == "undone":
		return "undone by the owner" + todo, decision
	case e.Ev == "drop" && e.By == ledger.ByOwner:
		return "cancelled by the owner", decision
	}
	return "", decision
}

// seen is the updates that an agent has been handed, and when.
type seen map[string]time.Time

// everyone is the reader that is handed whatever any session is. A new session
// starts from there.
const everyone = ""

func (a Agent) seenPath(session string) string { return a.Data("seen/" + disk.Name(session) + ".json") }

func (a Agent) seenBy(session string) seen {
	if !disk.Exists(a.seenPath(session)) {
		session = everyone
	}
	return disk.OrEmpty(disk.Load[seen](a.seenPath(session)))
}

// markSeen cannot fail: what it does not store is handed over again.
func (a Agent) markSeen(session string, keys []string) {
	now := a.Now()
	for _, reader := range slices.Compact([]string{session, everyone}) {
		known := a.seenBy(reader)
		for _, key := range keys {
			known[key] = now
		}
		maps.DeleteFunc(known, func(_ string, at time.Time) bool { return now.Sub(at) > 2*ledger.Memory })
		if len(keys) > 0 || !disk.Exists(a.seenPath(reader)) {
			_ = a.Disk.Save(a.seenPath(reader), known)
		}
	}
}

// News is what a running session has not been handed yet.
type News struct {
	Lines []string
	// Calm is until when nothing can be new, unless the ledger or the alerts change.
	Calm time.Time
}

// News hands a session, once each, what happened behind its back.
func (a Agent) News(session string) (News, error) {
	const most = 15
	now := a.Now()
	state, err := a.Ledger.Read(ledger.Recent(now))
	if err != nil {
		return News{}, err
	}
	unlock, err := a.Disk.Lock(context.TODO(), a.Data("seen"), time.Second) // tools run side by side
	if err != nil {
		return News{}, err
	}
	defer unlock()
	news := News{Calm: now.Add(24 * time.Hour)}
	known := a.seenBy(session)
	var keys []string
	for _, u := range a.updates(state) {
		if _, old := known[u.key]; !old && len(keys) == most {
			news.Calm = now
		} else if !old {
			news.Lines, keys = append(news.Lines, u.line(100)), append(keys, u.key)
		}
	}
	for _, promise := range state.Open(ledger.Promise) {
		for _, at := range []time.Time{promise.Due.Add(-warnBefore), promise.Due} {
			if at.After(now) && at.Before(news.Calm) {
				news.Calm = at
			}
		}
	}
	a.markSeen(session, keys)
	return news, nil
}
