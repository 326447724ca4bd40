package work

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A kind is a kind of update.
type kind int

const (
	decision    kind = iota // or an undo, or the owner's word on a task
	ownersWords             // that are handed over once: a reaction, or what an earlier release stored
	inInbox
	fallen
	alert
	promiseDue
)

// warnBefore is how long before its due a running session hears of a promise.
const warnBefore = 15 * time.Minute

// An update is something that happened without the agent's doing.
type update struct {
	key  string
	kind kind
	at   time.Time
	line func(width int) string
}

// updates returns all that happened within ledger.Memory, oldest first.
func (s Session) updates(state *ledger.State) []update {
	now := s.Now()
	var all []update
	for _, it := range state.All("") {
		for _, e := range it.History {
			if what, kind := s.happened(state, it, e); what != "" && now.Sub(e.TS) < ledger.Memory {
				all = append(all, update{e.Key(), kind, e.TS, func(width int) string {
					return it.Label + " " + text.Short(it.Title, width) + ": " + what
				}})
			}
		}
		if it.Type == ledger.Promise && it.Open() && !it.Origin().Auto && !it.Due.IsZero() && !now.Before(it.Due.Add(-warnBefore)) {
			promise := row(s.Store, state, it, "")
			promise.Why = "a promise"
			all = append(all, update{fmt.Sprint(it.Key(), it.Due.Unix(), it.BrokenAt(now).IsZero()), promiseDue, it.Due, promise.Line})
		}
	}
	for _, request := range state.Requests() {
		line := func(width int) string {
			return "The owner wrote (msg:" + request.Msg + "): " + excerpt(request.Msg, s.OwnersWords(request.Said), 4*width)
		}
		if request.Open() {
			all = append(all, update{request.Said.Key(), inInbox, request.Said.TS, line})
		} else if !request.Tracked() && len(request.Tasks)+len(request.Replies) == 0 {
			all = append(all, update{request.Said.Key(), ownersWords, request.Said.TS, line})
		}
	}
	if said, until := state.Absence(); now.Before(until) {
		all = append(all, update{fmt.Sprint("away", until.Unix()), alert, said, func(int) string { return awayNote(until) }})
	}
	for _, e := range state.Standalone(ledger.EvBack) {
		all = append(all, update{e.Key(), decision, e.TS, func(int) string { return "The owner is back." }})
	}
	for _, e := range state.Standalone(ledger.EvGo) {
		if now.Sub(e.TS) < time.Hour && (e.Project == "" || e.Project == s.Caller.Project) && !state.Stopped(s.Caller.Project) {
			all = append(all, update{e.Key(), decision, e.TS, func(int) string { return "The owner has lifted the stop." }})
		}
	}
	for _, live := range s.Alerts() {
		// A promise is itself news, and another agent's wait is for the owner alone.
		if live.Essence != string(wording.AlertPromise) && live.Essence != string(wording.AlertWaits) {
			all = append(all, update{disk.Name(fmt.Sprint(live.Key, live.Essence, live.Since.Unix())), alert, live.Since, func(width int) string {
				return "Alert " + text.Short(live.Key, 40) + ": " + text.Short(live.What, width) + " · fix: " + text.Short(live.Fix, 2*width)
			}})
		}
	}
	slices.SortStableFunc(all, func(x, y update) int { return x.at.Compare(y.at) })
	return all
}

func awayNote(until time.Time) string {
	return "The owner is away until " + clock(until) + ": no question is shown or takes its default before then."
}

// happened describes an event that the agent did not write itself, or returns "". Such an event must change the ledger's Signals.
func (s Session) happened(state *ledger.State, it *ledger.Item, e *ledger.Event) (string, kind) {
	var work []string
	for _, task := range state.Followups(it) {
		work = append(work, task.Label)
	}
	todo := ""
	if len(work) > 0 {
		todo = "; your task: " + strings.Join(work, ", ")
	}
	switch {
	case e.Is(ledger.EvChecked) && e.Result == proof.Fail:
		return "its closure fell, so it was opened again; see " + e.ProofFile, fallen
	case e.Is(ledger.EvTake) && e.Over != "":
		return "taken over from " + e.Over + " by " + cmp.Or(e.Agent, "another agent"), decision
	case e.Is(ledger.EvDecide) && !e.Own():
		return fmt.Sprintf("decided by another program: %s, %s%s", text.Short(e.Choice, 20), text.Short(it.Branch(e.Choice), 80), todo), decision
	case e.Is(ledger.EvDecide) && !it.Decision():
		return "the owner has done it", decision
	case e.Is(ledger.EvDecide):
		by := map[string]string{ledger.ByOwner: "by the owner", ledger.ByDefault: "by default", ledger.ByRelay: "as relayed"}[e.By]
		if it.Command(e.Choice) != "" {
			todo = "; ulika runs its command"
		}
		return fmt.Sprintf("decided %s: %s, %s%s", cmp.Or(by, "by hand"), e.Choice, text.Short(it.Branch(e.Choice), 80), todo), decision
	case e.Is(ledger.EvUndone) && it.Type == ledger.Task:
		return "the owner rejected its end, so it was opened again" + text.If(e.Text != "", ": "+text.Short(s.OwnersWords(e), 400)), decision
	case e.Is(ledger.EvUndone):
		return "undone by the owner" + todo, decision
	case e.Is(ledger.EvDrop) && e.By == ledger.ByOwner:
		return "cancelled by the owner", decision
	}
	return "", decision
}

// seen is the updates that an agent has been handed, and when.
type seen map[string]time.Time

// everyone is the reader that is handed whatever any session is. A new session
// starts from there.
const everyone = ""

func (s Session) seenPath(session string) string {
	return filepath.Join(s.SeenDir, disk.Name(session)+".json")
}

func (s Session) seenBy(session string) seen {
	if !disk.Exists(s.seenPath(session)) {
		session = everyone
	}
	return disk.OrEmpty(disk.Load[seen](s.seenPath(session)))
}

// markSeen cannot fail: what it does not store is handed over again.
func (s Session) markSeen(session string, keys []string) {
	now := s.Now()
	for _, reader := range slices.Compact([]string{session, everyone}) {
		known := s.seenBy(reader)
		for _, key := range keys {
			known[key] = now
		}
		maps.DeleteFunc(known, func(_ string, at time.Time) bool { return now.Sub(at) > 2*ledger.Memory })
		if len(keys) > 0 || !disk.Exists(s.seenPath(reader)) {
			_ = s.Disk.Save(s.seenPath(reader), known)
		}
	}
}

// News is what a running session has not been handed yet.
type News struct {
	Lines []string
	// Until is until when nothing can be new, unless the ledger or the alerts change.
	Until time.Time
	// Signals are the ledger's. If they are set, a change of the ledger that leaves them as they are brings nothing new either.
	Signals string
}

// News hands a session, once each, what happened without its doing.
func (s Session) News(ctx context.Context, session string) (News, error) {
	const most = 15
	now := s.Now()
	state, err := s.Recent(ctx)
	if err != nil {
		return News{}, err
	}
	state, _ = s.view(state, "")                            // the caller's own project is never refused
	unlock, err := s.Disk.Lock(ctx, s.SeenDir, time.Second) // tools run side by side
	if err != nil {
		return News{}, err
	}
	defer unlock()
	news := News{Until: now.Add(24 * time.Hour)}
	known := s.seenBy(session)
	if s.bystander(state, known) {
		return news, nil
	}
	news.Signals = state.Signals() // not for a bystander, whom any new task concerns
	var keys []string
	requested := false
	for _, u := range s.updates(state) {
		if _, old := known[u.key]; !old && len(keys) == most {
			news.Until = now
		} else if !old {
			news.Lines, keys = append(news.Lines, u.line(100)), append(keys, u.key)
			requested = requested || u.kind == inInbox
		}
	}
	if requested {
		news.Lines = append(news.Lines, "The owner waits until you deal with that: "+howToDeal)
	}
	for _, promise := range state.Open(ledger.Promise) {
		for _, at := range []time.Time{promise.Due.Add(-warnBefore), promise.Due} {
			if at.After(now) && at.Before(news.Until) {
				news.Until = at
			}
		}
	}
	s.markSeen(session, keys)
	return news, nil
}
