// Package cards turns the ledger's state into the owner's cards: lines that
// fit, and a record of what those lines tell.
package cards

import (
	"slices"
	"time"

	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
	"ulika/templates"
)

// MaxLines is the most lines in a card. Each is at most templates.LineWidth.
const MaxLines = 12

// A Kind is a kind of card.
type Kind string

// The kinds. Status answers the owner's "status". Alone carries what cannot wait
// for a card, and has no heading.
const (
	Morning Kind = "morning"
	Midday  Kind = "midday"
	Evening Kind = "evening"
	Status  Kind = "status"
	Alone   Kind = "alone"
)

// Daily returns the three cards of a day, in order.
func Daily() []Kind { return []Kind{Morning, Midday, Evening} }

// An Input is all that a card is made from. Only State, Now and Words are required.
type Input struct {
	State   *ledger.State // read with ledger.Recent
	Now     time.Time
	Words   *templates.Set
	Proofs  proof.Files
	Quiet   schedule.Quiet
	RedTags []string

	Bot      string    // the bot's username, for links to proofs
	Shared   bool      // the chat is shared, so a bare letter would not be heard
	NoCards  bool      // no daily card will carry a question or a default
	LastCard time.Time // when a card was last printed, where the ledger has no record of it
	Alerts   []Alert

	// Costs has what each ask's cost command printed, by the ask's Key.
	Costs map[string]string
}

// An Alert is a live alert, or with an End, one that was over before the owner heard of it.
type Alert struct {
	Key, What  string
	Since, End time.Time
	Times      int // that it came and went between them
}

// A Card is one message. One with no lines is silence.
type Card struct {
	Kind    Kind
	Lines   []templates.Text
	Buttons [][]string
	Hidden  int
	Shown   []string // the keys of its lines, for More
	Lapsed  []string // the keys of the ended alerts that it tells

	continued bool
	told      []string
	asked     []showing
}

type showing struct {
	ask      *ledger.Item
	deadline time.Time
}

// Build makes a card.
func Build(kind Kind, in Input) Card { return build(kind, in, nil, false) }

// More makes the next message of what a card hid, given the Shown of all its
// messages so far. It is made afresh, so it is true now.
func More(kind Kind, in Input, shown []string) Card { return build(kind, in, shown, true) }

// Text returns the whole card.
func (c Card) Text() templates.Text { return templates.Join(c.Lines...) }

// Receipts returns the events that record the card's confirmed delivery in a
// message, given the state as it is now. Only a line that was in it counts.
func (c Card) Receipts(state *ledger.State, msg string, date time.Time) []ledger.Event {
	if c.Kind == Status {
		return nil
	}
	events := []ledger.Event{{Ev: "told", Msg: msg, Card: string(c.Kind), Events: c.told}}
	if c.continued {
		events[0].What = "more"
	}
	for _, shown := range c.asked {
		events = append(events, state.Deliver(shown.ask, msg, date, shown.deadline)...)
	}
	return events
}

func build(kind Kind, in Input, shown []string, continued bool) Card {
	b := &builder{Input: in, write: in.Words.At(in.Now), news: in.State.News(in.Now), continued: continued}
	switch kind {
	case Morning:
		b.morning()
	case Midday:
		b.midday()
	case Evening:
		b.evening()
	case Status:
		b.status()
	case Alone:
		b.alone()
	}
	b.entries = slices.DeleteFunc(b.entries, func(e entry) bool { return slices.Contains(shown, e.key) })
	if len(b.entries) == 0 {
		return Card{Kind: kind}
	}
	card := b.render(kind)
	// An override can fail only when it is rendered, so this comes last.
	if problems := in.Words.Problems(); len(problems) > 0 && slices.Contains(Daily(), kind) && !continued {
		b.add(entry{key: "template", rank: rankNotice}, "template-broken", templates.Data{"File": problems[0].File})
		card = b.render(kind)
	}
	return card
}

// Button returns the label of the button for a word that names no item. In a
// shared chat only a command addressed to the bot is heard.
func Button(write templates.Writer, word, bot string, shared bool) string {
	if shared && bot != "" {
		return "/" + write.Word("word-"+word) + "@" + bot
	}
	return write.Word("word-" + word)
}
