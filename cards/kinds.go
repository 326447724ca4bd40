package cards

import (
	"slices"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
)

// A spec is the heading of a kind of card, and the method that adds its entries.
type spec struct {
	heading wording.Word
	fill    func(*builder)
}

func kinds() map[Kind]spec {
	return map[Kind]spec{
		Morning: {wording.Morning, (*builder).morning},
		Midday:  {wording.Midday, (*builder).midday},
		Evening: {wording.Evening, (*builder).evening},
		Status:  {wording.Status, (*builder).status},
		List:    {wording.List, (*builder).list},
		Week:    {wording.Week, (*builder).week},
		Alone:   {"", (*builder).alone},
		Return:  {wording.Return, (*builder).evening},
	}
}

func (b *builder) morning() {
	b.idle()
	b.tell(ledger.News.Urgent, ledger.Fell, ledger.Broken, ledger.Doubted)
	b.promises()
	b.tell(ledger.News.Urgent, ledger.Defaulted, ledger.Relayed)
	b.halfWay()
	b.requests(true)
	b.plan()
	b.waiting(b.question(true))
	b.lapsed()
}

// midday is silent unless something was proved, turned red or was left half way since the last card.
func (b *builder) midday() {
	since, evening := b.lastCard(), b.lastEvening()
	proved := func(n ledger.News) bool {
		fresh := !n.At.Before(since) || !evening.IsZero() && n.At.After(evening) // which no morning card tells
		return n.Topic == ledger.Closure && !n.Told && fresh && b.Proofs.Mark(n.Item) != proof.OnWord && !n.Event.ClosedByOwner()
	}
	for _, it := range b.State.Open("") {
		tag := it.RedTag(b.RedTags)
		if tag != "" && it.Origin().TS.After(since) && it.BrokenAt(b.Now).IsZero() && !it.PutOff(b.Now) {
			b.add(entry{key: it.Key(), rank: rankRed}, lineOf(wording.RedItem, wording.RedItemData{Item: b.item(it), Tag: tag}))
		}
	}
	b.halfWay()
	turnedRed := func(n ledger.News) bool {
		fresh := !n.At.Before(since) || !n.Event.TS.Before(since)
		return n.Urgent() && fresh && (n.Topic == ledger.Broken || n.Topic == ledger.Fell || n.Topic == ledger.Doubted)
	}
	if len(b.entries) == 0 && !slices.ContainsFunc(b.news, proved) && !slices.ContainsFunc(b.news, turnedRed) && !b.continued {
		return
	}
	b.tell(ledger.News.Urgent, ledger.Fell, ledger.Broken, ledger.Defaulted, ledger.Relayed, ledger.Doubted)
	b.tell(proved, ledger.Closure)
	b.requests(false)
	b.question(false)
	b.lapsed()
}

// lastEvening returns when last night's card went out, or the zero time.
func (b *builder) lastEvening() (last time.Time) {
	for _, told := range b.State.Standalone(ledger.EvTold) {
		if told.Card == string(Evening) && b.Now.Sub(told.TS) < day && told.TS.Before(schedule.Midnight(b.Now)) {
			last = told.TS
		}
	}
	return last
}

// lastCard returns when the last daily card before this one went out, or with
// none, the start of the day.
func (b *builder) lastCard() time.Time {
	last := b.LastCard
	for _, told := range b.State.Standalone(ledger.EvTold) {
		own := b.continued && told.Card == string(Midday) // the card that is being continued
		daily := slices.Contains(Daily(), Kind(told.Card)) && !told.ContinuesCard()
		if daily && !own && told.TS.After(last) && !told.TS.After(b.Now) {
			last = told.TS
		}
	}
	if last.IsZero() {
		return schedule.Midnight(b.Now)
	}
	return last
}

func (b *builder) evening() {
	all := func(ledger.News) bool { return true }
	b.tell(all, ledger.Broken, ledger.Fell, ledger.Defaulted, ledger.Relayed, ledger.CommandFailed, ledger.Doubted)
	b.dueInTheNight()
	b.halfWay()
	b.untasked()
	if !slices.ContainsFunc(b.news, func(n ledger.News) bool { return n.Topic == ledger.Closure }) && !b.continued {
		data := wording.EmptyData{Empty: len(b.news)+len(b.entries)+b.RunsFailed == 0, NoAgent: !b.agentRanToday() && b.RunsFailed == 0}
		b.add(entry{key: "nothing", rank: rankClosure, firstOnly: true}, lineOf(wording.NothingClosed, data))
	}
	b.closures()
	b.tell(all, ledger.NotMerged, ledger.KeptOnWord, ledger.Attempt)
	b.reverified()
	b.auto()
	b.tell(all, ledger.DueMoved, ledger.Withdrawn, ledger.NotAsked)
	b.requests(false)
	b.lapsed()
	b.question(false)
	b.tell(all, ledger.Opinion)
}

// agentRanToday goes by the hooks, and for an agent with none by what it wrote.
func (b *builder) agentRanToday() bool {
	today := schedule.Midnight(b.Now)
	byAgent := func(e *ledger.Event) bool {
		return !e.TS.Before(today) && e.By != ledger.ByOwner && e.Ask == "" && e.Is(ledger.EvNew, ledger.EvTake, ledger.EvNote,
			ledger.EvDone, ledger.EvAmend, ledger.EvAsk, ledger.EvPromise, ledger.EvKeep, ledger.EvReplied)
	}
	return !b.Heard.Before(today) || slices.ContainsFunc(b.State.Standalone(ledger.EvReplied), byAgent) ||
		slices.ContainsFunc(b.State.All(""), func(it *ledger.Item) bool {
			return byAgent(it.Origin()) || slices.ContainsFunc(it.History, byAgent)
		})
}

func (b *builder) status() {
	live := slices.DeleteFunc(slices.Clone(b.Alerts), func(a Alert) bool { return !a.End.IsZero() })
	open := func(t ledger.Type) int { return len(b.State.Open(t)) }
	b.add(entry{key: "counts", rank: rankQuestion}, lineOf(wording.OpenCounts, wording.OpenCountsData{
		Tasks: open(ledger.Task), Promises: open(ledger.Promise), Asks: open(ledger.Ask), Alerts: len(live),
	}))
	if _, until := b.State.Absence(); b.Now.Before(until) {
		b.add(entry{key: "away", rank: rankQuestion}, lineOf(wording.Away, wording.AwayData{Until: until}))
	}
	for _, alert := range live {
		data := wording.LiveAlertData{What: alert.What, Since: alert.Since}
		b.add(entry{key: "alert:" + alert.Key, rank: rankRed}, lineOf(wording.LiveAlert, data))
	}
	b.idle()
	b.tell(ledger.News.Urgent, ledger.Defaulted, ledger.Relayed)
	b.promises()
	for _, ask := range b.State.Open(ledger.Ask) {
		if ask.Decision() {
			b.add(b.askEntry(ask, rankDecided), lineOf(wording.OpenQuestion, b.askData(ask)))
		} else {
			b.needsHands(ask)
		}
	}
	b.auto()
	b.agents()
	b.unmerged()
	b.requests(true)
	b.plan()
}

func (b *builder) alone() {
	b.tell(urgentNews(b.NoCards), ledger.Relayed, ledger.Defaulted)
	if b.NoCards {
		b.lapsed()
	}
	if ask := urgentAsk(b.State, b.NoCards); ask != nil {
		b.ask(ask)
	}
}

// Urgent reports whether an Alone card would have anything of the ledger in it. The state may
// be read with the zero Scope.
func Urgent(state *ledger.State, now time.Time, noCards bool) bool {
	return state != nil && (urgentAsk(state, noCards) != nil || slices.ContainsFunc(state.News(now), urgentNews(noCards)))
}

// urgentAsk returns the oldest ask that cannot wait for a daily card, or nil.
func urgentAsk(state *ledger.State, noCards bool) *ledger.Item {
	for _, ask := range state.Open(ledger.Ask) {
		if !state.Absent() && ask.Shown == nil && (ask.Origin().CannotWait() || ask.Paused != nil || noCards) {
			return ask
		}
	}
	return nil
}

// urgentNews picks the news that cannot wait for a daily card.
func urgentNews(noCards bool) func(ledger.News) bool {
	return func(n ledger.News) bool {
		return n.Urgent() && (n.Topic == ledger.Relayed || n.Topic == ledger.Defaulted && noCards)
	}
}

// idle is said on the first day, and after that only while some work waits. The owner's stop explains it.
func (b *builder) idle() {
	waits := len(b.State.Open(ledger.Task))+len(b.State.Open(ledger.Promise))+len(b.State.Inbox()) > 0
	idle := min(b.State.Idle(b.Now), b.Now.Sub(b.Progress))
	if idle >= day && (waits || idle < 2*day) && !b.State.Stopped("") {
		b.add(entry{key: "idle", rank: rankRed}, lineOf(wording.Idle, wording.IdleData{Idle: idle}))
	}
}

// lapsed tells the alerts that were over before the owner heard of them.
func (b *builder) lapsed() {
	for _, alert := range b.Alerts {
		if !alert.End.IsZero() {
			data := wording.LapsedData{
				What: alert.What, Times: alert.Times, From: alert.Since, To: alert.End, Old: b.Now.Sub(alert.Since) >= day,
			}
			b.add(entry{key: "lapsed:" + alert.Key, rank: rankNotice, lapsed: alert.Key}, lineOf(wording.Lapsed, data))
		}
	}
}
