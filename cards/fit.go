package cards

import (
	"cmp"
	"slices"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// A rank decides which entries get room on a full card. Its hundreds are a tier,
// which is served before the next. Within a tier the ranks take turns, so that
// twenty broken promises do not push out the only default.
type rank int

func (r rank) tier() int { return int(r) / 100 }

const (
	rankQuestion rank = 100 + iota
	rankRed
	rankBroken
	rankDecided
	rankReverified

	rankWaiting rank = 200 + iota
	rankHands
	rankOnWord
	rankNotice

	rankBuild rank = 300 + iota
	rankMove
	rankOverdue
	rankClosure
	rankAttempt
	rankAside

	rankOld rank = 400 // news of an earlier day
)

const (
	maxHands = 5     // entries of rankHands in a card's first message
	indent   = "   " // of an entry's lines after its first
	day      = 24 * time.Hour
)

// An entry is one thing on a card. It is shown whole or hidden whole.
type entry struct {
	key     string // by which More knows that it was shown
	rank    rank
	project string
	lines   []line
	buttons []string
	quotes  Question // if its line has one
	// firstOnly is set if More would not bring it, so it is not counted among the hidden.
	firstOnly bool
	// countable is set if an evening card with no room for it tells it by counting it.
	countable bool

	// What is recorded once it is delivered.
	tells    []string     // the Refs of its news
	ask      *ledger.Item // the ask that it shows
	deadline time.Time    // the deadline that it states for that ask
	lapsed   string       // the key of the ended alert that it tells

	task   *wording.TaskData // so that moves can share a line
	merged []string          // the keys of the moves that share its line
}

// A line renders itself within a width. Only those that are shown are rendered.
type line func(write templates.Writer, width int) templates.Text

func lineOf[T any](template wording.Template[T], data T) line {
	return func(write templates.Writer, width int) templates.Text { return template.Fit(write, data, width) }
}

// A builder collects a card's entries in the order in which they are shown.
type builder struct {
	Input
	write     templates.Writer
	news      []ledger.News
	projects  map[string]string     // see projectsOf
	left      map[*ledger.Item]bool // the tasks that agents have left half way
	entries   []entry
	continued bool // the card is an answer to "more"

	answerable, undoable []*ledger.Item // the asks that a bare letter, or a bare "undo", could be meant for
}

func (b *builder) add(e entry, lines ...line) {
	e.lines = lines
	e.project = b.projects[e.key]
	b.entries = append(b.entries, e)
}

// render lays out as many entries as fit under the heading, which may be "".
func (b *builder) render(kind Kind, heading wording.Word) Card {
	card := Card{Kind: kind, Project: b.Project, continued: b.continued}
	if heading != "" {
		card.Lines = append(card.Lines, heading.Line(b.write))
	}
	card.Lines = append(card.Lines, b.stopLine()...)
	var hidden []entry
	card.entries, hidden = fit(b.entries, MaxLines-len(card.Lines), b.continued)
	card.Hidden = countOf(hidden)
	card.Counted = toldByCount(kind, hidden)
	for _, e := range card.entries {
		prefix := templates.Text("")
		for _, render := range e.lines {
			card.Lines = append(card.Lines, prefix+render(b.write, templates.LineWidth-len(prefix)))
			prefix = indent
		}
		card.Shown = append(card.Shown, e.key)
		card.Shown = append(card.Shown, e.merged...)
		if e.lapsed != "" {
			card.Lapsed = append(card.Lapsed, e.lapsed)
		}
		if e.quotes.Text != "" {
			card.Questions = append(card.Questions, e.quotes)
		}
		isRepeat := slices.ContainsFunc(card.Buttons, func(row []string) bool { return slices.Equal(row, e.buttons) })
		if len(e.buttons) > 0 && !isRepeat {
			card.Buttons = append(card.Buttons, e.buttons)
		}
	}
	var last []string
	if card.Hidden > 0 {
		card.Lines = append(card.Lines, b.hiddenLine(hidden))
		last = append(last, Button(b.write, "more", b.Bot, b.Shared))
	}
	// Every card has this button, so that its keyboard replaces that of the card before.
	card.Buttons = append(card.Buttons, append(last, Button(b.write, "status", b.Bot, b.Shared)))
	return card
}

// fit returns the entries that get room. If not all do, the moves share a line,
// and if that is not enough, a line is left for saying how many are hidden.
func fit(entries []entry, room int, continued bool) (shown, hidden []entry) {
	if shown, hidden = choose(entries, room, continued); len(hidden) == 0 {
		return shown, nil
	}
	merged := map[string]bool{}
	for _, e := range entries {
		if !merged[e.project] {
			entries = mergeMoves(entries, e.project)
			merged[e.project] = true
		}
	}
	if shown, hidden = choose(entries, room, continued); len(hidden) == 0 {
		return shown, nil
	}
	return choose(entries, room-1, continued)
}

// choose gives out room by rank, and returns the entries that got some, in card order.
func choose(entries []entry, room int, continued bool) (shown, hidden []entry) {
	type claim struct{ index, tier, turn int }
	type queue struct {
		rank
		project string
	}
	claims := make([]claim, len(entries))
	turns := map[queue]int{}
	for i, e := range entries {
		claims[i] = claim{i, e.rank.tier(), turns[queue{e.rank, e.project}]}
		turns[queue{e.rank, e.project}]++
	}
	byTurn := func(x, y claim) int {
		return cmp.Or(x.tier-y.tier, x.turn-y.turn, int(entries[x.index].rank-entries[y.index].rank))
	}
	slices.SortStableFunc(claims, byTurn)
	// Each project's first claim joins the first turn of all, so that a busy project cannot crowd a quiet one out.
	served := map[string]bool{"": true}
	for i, c := range claims {
		if project := entries[c.index].project; !served[project] {
			claims[i].tier = rankQuestion.tier()
			served[project] = true
		}
	}
	slices.SortStableFunc(claims, byTurn)
	chosen := make([]bool, len(entries))
	for _, c := range claims {
		e := entries[c.index]
		tooManyHands := e.rank == rankHands && c.turn >= maxHands && !continued
		if len(e.lines) <= room && !tooManyHands {
			chosen[c.index] = true
			room -= len(e.lines)
		}
	}
	for i, e := range entries {
		if chosen[i] {
			shown = append(shown, e)
		} else if !e.firstOnly {
			hidden = append(hidden, e)
		}
	}
	return shown, hidden
}

// mergeMoves puts a project's moves on one line, in the place of the first.
func mergeMoves(entries []entry, project string) []entry {
	isMove := func(e entry) bool { return e.rank == rankMove && e.project == project }
	shared := entry{key: "moves" + project, rank: rankMove, project: project}
	var moves []wording.TaskData
	for _, e := range entries {
		if isMove(e) {
			moves = append(moves, *e.task)
			shared.merged = append(shared.merged, e.key)
			if shared.buttons == nil {
				shared.buttons = e.buttons
			}
		}
	}
	if len(moves) < 2 {
		return entries
	}
	shared.lines = []line{lineOf(wording.Moves, wording.MovesData{Moves: moves})}
	others := slices.DeleteFunc(slices.Clone(entries), isMove)
	return slices.Insert(others, slices.IndexFunc(entries, isMove), shared)
}
