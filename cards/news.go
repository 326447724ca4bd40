package cards

import (
	"cmp"
	"maps"
	"slices"

	"ulika/internal/sys/secret"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
	"ulika/templates"
)

// tell adds the wanted news, topic by topic.
func (b *builder) tell(wanted func(ledger.News) bool, topics ...ledger.Topic) {
	for _, topic := range topics {
		for _, n := range b.news {
			if n.Topic == topic && wanted(n) {
				b.tellOne(n)
			}
		}
	}
}

// mustBeNamed reports whether some news stays in the cards until one has had room for it.
func mustBeNamed(topic ledger.Topic) bool {
	return ledger.News{Topic: topic}.Urgent() || topic == ledger.CommandFailed || topic == ledger.NotMerged || topic == ledger.Rechecked
}

// hasNews reports whether an item has news of a topic. Only an item that can have any is worth the search.
func (b *builder) hasNews(topic ledger.Topic, it *ledger.Item) bool {
	possible := it.Type == ledger.Promise && !it.Open() || it.Doubted()
	return possible && slices.ContainsFunc(b.news, func(n ledger.News) bool { return n.Topic == topic && n.Item == it })
}

func (b *builder) tellOne(n ledger.News) {
	at := func(r rank) entry {
		if b.age(n) > 0 {
			r = rankOld
		}
		return entry{key: n.Event.Key(), rank: r, tells: []string{n.Ref}, countable: !mustBeNamed(n.Topic)}
	}
	data := wording.NewsData{Item: wording.Item{Title: n.Event.Title}, Detail: n.Event.Detail, Text: n.Event.Text}
	if n.Item != nil {
		data.Item, data.Link = b.item(n.Item), b.link(n.Item)
	}
	switch n.Topic {
	case ledger.Broken:
		e := at(rankBroken)
		if b.hasNews(ledger.KeptOnWord, n.Item) { // one line says both
			e.tells = append(e.tells, n.Item.ID+":"+n.Item.End.Key())
		}
		b.broken(e, n.Item)
	case ledger.Fell:
		b.add(at(rankRed), b.fellLine(n.Item, n.Event))
	case ledger.Defaulted:
		b.decision(at(rankDecided), wording.Defaulted, n, data)
	case ledger.Relayed:
		b.decision(at(rankDecided), wording.Relayed, n, data)
	case ledger.CommandFailed:
		b.add(at(rankDecided), lineOf(wording.CommandFailed, wording.CommandFailedData{
			CommandData: wording.Command(n.Item, n.Event), Link: data.Link, Detail: data.Detail, Text: data.Text,
		}))
	case ledger.Closure:
		if !b.hasNews(ledger.Doubted, n.Item) {
			b.closure(at(rankClosure), n.Item, data)
		}
	case ledger.Doubted: // its line is that of the closure, which it tells too
		e := at(rankReverified)
		e.tells = append(e.tells, n.Item.ID+":"+n.Item.End.Key())
		e.buttons = b.buttons(n.Item, "diff", "undo")
		b.closure(e, n.Item, data)
	case ledger.NotMerged:
		b.notMerged(at(rankWaiting), n.Item)
	case ledger.KeptOnWord:
		if !b.hasNews(ledger.Broken, n.Item) {
			b.add(at(rankOnWord), lineOf(wording.KeptOnWord, data))
		}
	case ledger.Attempt:
		onFile := b.Proofs.Has(n.Event.ProofFile)
		e := at(rankAttempt)
		e.buttons = b.wakeButton(n.Item)
		b.add(e, lineOf(wording.Attempt, wording.AttemptData{NewsData: data, Evidence: onFile}))
	case ledger.DueMoved:
		b.add(at(rankAside), lineOf(wording.DueMoved, wording.DueMovedData{NewsData: data, MovedTo: n.Event.Due}))
	case ledger.Withdrawn:
		b.add(at(rankAside), lineOf(wording.Withdrawn, data))
	case ledger.NotAsked:
		b.add(at(rankAside), lineOf(wording.NotAsked, data))
	case ledger.Opinion:
		b.add(at(rankAside), lineOf(wording.Opinion, data))
	}
}

// decision tells a decision that the owner did not make, and how to undo it.
func (b *builder) decision(e entry, template wording.Template[wording.DecisionData], n ledger.News, news wording.NewsData) {
	ask := n.Item
	data := wording.DecisionData{
		NewsData: news, Choice: ask.Branch(n.Event.Choice), Quote: n.Event.Text, Undone: ask.End != n.Event,
		Confirmed: ask.Confirmed, Pending: b.State.Pending(ask),
	}
	// The owner must give the id when a bare "undo" could reverse another decision.
	data.AsReply = b.Group
	data.NameIt = hasOther(b.undoable, ask)
	if !n.Event.Own() {
		b.decidedElsewhere(e, n, data)
		return
	}
	if shown := ask.FirstShown; shown != nil && ask.ShownBefore(n.Event) != nil { // a later delivery may only have restarted its clock
		data.Shown, data.Silence = shown.TS, n.At.Sub(shown.TS)
	}
	if !data.Undone && !data.Confirmed {
		e.buttons = b.buttons(ask, "undo")
	}
	b.add(e, lineOf(template, data))
}

// decidedElsewhere tells another program's decision. ulika knows neither whether that program
// showed the question nor what the owner said to it.
func (b *builder) decidedElsewhere(e entry, n ledger.News, decision wording.DecisionData) {
	ask := n.Item
	data := wording.ElsewhereData{DecisionData: decision, ByDefault: n.Event.By == ledger.ByDefault}
	data.Undoable = ask.End == n.Event && ask.Undoable() && !ask.Confirmed
	if data.Undoable {
		e.buttons = b.buttons(ask, "undo")
	}
	b.add(e, lineOf(wording.Elsewhere, data))
}

// closures tells the closed tasks. Those that a midday card has told with the plain mark share a line.
// A weaker one is told again, since on that line it would pass for as good.
func (b *builder) closures() {
	const named = 4
	e := entry{key: "already-told", rank: rankClosure, countable: true}
	var told []wording.Item
	sharesLine := func(n ledger.News) bool {
		return n.Topic == ledger.Closure && n.Told && b.Proofs.Mark(n.Item) == proof.Earned
	}
	for _, n := range b.news {
		if sharesLine(n) {
			e.tells = append(e.tells, n.Ref)
			told = append(told, b.item(n.Item))
		}
	}
	// One alone takes a line either way, and its own line says that it is not merged.
	fold := len(told) > 1 || slices.ContainsFunc(b.news, func(n ledger.News) bool { return sharesLine(n) && !n.Item.AwaitsMerge() })
	b.tell(func(n ledger.News) bool { return !fold || !sharesLine(n) }, ledger.Closure)
	if fold {
		shown := min(len(told), named)
		b.add(e, lineOf(wording.AlreadyTold, wording.AlreadyToldData{Closed: told[:shown], Others: len(told) - shown}))
	}
}

// closure tells a closed task, and links to the page that proves it if there is one.
func (b *builder) closure(e entry, task *ledger.Item, news wording.NewsData) {
	data := wording.GradedForChat(task, b.Proofs, b.Reader)
	data.NewsData = news
	if task.End.ClosedByOwner() { // there is no proof to link
		data.Link = ""
	}
	data.Origin = b.Origins[task.Key()]
	if task.End.TS.Before(schedule.Midnight(b.Now)) {
		data.ClosedOn = task.End.TS
	}
	if (data.OnWord || data.Shortfall != "") && e.rank == rankClosure {
		e.rank = rankOnWord
	}
	for _, p := range proof.Closing(task) {
		if p.Form == proof.URL && templates.Linkable(p.Target) && (secret.Set{}).Blank(p.Target) == p.Target {
			data.Link = templates.Verbatim(p.Target)
			break
		}
	}
	b.add(e, lineOf(wording.Closure, data))
}

// link opens the chat with the bot and sends it the id.
func (b *builder) link(it *ledger.Item) templates.Text {
	if b.Bot == "" {
		return ""
	}
	return templates.Verbatim("https://t.me/" + b.Bot + "?start=" + it.Label)
}

// reverified sums up the re-checks that no evening card has told. A closure that
// failed one is counted here, but is recorded as told by its own line.
func (b *builder) reverified() {
	e := entry{key: "reverified", rank: rankReverified}
	pool := len(proof.Pool(b.State, b.Now))
	var checked []*ledger.Item
	results := map[*ledger.Item]string{} // a closure counts once: as failed if any check failed, else by its latest
	for _, n := range b.news {
		if n.Topic == ledger.Rechecked {
			e.tells = append(e.tells, n.Ref)
		} else if n.Topic != ledger.Fell {
			continue
		}
		if _, again := results[n.Item]; !again {
			checked = append(checked, n.Item)
		}
		pool = cmp.Or(n.Event.Pool, pool)
		if results[n.Item] != proof.Fail {
			results[n.Item] = n.Event.Result
		}
	}
	data := wording.ReverifiedData{Count: len(checked), Pool: max(pool, len(checked))}
	for _, task := range checked {
		if results[task] == proof.Fail {
			data.Fell = append(data.Fell, b.item(task))
		} else if results[task] != proof.OK {
			why := templates.Verbatim(task.Latest(ledger.EvChecked).WhyUnchecked())
			data.Unknown = append(data.Unknown, wording.UncheckedItem{Item: b.item(task), Why: why})
		}
	}
	data.Why = sharedReason(data.Unknown)
	for _, task := range checked {
		if last := task.Latest(ledger.EvChecked); last.Stale {
			data.Origin = wording.Origin{Stale: true, Seen: last.Date}
		}
	}
	b.redMainLines(checked)
	data.Hold = data.Count - len(data.Fell) - len(data.Unknown)
	if data.Count > 0 || pool > 0 && !b.continued {
		e.firstOnly = data.Count == 0
		b.add(e, lineOf(wording.Reverified, data))
	}
}

// redMainLines gives one line to each project whose main line fails for something that is no closure's fault.
func (b *builder) redMainLines(checked []*ledger.Item) {
	latest := map[string]*ledger.Item{}
	for _, task := range checked {
		last, other := task.Latest(ledger.EvChecked), latest[task.Project()]
		if other == nil || last.TS.After(other.Latest(ledger.EvChecked).TS) && last.Commit != other.Latest(ledger.EvChecked).Commit ||
			last.Red != "" && last.Commit == other.Latest(ledger.EvChecked).Commit {
			latest[task.Project()] = task
		}
	}
	for _, project := range slices.Sorted(maps.Keys(latest)) {
		if red := latest[project].Latest(ledger.EvChecked).Red; red != "" {
			data := wording.MainRedData{Project: project, Failure: red}
			b.add(entry{key: "red:" + project, rank: rankReverified}, lineOf(wording.MainRed, data))
		}
	}
}

// sharedReason returns why the closures could not be checked if that is the same for all, and else "".
func sharedReason(unchecked []wording.UncheckedItem) (why templates.Text) {
	for i, item := range unchecked {
		if i > 0 && item.Why != why {
			return ""
		}
		why = item.Why
	}
	return why
}

func (b *builder) fellLine(task *ledger.Item, fall *ledger.Event) line {
	data := wording.FellData{NewsData: wording.NewsData{Item: b.item(task), Link: b.link(task), Detail: fall.Detail, Text: fall.Text}}
	if later := proof.TookTestOf(b.State, task); later != nil {
		data.TestTakenBy = later.Label
	}
	return lineOf(wording.Fell, data)
}
