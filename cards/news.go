package cards

import (
	"cmp"
	"slices"

	"ulika/ledger"
	"ulika/ledger/proof"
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

// tellOne uses the template that is named as the topic.
func (b *builder) tellOne(n ledger.News) {
	e := entry{key: n.Event.Key(), rank: rankAside, tells: []string{n.Ref}}
	data := templates.Data{"Title": n.Event.Title}
	if n.Item != nil {
		data = with(Describe(n.Item), templates.Data{"Link": b.link(n.Item), "Detail": n.Event.Detail})
	}
	data["Text"] = n.Event.Text
	switch n.Topic {
	case ledger.Broken:
		e.rank, data = rankBroken, b.brokenData(n.Item)
	case ledger.Fell:
		e.rank = rankRed
	case ledger.Defaulted, ledger.Relayed:
		e.rank = rankDecided
		b.decision(n, &e, data)
	case ledger.CommandFailed:
		e.rank = rankDecided
		with(data, DescribeCommand(n.Item, n.Event))
	case ledger.Closure:
		b.closure(n.Item, &e, data)
	case ledger.KeptOnWord:
		e.rank = rankOnWord
	case ledger.Attempt:
		e.rank, data["Evidence"] = rankAttempt, b.Proofs.Has(n.Event.ProofFile)
	case ledger.DueMoved:
		data["MovedTo"] = n.Event.Due
	default:
	}
	b.add(e, string(n.Topic), data)
}

// DescribeCommand returns the template data of a ran event.
func DescribeCommand(ask *ledger.Item, ran *ledger.Event) templates.Data {
	return with(Describe(ask), templates.Data{"Choice": ask.Branch(ran.What), "Undo": ran.What == "undo", "Unknown": ran.Result != proof.Fail})
}

func (b *builder) decision(n ledger.News, e *entry, data templates.Data) {
	ask := n.Item
	undone := ask.End != n.Event
	rival := slices.ContainsFunc(b.State.All(ledger.Ask), func(other *ledger.Item) bool {
		return other != ask && other.Undoable() && !other.Confirmed && !other.ToldLongAgo(b.Now)
	})
	with(data, templates.Data{
		"Choice": ask.Branch(n.Event.Choice), "Quote": n.Event.Text, "Undone": undone, "Confirmed": ask.Confirmed, "NameIt": rival,
		"Pending": ask.NextStep() != nil || len(b.State.Followups(ask)) > 0, "Shown": "", "Silence": "",
	})
	if shown := ask.ShownBefore(n.Event); shown != nil {
		data["Shown"], data["Silence"] = shown.TS, n.At.Sub(shown.TS)
	}
	if !undone && !ask.Confirmed {
		e.buttons = b.buttons(ask, "undo")
	}
}

// DescribeClosure returns the template data of a closed task and the grade of its evidence.
func DescribeClosure(task *ledger.Item, proofs proof.Files) templates.Data {
	grade := proofs.Grade(task)
	return with(Describe(task), templates.Data{
		"Detail": task.End.Detail, "Link": templates.Text(""),
		"OnWord": grade.OnWord, "OwnCheck": grade.OwnCheck, "ExitOnly": grade.ExitOnly, "PassedBefore": grade.PassedBefore, "CheckChanged": grade.CheckChanged,
	})
}

func (b *builder) closure(task *ledger.Item, e *entry, data templates.Data) {
	with(data, DescribeClosure(task, b.Proofs))["Link"] = b.link(task)
	if e.rank = rankClosure; data["OnWord"] == true {
		e.rank = rankOnWord
	}
	for _, p := range proof.Closing(task) {
		if p.Form == proof.URL && templates.Linkable(p.Target) {
			data["Link"] = templates.Verbatim(p.Target)
			break
		}
	}
}

// link opens the chat with the bot and sends it the id.
func (b *builder) link(it *ledger.Item) templates.Text {
	if b.Bot == "" {
		return ""
	}
	return templates.Verbatim("https://t.me/" + b.Bot + "?start=" + it.Label)
}

// reverified sums up the re-checks that no evening card has told. Each closure
// that fell has a line of its own too, which is what tells it.
func (b *builder) reverified() {
	e := entry{key: "reverified", rank: rankReverified}
	pool := len(proof.Pool(b.State, b.Now))
	var checked []*ledger.Item
	results := map[*ledger.Item]string{} // a closure counts once, by its fall or else its latest check
	for _, n := range b.news {
		if n.Topic == ledger.Rechecked {
			e.tells = append(e.tells, n.Ref)
		} else if n.Topic != ledger.Fell {
			continue
		}
		if _, again := results[n.Item]; !again {
			checked = append(checked, n.Item)
		}
		if pool = cmp.Or(n.Event.Pool, pool); results[n.Item] != proof.Fail {
			results[n.Item] = n.Event.Result
		}
	}
	var fell, unknown []templates.Data
	for _, task := range checked {
		if results[task] == proof.Fail {
			fell = append(fell, Describe(task))
		} else if results[task] != proof.OK {
			unknown = append(unknown, Describe(task))
		}
	}
	if count := len(checked); count > 0 || pool > 0 && !b.continued {
		b.add(e, "reverified", templates.Data{"Count": count, "Pool": max(pool, count), "Fell": fell, "Unknown": unknown})
	}
}
