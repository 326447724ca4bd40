package replies

import (
	"slices"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/wake"
	"ulika/internal/chat/chatlog"
	"ulika/internal/wording"
	"ulika/internal/work/kept"
	"ulika/internal/work/projects"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
	"ulika/templates"
)

// undoWindow is how far back a bare "undo" looks when no default was told lately.
const undoWindow = 7 * 24 * time.Hour

// A Reply is one message of the owner's, with what is needed to act on it.
type Reply struct {
	Command
	Msg     string // unique to the message
	Date    time.Time
	Text    string
	Replied []string // the ids in the message of ulika's that it answers
	// Mentioned are those of Replied that are not put there as questions, so that no letter answers them.
	Mentioned []string
	// Quoted is the line that it picks out of the message that it answers, else that message. It is "" for no reply.
	Quoted string
	// ToAgent is set if it answers an agent's own words.
	ToAgent *chatlog.AgentsWords
	// AgentAsked is set if ulika's latest message was an agent's question, which it may answer without saying so.
	AgentAsked *chatlog.AgentsWords
	// Follows is the owner's own message that it answers, if any.
	Follows string
	// Continues is set for an album or a long text that may have been answered before its last part came.
	Continues bool
	// Attached says what came with the text, and where that is on disk.
	Attached string
	Reaction bool   // the text is a reaction to the message that has Replied
	GroupBot string // the bot's username, if the chat is a group
	// Unconfirmed has the ids in recent messages of ulika's whose arrival is unknown.
	Unconfirmed []string
	// ReadSince is from when nothing that the owner wrote can have been lost.
	ReadSince time.Time

	State  *ledger.State // read with ledger.Recent and the ids above
	Now    time.Time
	Write  templates.Writer
	Quiet  schedule.Quiet
	Proofs proof.Files
	Kept   kept.Files

	Projects []string // those of this machine
	Folders  projects.Folders
	Sessions []sessions.Session
	// Workplaces are the projects and folders where an agent could be woken. A workspace that is no home has one, "".
	Workplaces   []string
	StartsPerDay int
	// Outlooks has what auto will do about new work in each of Places. It is nil while auto is off.
	Outlooks map[string]wake.Outlook
	Permits  []wake.Permit // that wait for the owner's word

	stopping []ledger.Event // the stops that the message itself makes
}

// An Outcome is what a reply does.
type Outcome struct {
	Events  []ledger.Event
	Answer  templates.Text
	Buttons [][]string
	// Files are the kept ones that follow the Answer, and About is their item.
	Files []string
	About *ledger.Item

	// Unsure says that a letter has answered one of several questions. The owner needs time to say which.
	Unsure bool

	// Restarts are the clocks that start again if RestartAnswer, which states
	// their deadlines, is delivered at once in place of Answer.
	Restarts      []Restart
	RestartAnswer templates.Text
}

// A Restart is an ask and its new deadline.
type Restart struct {
	Ask      *ledger.Item
	Deadline time.Time
}

// Act works out what a reply does. A message that was applied before is only acknowledged.
// Help, List, Menu, More, Status, Week, Wake, Allow and Deny change nothing in the ledger, and are for the caller to answer.
func (r Reply) Act() Outcome { return r.offerWake(r.act()) }

func (r Reply) act() Outcome {
	if it, again := r.recorded(); again {
		return answer(r, wording.Recorded, wording.RecordedData{At: r.Date, ID: wording.ID(it)})
	}
	switch {
	case r.Reaction:
		return r.react()
	case r.Verb == Away:
		return r.away()
	case r.Verb == Auto:
		return r.auto()
	case r.Verb == Back:
		return r.back()
	case r.Verb == Stop:
		return r.stop()
	case r.Verb == Go:
		return r.goOn()
	}
	word := words()[r.Verb]
	reasonFitsNothing := r.Reason != "" && len(where(r.State.Matches(r.ID), ended)) != 1
	if word.act == nil || reasonFitsNothing {
		return r.keepForAgent()
	}
	isReply := r.Quoted != "" || len(r.Replied) > 0
	if r.Verb == A || r.Verb == B {
		r.Replied = slices.DeleteFunc(slices.Clone(r.Replied), func(id string) bool { return slices.Contains(r.Mentioned, id) })
	}
	if r.meansSomethingElse(word, isReply) {
		return r.keepAsAnswer()
	}
	items := r.candidates(word)
	unsure := r.unconfirmed()
	switch {
	case len(items) > 1 || len(unsure) > 0:
		return r.which(append(items, unsure...))
	case len(items) == 1:
		return word.act(r, items[0])
	case r.ID != "":
		return answer(r, wording.NoSuch, wording.IDData{ID: templates.Verbatim(r.ID)})
	}
	return answer(r, word.none, wording.IDData{})
}

func answer[T any](r Reply, template wording.Template[T], data T, events ...ledger.Event) Outcome {
	return Outcome{Events: events, Answer: template.Fit(r.Write, data, 2*templates.LineWidth)}
}

// recorded reports whether the message is in the ledger already, and on which item, if any.
func (r Reply) recorded() (it *ledger.Item, found bool) {
	from := func(e *ledger.Event) bool { return e.Msg == r.Msg && e.Own() }
	for _, it := range r.State.All("") {
		if slices.ContainsFunc(it.History, from) {
			return it, true
		}
	}
	kinds := []ledger.EventType{ledger.EvSaid, ledger.EvAway, ledger.EvAuto, ledger.EvStop, ledger.EvGo}
	return nil, slices.ContainsFunc(kinds, func(kind ledger.EventType) bool {
		return slices.ContainsFunc(r.State.Standalone(kind), from)
	})
}

// keepForAgent keeps the owner's words for the agent. They may be an answer, so an ask that
// they are about loses its default, and if there is none, every clock gets more time.
func (r Reply) keepForAgent() Outcome {
	said, data := r.request()
	events := []ledger.Event{said}
	buttons := PermitButtons(r.Write, r.GroupBot, r.permitsIn(said.Project)...)
	for _, ask := range r.matches(append(ledger.FindIDs(r.Text), r.Replied...)) {
		if ask.Open() && ask.Default != "" {
			events = append(events, ask.Event(ledger.NewNoDefault(r.Msg)))
			data.Waiting = append(data.Waiting, r.standing(ask))
			buttons = append(buttons, r.letters(ask))
		} else if ask.Undoable() && !ask.Confirmed {
			data.Taken = append(data.Taken, r.standing(ask))
		}
	}
	out := Outcome{Events: events, Answer: wording.Kept.Fit(r.Write, data, (2+len(data.Permits))*templates.LineWidth), Buttons: buttons}
	if len(data.Waiting) == 0 {
		data.Restarted = r.giveTime(&out)
	}
	out.RestartAnswer = wording.Kept.Fit(r.Write, data, templates.MessageWidth)
	if earlier := r.State.Request(r.Msg); r.Continues && earlier != nil && earlier.Said.Project == said.Project && len(out.Events) == 1 {
		out.Answer = ""
	}
	return out
}

// choose answers an open question. On one that was decided without the owner, it confirms or reverses that.
func (r Reply) choose(ask *ledger.Item) Outcome {
	letter := string(r.Verb)
	data := r.standing(ask)
	data.Choice = ask.Branch(letter)
	switch {
	case ask.Decision() && ask.Open():
		events := r.State.Decide(ask, ledger.NewDecide(letter, ledger.ByOwner, r.Msg, ""))
		decided := wording.DecidedData{StandingData: data, AfterUndo: events[0].Is(ledger.EvChosen)}
		out := answer(r, wording.Decided, decided, events...)
		if r.State.Stopped(ask.Project()) && ask.Command(letter) != "" {
			out.Answer = templates.Join(out.Answer, wording.StopHolds.Line(r.Write))
		}
		return out
	case !ask.Undoable():
		return r.unchanged(ask)
	case ask.End.Choice == letter:
		return answer(r, wording.Confirmed, data, ask.Event(ledger.NewConfirmed(letter, r.Msg)))
	}
	return r.reverse(ask, letter)
}

// undo opens an ended task again, or reverses a decision that the owner did not make.
func (r Reply) undo(it *ledger.Item) Outcome {
	if it.Type == ledger.Task && !it.Open() {
		undone := it.Event(ledger.NewUndone(r.Msg))
		undone.Text = fitEvent(r.Reason)
		data := r.standing(it)
		data.Reason = r.Reason
		return answer(r, wording.Rejected, data, undone)
	}
	if !it.Undoable() {
		return r.unchanged(it)
	}
	out := r.reverse(it, "")
	out.Buttons = [][]string{r.letters(it)}
	return out
}

// reverse undoes an ask's decision. If then is a letter, that branch is taken instead.
func (r Reply) reverse(ask *ledger.Item, then string) Outcome {
	rollback := !ask.Unstarted() && !r.State.Unbegun(ask) && !ask.Origin().Drops
	command := rollback && ask.Command(ledger.BranchUndo) != ""
	stopped := r.State.Stopped(ask.Project())
	out := answer(r, wording.Undone, wording.UndoneData{
		StandingData: r.standing(ask), Command: command, Held: command && stopped, Task: rollback, Then: ask.Branch(then),
	}, r.State.Undo(ask, r.Msg, then)...)
	if stopped && !command && ask.Command(then) != "" {
		out.Answer = templates.Join(out.Answer, wording.StopHolds.Line(r.Write))
	}
	return out
}

func (r Reply) drop(it *ledger.Item) Outcome {
	if !it.Open() && !it.AwaitsMerge() || it.Type == ledger.Promise && !it.Origin().Auto {
		return r.unchanged(it)
	}
	drop := ledger.NewDrop(ledger.ByOwner, "")
	drop.Msg = r.Msg
	return answer(r, wording.Dropped, r.standing(it), r.State.Drop(it, drop)...)
}

func (r Reply) done(ask *ledger.Item) Outcome {
	if ask.Type == ledger.Task && ask.Open() {
		return r.closeTask(ask)
	}
	if ask.Type == ledger.Promise && ask.Open() {
		return r.endPromise(ask)
	}
	if !needsHands(ask) {
		return r.unchanged(ask)
	}
	events := r.State.Decide(ask, ledger.NewDecide(string(Done), ledger.ByOwner, r.Msg, ""))
	return answer(r, wording.HandsDone, r.standing(ask), events...)
}

func ended(it *ledger.Item) bool { return !it.Open() }

func needsHands(it *ledger.Item) bool { return it.Type == ledger.Ask && it.Open() && !it.Decision() }

func (r Reply) unchanged(it *ledger.Item) Outcome {
	return answer(r, wording.Unchanged, r.standing(it))
}

func (r Reply) standing(it *ledger.Item) wording.StandingData { return wording.Standing(it, r.Proofs) }
