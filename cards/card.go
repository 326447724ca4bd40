// Package cards turns the ledger's state into the owner's cards: lines that
// fit, and a record of what those lines tell.
package cards

import (
	"cmp"
	"slices"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
	"ulika/templates"
)

// MaxLines is the most lines in a card. Each is at most templates.LineWidth.
const MaxLines = 12

// A Kind is a kind of card.
type Kind string

// The kinds. Status, List and Week answer those words of the owner's. Alone carries
// what cannot wait for a card, and has no heading. Return tells what happened while the owner was away.
const (
	Morning Kind = "morning"
	Midday  Kind = "midday"
	Evening Kind = "evening"
	Status  Kind = "status"
	List    Kind = "list"
	Week    Kind = "week"
	Alone   Kind = "alone"
	Return  Kind = ledger.CardReturn
)

// Daily returns the three cards of a day, in order.
func Daily() []Kind { return []Kind{Morning, Midday, Evening} }

// An Input is all that a card is made from. With no State a card is silence, and
// with no Words it is in English.
type Input struct {
	State   *ledger.State // read with ledger.Recent
	Now     time.Time
	Words   *templates.Set
	Proofs  proof.Files
	Quiet   schedule.Quiet
	RedTags []string

	Bot      string    // the bot's username, for links to proofs
	Shared   bool      // the chat is shared, so a bare letter would not be heard
	Group    bool      // it is a group, where plain text may not reach the bot at all
	NoCards  bool      // no daily card will carry a question or a default
	LastCard time.Time // when a card was last printed, where the ledger has no record of it
	Alerts   []Alert
	Agents   []Agent
	Untasked []Untasked
	Heard    time.Time         // when any agent's hook last ran
	Reader   bool              // a second reader is set
	Counted  []string          // the Counted of the card that More continues
	Auto     *wording.AutoData // nil unless agents may start by themselves, or did today
	Gap      *wording.GapData  // nil unless messages were lost, and the owner has not been told
	Project  string            // to which a List is limited

	// Progress is when an agent last did work that the ledger does not show, such as a commit.
	Progress time.Time
	// RunsFailed counts today's woken agents whose program failed with nothing to show.
	RunsFailed int

	// Tokens has what each project used in the last seven days, the most first.
	Tokens []TokenShare

	// Origins has, by a closure's Key, the forge that cannot be reached to see whether it was merged.
	Origins map[string]wording.Origin

	// Costs has what each ask's cost command printed, by the ask's Key.
	Costs map[string]string
}

// An Alert is a live alert, or with an End, one that was over before the owner heard of it.
type Alert struct {
	Key, What  string
	Since, End time.Time
	Times      int // that it came and went between them
}

// A TokenShare is the tokens of one project, or with no name, of the work outside any.
type TokenShare struct {
	Project string
	Tokens  int
	Unknown bool // it may have used more
}

// A Card is one message. One with no lines is silence.
type Card struct {
	Kind    Kind
	Project string // that of its Input
	Lines   []templates.Text
	Buttons [][]string
	Hidden  int
	Shown   []string // the keys of its lines, for More
	Counted []string // the Refs of the news that it tells only by counting
	Lapsed  []string // the keys of the ended alerts that it tells

	// Questions are the agents' own that its lines quote.
	Questions []Question

	continued bool
	entries   []entry // those shown
}

// A Question is one on which an agent stopped. It is no ask, so only words answer it.
type Question struct{ Project, Text string }

// Build makes a card.
func Build(kind Kind, in Input) Card { return build(kind, in, nil, false) }

// More makes the next message of what a card hid, given the Shown of all its
// messages so far. It is made afresh, so it is true now.
func More(kind Kind, in Input, shown []string) Card { return build(kind, in, shown, true) }

// Text returns the whole card.
func (c Card) Text() templates.Text { return templates.Join(c.Lines...) }

const gapKey = "gap"

// TellsGap reports whether the card has the line of its Input's Gap.
func (c Card) TellsGap() bool { return slices.Contains(c.Shown, gapKey) }

// Receipts returns the events that record the card's confirmed delivery in a
// message, given the state as it is now. Only what it showed or counted is told.
func (c Card) Receipts(state *ledger.State, msg string, date time.Time) []ledger.Event {
	if c.Kind == Status || c.Kind == List || c.Kind == Week {
		return nil
	}
	refs := slices.Clone(c.Counted)
	var deliveries []ledger.Event
	for _, e := range c.entries {
		refs = append(refs, e.tells...)
		if e.ask != nil {
			deliveries = append(deliveries, state.Deliver(e.ask, msg, date, e.deadline)...)
		}
	}
	told := ledger.NewTold(msg, string(c.Kind), refs)
	if c.continued {
		told = ledger.NewToldMore(msg, string(c.Kind), refs)
	}
	return append([]ledger.Event{told}, deliveries...)
}

func build(kind Kind, in Input, shown []string, continued bool) Card {
	spec, known := kinds()[kind]
	if !known || in.State == nil {
		return Card{Kind: kind}
	}
	in.Words = cmp.Or(in.Words, &templates.Set{})
	b := &builder{Input: in, write: in.Words.At(in.Now), news: in.State.NewsWith(in.Now, in.Counted), continued: continued}
	slices.SortStableFunc(b.news, func(x, y ledger.News) int { return cmp.Compare(b.age(x), b.age(y)) })
	b.projects = projectsOf(in.State, b.news)
	b.left = map[*ledger.Item]bool{}
	for _, agent := range in.Agents {
		for _, task := range agent.HalfWay {
			b.left[task] = true
		}
	}
	for _, ask := range in.State.All(ledger.Ask) {
		if ask.Open() && ask.Decision() && (ask.FirstShown != nil || ask.Origin().Irreversible) {
			b.answerable = append(b.answerable, ask)
		}
		if ask.Undoable() && !ask.Confirmed && !ask.ToldLongAgo(in.Now) {
			b.undoable = append(b.undoable, ask)
		}
	}
	spec.fill(b)
	b.entries = slices.DeleteFunc(b.entries, func(e entry) bool { return slices.Contains(shown, e.key) })
	switch {
	case len(b.entries) == 0:
		return Card{Kind: kind}
	case continued:
		return b.render(kind, wording.Continued)
	}
	if in.Gap != nil && slices.Contains(Daily(), kind) {
		b.add(entry{key: gapKey, rank: rankRed, firstOnly: true}, lineOf(wording.Gap, *in.Gap))
	}
	card := b.render(kind, spec.heading)
	// Some overrides fail only when they are rendered, so the card is rendered first.
	if problems := in.Words.Problems(); len(problems) > 0 && slices.Contains(Daily(), kind) {
		data := wording.TemplateBrokenData{File: problems[0].File}
		b.add(entry{key: "template", rank: rankNotice, firstOnly: true}, lineOf(wording.TemplateBroken, data))
		return b.render(kind, spec.heading)
	}
	return card
}

// age puts today's news first: it is 0 for that, and 1 for older news. What must be told by name stays in order.
func (b *builder) age(n ledger.News) int {
	if n.At.Before(schedule.Midnight(b.Now)) && !mustBeNamed(n.Topic) {
		return 1
	}
	return 0
}

// Button returns the label of the button for a word that names no item, "more" or
// "status". In a shared chat only a command addressed to the bot is heard.
func Button(write templates.Writer, word, bot string, shared bool) string {
	if shared && bot != "" {
		return "/" + word + "@" + bot // Telegram knows a command only in Latin letters
	}
	return wording.Button(word).Plain(write)
}
