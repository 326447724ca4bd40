package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// maxBriefing is about 2,000 tokens in any language. The sections' own limits
// keep a Briefing within 60 lines.
const maxBriefing = 6000

// nextInBriefing is how much of the queue a Briefing shows.
const nextInBriefing = 5

// A Briefing is the start of a working session.
type Briefing struct {
	Sections []Section `json:"sections"`
}

// A Section is one part of a Briefing.
type Section struct {
	Name   string   `json:"name"`
	Lines  []string `json:"lines"`
	Hidden int      `json:"hidden,omitzero"`

	heading advice.Text
	rest    advice.Text   // where to find what is hidden
	lines   []advice.Text // Lines, before they are worded
}

func (b Briefing) String() string { return b.Word(advice.CommandLine{}) }

// Word implements advice.Wordable.
func (b Briefing) Word(style advice.Style) string {
	var lines []string
	for _, section := range b.Sections {
		indent := ""
		if !section.heading.Empty() {
			lines = append(lines, section.title().Word(style))
			indent = "  "
		}
		for _, line := range section.lines {
			lines = append(lines, indent+line.Word(style))
		}
	}
	return strings.Join(lines, "\n")
}

func (s Section) title() advice.Text {
	switch {
	case s.Hidden == 0:
		return advice.Say("%s:", s.heading)
	case s.rest.Empty():
		return advice.Say("%s (%d more):", s.heading, s.Hidden)
	default:
		return advice.Say("%s (%d more: %s):", s.heading, s.Hidden, s.rest)
	}
}

// Session has the verbs that tell an agent what it must know.
type Session struct {
	store.Store
	Here
	Runs     Runs
	Sessions sessions.Board
	Under    sessions.Program       // in whose shell the verb runs, if any
	Alerts   func() []outbox.Record // those that stand
	Faults   func() []string        // ulika's own
	Recheck  func(context.Context) ([]ledger.Event, error)
	SeenDir  string // remembers what each session was handed
	Disk     disk.Disk
}

// OpenInput says how to open a session.
type OpenInput struct {
	ProjectInput
	Short    bool   `json:"short,omitempty" jsonschema:"briefer" help:"one line a section, and run no proof"`
	NoProofs bool   `json:"-"`
	Session  string `json:"-"`
	Unasked  bool   `json:"-"` // a hook opens it, in whatever folder the agent was started
}

// A part is a Section before it is cut to size.
type part struct {
	name    string
	heading advice.Text
	rest    advice.Text
	most    int
	entries []update
}

// Open tells an agent what is wrong, what is new and what is next.
func (s Session) Open(ctx context.Context, in OpenInput) (Briefing, error) {
	faults := s.Faults()
	if !in.Short && !in.NoProofs {
		if _, err := s.Recheck(ctx); err != nil {
			faults = append(faults, "Re-verification failed: "+err.Error())
		}
	}
	state, err := s.live(ctx, s.Store, ledger.Recent(s.Now()))
	if err == nil {
		state, err = s.view(state, in.Project)
	}
	if err != nil {
		return Briefing{}, err
	}
	known := s.seenBy(in.Session)
	if in.Unasked && s.nothingConcernsCaller(state, known) {
		return Briefing{}, nil
	}
	agents := s.agentLines(state, in.Session, cmp.Or(in.Project, s.Caller.Project))
	parts := s.parts(ctx, state, faults, known, agents)
	if in.Short {
		for i := range parts {
			parts[i].most = 1
		}
	}
	briefing, keys := fit(parts)
	for _, u := range s.updates(state) {
		if u.kind == promiseDue { // the promises above cover it
			keys = append(keys, u.key)
		}
	}
	s.markSeen(in.Session, keys)
	return briefing, nil
}

// fit cuts parts to the greatest width at which they keep within maxBriefing. It also returns the keys of the updates shown.
func fit(parts []part) (briefing Briefing, keys []string) {
	for width := 100; width >= 10; width -= 15 {
		briefing, keys = cut(parts, width)
		if len(briefing.String()) <= maxBriefing {
			break
		}
	}
	return briefing, keys
}

func cut(parts []part, width int) (briefing Briefing, keys []string) {
	for _, p := range parts {
		shown := p.entries[:min(len(p.entries), p.most)]
		if len(shown) == 0 {
			continue
		}
		section := Section{Name: p.name, Hidden: len(p.entries) - len(shown), heading: p.heading, rest: p.rest}
		for _, entry := range shown {
			line := entry.line(width)
			section.lines = append(section.lines, line)
			section.Lines = append(section.Lines, line.String())
			if entry.key != "" {
				keys = append(keys, entry.key)
			}
		}
		briefing.Sections = append(briefing.Sections, section)
	}
	return briefing, keys
}

// parts returns all that a briefing could say, in its order.
func (s Session) parts(ctx context.Context, state *ledger.State, faults []string, known seen, agents []string) []part {
	now := s.Now()
	updates := s.updates(state)
	if problems, count := state.Problems(); count > 0 {
		first := problems[0]
		faults = append(faults, fmt.Sprintf("Unreadable ledger lines: %d. Line %d: %s", count, first.Line, first.Reason))
	}
	heading := advice.Plain
	see := func(verb string) advice.Text { return advice.Say("%s", advice.Run(verb)) }
	resume := advice.Run("runs resume", advice.Operand("key", "KEY"))
	return []part{
		{name: "stop", most: 1, entries: plain(s.stopLines(state)...)},
		{name: "faults", most: 4, entries: plain(faults...)},
		{name: "red", most: 1, entries: plain(redLines(state, now)...)},
		{
			name: "promises", heading: heading("Broken and burning promises"), rest: see("list"), most: 5,
			entries: s.openRows(state, ledger.Promise, func(it *ledger.Item) bool { return it.Burning(now) }),
		},
		{
			name: "suspects", heading: advice.Say("Sent, and sounds like a promise; %s", howToMark("MSG")),
			rest: see("scan-sent"), most: 4, entries: suspectLines(state),
		},
		{
			name: "decisions", heading: heading("Since the last open"), rest: advice.Plain("open again"), most: 7,
			entries: untold(updates, known, decision, closureFell),
		},
		{name: "alerts", heading: heading("Live alerts"), rest: see("doctor"), most: 4, entries: untold(updates, known, alert)},
		{
			name: "owner", heading: advice.Say("From the owner; %s", howToDeal()), rest: see("inbox"), most: 5,
			entries: untold(updates, known, ownersWords, inInbox),
		},
		{
			name: "stalled", heading: heading("Stalled"), rest: see("list"), most: 4,
			entries: s.openRows(state, ledger.Task, func(it *ledger.Item) bool { return state.Stalled(it, now) }),
		},
		{
			name: "asks", heading: heading("Waiting for the owner"), rest: see("list"), most: 3,
			entries: s.openRows(state, ledger.Ask, (*ledger.Item).Open),
		},
		{name: "unmerged", heading: heading("Closed, but not merged"), rest: see("list"), most: 2, entries: unmergedLines(state)},
		{
			name: "runs", heading: advice.Say("Sub-agent runs in trouble; %s", resume),
			rest: see("runs"), most: 3, entries: s.Runs.troubled(ctx, state),
		},
		{name: "agents", heading: heading("Agents"), most: 4, entries: plain(agents...)},
		{name: "next", heading: heading("Next"), most: nextInBriefing, entries: s.nextLines(state)},
		{name: "reverified", heading: heading("Re-verified"), most: 3, entries: lastChecks(state)},
	}
}

// untold returns the updates of some kinds that an agent has not seen. An alert, and a message in the inbox,
// are told for as long as they stand.
func untold(updates []update, known seen, kinds ...kind) []update {
	var entries []update
	for _, u := range updates {
		stands := u.kind == alert || u.kind == inInbox
		if slices.Contains(kinds, u.kind) && (stands || !known.has(u)) {
			entries = append(entries, u)
		}
	}
	return entries
}

func (s Session) openRows(state *ledger.State, t ledger.Type, wanted func(*ledger.Item) bool) []update {
	var entries []update
	for _, it := range state.Open(t) {
		if wanted(it) {
			words := func(width int) string { return row(s.Store, state, it, "").Line(width) }
			entries = append(entries, update{line: plainLine(words)})
		}
	}
	return entries
}

func (s Session) nextLines(state *ledger.State) []update {
	var entries []update
	for _, row := range firstRows(s.Store, state, s.queue(state, s.Now()), nextInBriefing) {
		note := ""
		if task, err := state.Find(row.ID); err == nil && task.Latest(ledger.EvNote) != nil {
			note = task.Latest(ledger.EvNote).Text
		}
		words := func(width int) string {
			return row.Line(width) + text.If(note != "", " · last note: "+text.Short(note, 2*width))
		}
		entries = append(entries, update{line: plainLine(words)})
	}
	if len(entries) == 0 {
		return plain("Nothing is in the queue.")
	}
	return entries
}

func suspectLines(state *ledger.State) []update {
	var entries []update
	for _, it := range state.Open(ledger.Suspect) {
		words := func(width int) string { return it.Origin().Msg + " " + text.Short(it.Title, width) }
		entries = append(entries, update{line: plainLine(words)})
	}
	return entries
}

// unmergedLines leaves out work with a pull request, which is the owner's to merge.
func unmergedLines(state *ledger.State) []update {
	var lines []string
	for _, it := range state.Only(func(it *ledger.Item) bool { return it.AwaitsMerge() && it.Link() == "" }).All("") {
		lines = append(lines, fmt.Sprintf("%s %s: %s", it.Label, text.Short(it.Title, 60), whereabouts(it.End)))
	}
	return plain(lines...)
}

// plain makes entries of whole sentences, which get more room than a title.
func plain(lines ...string) []update {
	var entries []update
	for _, line := range lines {
		words := func(width int) string { return text.Short(line, 100+width) }
		entries = append(entries, update{line: plainLine(words)})
	}
	return entries
}

func redLines(state *ledger.State, now time.Time) (lines []string) {
	if idle := state.Idle(now); idle > 0 {
		lines = append(lines, fmt.Sprintf("RED: no done or note for %d h.", int(idle.Hours())))
	}
	return lines
}

// lastChecks returns the latest re-verification.
func lastChecks(state *ledger.State) (entries []update) {
	var latest time.Time
	for _, task := range state.All(ledger.Task) {
		e := task.Latest(ledger.EvChecked)
		if e == nil || e.TS.Before(latest) {
			continue
		}
		if e.TS.After(latest) {
			latest = e.TS
			entries = nil
		}
		words := func(width int) string {
			title := text.Short(task.Title, width)
			return fmt.Sprintf("%s %s · %s at %s", task.Label, title, recheckOutcome(e), e.TS.Format("02.01 15:04"))
		}
		entries = append(entries, update{line: plainLine(words)})
	}
	return entries
}

func recheckOutcome(checked *ledger.Event) string {
	switch checked.Result {
	case proof.OK:
		return "holds"
	case proof.Fail:
		return "FELL"
	default:
		return "could not be checked"
	}
}
