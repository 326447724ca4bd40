package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/advice"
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
	inInbox                 // a message of the owner's that waits for an agent
	closureFell
	alert
	promiseDue
)

// warnBefore is how long before its due a running session hears of a promise.
const warnBefore = 15 * time.Minute

// maxNews is how many updates a session is handed at a time.
const maxNews = 15

// A line is a line for an agent, with its titles and quotes cut to a width.
type line func(width int) advice.Text

// plainLine returns a line with no advice in it.
func plainLine(words func(width int) string) line {
	return func(width int) advice.Text { return advice.Plain(words(width)) }
}

func fixedLine(words string) line {
	return func(int) advice.Text { return advice.Plain(words) }
}

// An update is something that happened without the agent's doing.
type update struct {
	key string // by which it is remembered as seen
	// projectKey is set if it is another project's news. It is the key by which that project's own agents remember it.
	projectKey string
	kind       kind
	at         time.Time
	line       line
}

// about returns an update of some project's. Handing it to a caller outside that project must not take it from the agents inside.
func (s Session) about(project string, u update) update {
	if project != "" && project != s.Caller.Project {
		u.projectKey = u.key
		u.key += " outside"
	}
	return u
}

// isOthersNews reports whether an item belongs in another folder, and the caller has had no hand in it.
func (s Session) isOthersNews(it *ledger.Item) bool {
	byCaller := func(e *ledger.Event) bool { return e.Agent != "" && e.Agent == s.Caller.Agent }
	return s.Caller.IsElsewhere(it) && !slices.ContainsFunc(it.History, byCaller)
}

// updates returns all that happened within ledger.Memory, oldest first.
func (s Session) updates(state *ledger.State) []update {
	all := slices.Concat(s.itemUpdates(state), s.messageUpdates(state), s.ownerUpdates(state), s.alertUpdates())
	slices.SortStableFunc(all, func(x, y update) int { return x.at.Compare(y.at) })
	return all
}

func (s Session) itemUpdates(state *ledger.State) []update {
	now := s.Now()
	var all []update
	for _, it := range state.All("") {
		for _, e := range it.History {
			what, kind := s.happened(state, it, e)
			if what == "" || now.Sub(e.TS) >= ledger.Memory || s.isOthersNews(it) {
				continue
			}
			words := func(width int) string { return it.Label + " " + text.Short(it.Title, width) + ": " + what }
			all = append(all, s.about(it.Project(), update{key: e.Key(), kind: kind, at: e.TS, line: plainLine(words)}))
		}
		isPromise := it.Type == ledger.Promise && it.Open() && !it.Origin().Auto
		if isPromise && !it.Due.IsZero() && !now.Before(it.Due.Add(-warnBefore)) {
			promise := row(s.Store, state, it, "")
			promise.Why = "a promise"
			key := fmt.Sprint(it.Key(), it.Due.Unix(), it.BrokenAt(now).IsZero()) // so it is news again when it moves or breaks
			all = append(all, update{key: key, kind: promiseDue, at: it.Due, line: plainLine(promise.Line)})
		}
	}
	return all
}

func (s Session) messageUpdates(state *ledger.State) []update {
	var all []update
	for _, request := range state.Requests() {
		u := s.about(request.Said.Project, update{key: request.Said.Key(), at: request.Said.TS})
		to := text.If(u.projectKey != "", " to the agents in "+request.Said.Project)
		u.line = func(width int) advice.Text {
			return advice.Say("The owner wrote%s (msg:%s): %s%s",
				to, request.Msg, excerpt(request.Msg, s.OwnersWords(request.Said), 4*width), inReplyTo(request.Said.Detail, 3*width))
		}
		switch {
		case request.Open():
			u.kind = inInbox
		case !request.Tracked() && len(request.Tasks) == 0 && len(request.Replies) == 0:
			u.kind = ownersWords
		default:
			continue
		}
		all = append(all, u)
	}
	return all
}

// ownerUpdates says that the owner is away, is back, or has lifted a stop.
func (s Session) ownerUpdates(state *ledger.State) []update {
	now := s.Now()
	var all []update
	if said, until := state.Absence(); now.Before(until) {
		all = append(all, update{key: fmt.Sprint("away", until.Unix()), kind: alert, at: said, line: fixedLine(awayNote(until))})
	}
	for _, e := range state.Standalone(ledger.EvBack) {
		all = append(all, update{key: e.Key(), kind: decision, at: e.TS, line: fixedLine("The owner is back.")})
	}
	for _, e := range state.Standalone(ledger.EvGo) {
		coversCaller := e.Project == "" || e.Project == s.Caller.Project
		if now.Sub(e.TS) < time.Hour && coversCaller && !state.Stopped(s.Caller.Project) {
			all = append(all, update{key: e.Key(), kind: decision, at: e.TS, line: fixedLine("The owner has lifted the stop.")})
		}
	}
	return all
}

func (s Session) alertUpdates() []update {
	var all []update
	for _, live := range s.Alerts() {
		// A promise is itself news, and another agent's wait is for the owner alone.
		if live.Essence == string(wording.AlertPromise) || live.Essence == string(wording.AlertWaits) {
			continue
		}
		key := disk.Name(fmt.Sprint(live.Key, live.Essence, live.Since.Unix()))
		words := func(width int) string {
			return fmt.Sprintf("Alert %s: %s · fix: %s",
				text.Short(live.Key, 40), text.Short(live.What, width), text.Short(live.Fix, 2*width))
		}
		all = append(all, update{key: key, kind: alert, at: live.Since, line: plainLine(words)})
	}
	return all
}

func awayNote(until time.Time) string {
	return "The owner is away until " + clock(until) + ": no question is shown or takes its default before then."
}

// happened describes an event that the agent did not write itself, or returns "".
// Such an event must change the ledger's Signals.
func (s Session) happened(state *ledger.State, it *ledger.Item, e *ledger.Event) (string, kind) {
	var work []string
	for _, task := range state.Followups(it) {
		work = append(work, task.Label)
	}
	if task := state.Carrier(it); task != nil {
		work = append(work, task.Label)
	}
	todo := ""
	if len(work) > 0 {
		todo = "; your task: " + strings.Join(work, ", ")
	}
	switch {
	case e.Is(ledger.EvChecked) && e.Result == proof.Fail:
		fell := "its closure fell, so it was opened again; see " + e.ProofFile
		if later := proof.TookTestOf(state, it); later != nil {
			fell += ". " + later.Label + " took its test out: if the owner asked for that, drop this task, and do not put the work back"
		}
		return fell, closureFell
	case e.Is(ledger.EvTake) && e.Over != "":
		return "taken over from " + e.Over + " by " + cmp.Or(e.Agent, "another agent"), decision
	case e.Is(ledger.EvDecide) && !e.Own():
		branch := text.Short(it.Branch(e.Choice), 80)
		return fmt.Sprintf("decided by another program: %s, %s%s", text.Short(e.Choice, 20), branch, todo), decision
	case e.Is(ledger.EvDecide) && !it.Decision():
		return "the owner has done it", decision
	case e.Is(ledger.EvDecide):
		if it.Command(e.Choice) != "" {
			todo = "; ulika runs its command"
		}
		return fmt.Sprintf("decided %s: %s, %s%s", decidedBy(e), e.Choice, text.Short(it.Branch(e.Choice), 80), todo), decision
	case e.Is(ledger.EvUndone) && it.Type == ledger.Task:
		rejected := "the owner rejected its end, so it was opened again"
		if e.Text != "" {
			rejected += ": " + text.Short(s.OwnersWords(e), 400)
		}
		return rejected, decision
	case e.Is(ledger.EvUndone):
		return "undone by the owner" + todo, decision
	case e.Is(ledger.EvRead) && e.Result == ledger.ResultDoubt:
		return "a second reader doubts its closure, so the owner sees ☑️. In that model's opinion: " + text.Short(e.Text, 300), closureFell
	case e.ClosedByOwner():
		return "closed by the owner", decision
	case e.Is(ledger.EvDrop) && e.By == ledger.ByOwner:
		return "cancelled by the owner", decision
	}
	return "", decision
}

func decidedBy(decide *ledger.Event) string {
	switch decide.By {
	case ledger.ByOwner:
		return "by the owner"
	case ledger.ByDefault:
		return "by default"
	case ledger.ByRelay:
		return "as relayed"
	default:
		return "by hand"
	}
}

// News is what a running session has not been handed yet.
type News struct {
	Lines []advice.Text
	// Until is until when nothing can be new, unless the ledger or the alerts change.
	Until time.Time
	// Signals are the ledger's. If they are set, a change of the ledger that leaves them as they are brings nothing new either.
	Signals string
}

// News hands a session, once each, what happened without its doing.
func (s Session) News(ctx context.Context, session string) (News, error) {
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
	if s.nothingConcernsCaller(state, known) {
		return news, nil
	}
	news.Signals = state.Signals() // left unset above, since any new task would concern that caller
	var keys []string
	requested := false
	for _, u := range s.updates(state) {
		if known.has(u) {
			continue
		}
		if len(keys) == maxNews {
			news.Until = now // the rest comes with the next call
			break
		}
		news.Lines = append(news.Lines, u.line(100))
		keys = append(keys, u.key)
		requested = requested || u.kind == inInbox && u.projectKey == ""
	}
	if requested {
		news.Lines = append(news.Lines, advice.Say("The owner waits until you deal with that: %s", howToDeal()))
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
