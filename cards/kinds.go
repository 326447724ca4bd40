package cards

import (
	"slices"
	"time"

	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

func (b *builder) morning() {
	b.idle()
	b.tell(ledger.News.Rides, ledger.Fell, ledger.Broken)
	b.promises()
	b.tell(ledger.News.Rides, ledger.Defaulted, ledger.Relayed)
	b.plan()
	asked := b.question(true)
	b.waiting(asked)
	b.lapsed()
}

func (b *builder) midday() {
	since := b.lastCard()
	proved := func(n ledger.News) bool {
		return n.Topic == ledger.Closure && !n.Told && !n.At.Before(since) && !b.Proofs.Grade(n.Item).OnWord
	}
	for _, it := range b.State.Open("") {
		if tag := it.RedTag(b.RedTags); tag != "" && it.Made.TS.After(since) && it.BrokenAt(b.Now).IsZero() {
			b.add(entry{key: it.Key(), rank: rankRed}, "red-item", with(Describe(it), templates.Data{"Tag": tag}))
		}
	}
	turnedRed := func(n ledger.News) bool {
		fresh := !n.At.Before(since) || !n.Event.TS.Before(since)
		return n.Rides() && fresh && (n.Topic == ledger.Broken || n.Topic == ledger.Fell)
	}
	if len(b.entries) == 0 && !slices.ContainsFunc(b.news, proved) && !slices.ContainsFunc(b.news, turnedRed) && !b.continued {
		return
	}
	b.tell(ledger.News.Rides, ledger.Fell, ledger.Broken, ledger.Defaulted, ledger.Relayed)
	b.tell(proved, ledger.Closure)
	b.question(false)
	b.lapsed()
}

// lastCard returns when the last daily card before this one went out, or with
// none, the start of the day.
func (b *builder) lastCard() time.Time {
	last := b.LastCard
	for _, told := range b.State.Loose("told") {
		own := b.continued && told.Card == string(Midday)
		if slices.Contains(Daily(), Kind(told.Card)) && told.What == "" && !own && told.TS.After(last) && !told.TS.After(b.Now) {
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
	b.tell(all, ledger.Broken, ledger.Fell, ledger.Defaulted, ledger.Relayed, ledger.CommandFailed)
	if !slices.ContainsFunc(b.news, func(n ledger.News) bool { return n.Topic == ledger.Closure }) && !b.continued {
		b.add(entry{key: "nothing", rank: rankClosure}, "nothing-closed", templates.Data{"Empty": len(b.news) == 0})
	}
	b.tell(all, ledger.Closure, ledger.KeptOnWord, ledger.Attempt)
	b.reverified()
	b.tell(all, ledger.DueMoved, ledger.Withdrawn, ledger.NotAsked)
	if build, _ := b.State.Plan(b.Now); build != nil && !b.State.BuildTaken(b.Now) && !b.State.InWork(build.Item, b.Now) {
		b.add(entry{key: "no-build", rank: rankAside}, "no-build", Describe(build.Item))
	}
	b.lapsed()
	b.question(false)
	b.tell(all, ledger.Opinion)
}

func (b *builder) status() {
	live := slices.DeleteFunc(slices.Clone(b.Alerts), func(a Alert) bool { return !a.End.IsZero() })
	b.add(entry{key: "counts", rank: rankQuestion}, "open-counts", templates.Data{
		"Tasks": len(b.State.Open(ledger.Task)), "Promises": len(b.State.Open(ledger.Promise)), "Asks": len(b.State.Open(ledger.Ask)), "Alerts": len(live),
	})
	for _, alert := range live {
		b.add(entry{key: "alert:" + alert.Key, rank: rankRed}, "live-alert", templates.Data{"What": alert.What, "Since": alert.Since})
	}
	b.idle()
	b.tell(ledger.News.Rides, ledger.Defaulted, ledger.Relayed)
	b.promises()
	for _, ask := range b.State.Open(ledger.Ask) {
		if ask.Decision() {
			b.add(entry{key: ask.Key(), rank: rankDecided, buttons: b.buttons(ask, "a", "b")}, "open-question", b.askData(ask))
		} else {
			b.hands(ask)
		}
	}
	b.plan()
}

func (b *builder) alone() {
	b.tell(func(n ledger.News) bool { return n.Rides() && (n.Topic == ledger.Relayed || b.NoCards) }, ledger.Relayed, ledger.Defaulted)
	if b.NoCards {
		b.lapsed()
	}
	for _, ask := range b.State.Open(ledger.Ask) {
		if cannotWait(ask, b.NoCards) {
			b.ask(ask)
			return
		}
	}
}

// Urgent reports whether an Alone card would have anything of the ledger in it. The state may
// be read with the zero Scope.
func Urgent(state *ledger.State, now time.Time, noCards bool) bool {
	return slices.ContainsFunc(state.Open(ledger.Ask), func(ask *ledger.Item) bool { return cannotWait(ask, noCards) }) ||
		slices.ContainsFunc(state.News(now), func(n ledger.News) bool {
			return n.Rides() && (n.Topic == ledger.Relayed || n.Topic == ledger.Defaulted && noCards)
		})
}

func cannotWait(ask *ledger.Item, noCards bool) bool {
	return ask.Shown == nil && (ask.Made.Now || ask.Paused != nil || noCards)
}

func (b *builder) idle() {
	if idle := b.State.Idle(b.Now); idle > 0 {
		b.add(entry{key: "idle", rank: rankRed}, "idle", templates.Data{"Idle": idle})
	}
}

func (b *builder) lapsed() {
	for _, alert := range b.Alerts {
		if !alert.End.IsZero() {
			b.add(entry{key: "lapsed:" + alert.Key, rank: rankNotice, lapsed: alert.Key}, "lapsed", templates.Data{
				"What": alert.What, "Times": alert.Times, "From": alert.Since, "To": alert.End, "Old": b.Now.Sub(alert.Since) >= 24*time.Hour,
			})
		}
	}
}
