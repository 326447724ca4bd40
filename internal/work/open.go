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
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
)

// maxBriefing is about 2,000 tokens in any language. The sections' own limits
// keep a Briefing within 60 lines.
const maxBriefing = 6000

// A Briefing is the start of a working session.
type Briefing struct {
	Sections []Section `json:"sections"`
}

// A Section is one part of a Briefing.
type Section struct {
	Name   string   `json:"name"`
	Lines  []string `json:"lines"`
	Hidden int      `json:"hidden,omitzero"`

	heading, rest string
}

func (b Briefing) String() string {
	var lines []string
	for _, section := range b.Sections {
		indent := ""
		if heading := section.heading; heading != "" {
			if section.Hidden > 0 {
				heading += fmt.Sprintf(" (%d more%s)", section.Hidden, text.If(section.rest != "", ": "+section.rest))
			}
			lines, indent = append(lines, heading+":"), "  "
		}
		for _, line := range section.Lines {
			lines = append(lines, indent+line)
		}
	}
	return strings.Join(lines, "\n")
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
	Short    bool   `json:"short,omitempty" help:"one line a section, and run no proof"`
	NoProofs bool   `json:"-"`
	Session  string `json:"-"`
	Unasked  bool   `json:"-"` // a hook opens it, in whatever folder the agent was started
}

// A part is a Section before it is cut to size.
type part struct {
	name, heading, rest string
	most                int
	entries             []update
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
	if in.Unasked && s.bystander(state, known) {
		return Briefing{}, nil
	}
	parts := s.parts(ctx, state, faults, known, plain(s.agentLines(state, in.Session, cmp.Or(in.Project, s.Caller.Project))...))
	for i := range parts {
		if in.Short {
			parts[i].most = 1
		}
	}
	var briefing Briefing
	var keys []string
	for width := 100; width >= 10; width -= 15 {
		if briefing, keys = cut(parts, width); len(briefing.String()) <= maxBriefing {
			break
		}
	}
	for _, u := range s.updates(state) {
		if u.kind == promiseDue { // the promises above cover it
			keys = append(keys, u.key)
		}
	}
	s.markSeen(in.Session, keys)
	return briefing, nil
}

func cut(parts []part, width int) (briefing Briefing, keys []string) {
	for _, p := range parts {
		section := Section{Name: p.name, Hidden: max(0, len(p.entries)-p.most), heading: p.heading, rest: p.rest}
		for _, entry := range p.entries[:min(len(p.entries), p.most)] {
			if section.Lines = append(section.Lines, entry.line(width)); entry.key != "" {
				keys = append(keys, entry.key)
			}
		}
		if len(section.Lines) > 0 {
			briefing.Sections = append(briefing.Sections, section)
		}
	}
	return briefing, keys
}

func (s Session) parts(ctx context.Context, state *ledger.State, faults []string, known seen, agents []update) []part {
	now, updates := s.Now(), s.updates(state)
	fresh := func(kinds ...kind) []update {
		return slices.DeleteFunc(slices.Clone(updates), func(u update) bool {
			_, old := known[u.key]
			return !slices.Contains(kinds, u.kind) || old && u.kind != alert && u.kind != inInbox
		})
	}
	rows := func(t ledger.Type, wanted func(*ledger.Item) bool) (entries []update) {
		for _, it := range state.Open(t) {
			if wanted(it) {
				entries = append(entries, update{line: func(width int) string { return row(s.Store, state, it, "").Line(width) }})
			}
		}
		return entries
	}
	var next, suspects, unmerged []update
	for _, row := range firstRows(s.Store, state, s.queue(state, now), 5) {
		next = append(next, update{line: row.Line})
	}
	if len(next) == 0 {
		next = plain("Nothing is in the queue.")
	}
	for _, it := range state.Open(ledger.Suspect) {
		suspects = append(suspects, update{line: func(width int) string { return it.Origin().Msg + " " + text.Short(it.Title, width) }})
	}
	for _, it := range state.Only((*ledger.Item).AwaitsMerge).All("") {
		unmerged = append(unmerged, plain(fmt.Sprintf("%s %s: %s", it.Label, text.Short(it.Title, 60), whereabouts(it.End)))...)
	}
	if problems, count := state.Problems(); count > 0 {
		faults = append(faults, fmt.Sprintf("Unreadable ledger lines: %d. Line %d: %s", count, problems[0].Line, problems[0].Reason))
	}
	return []part{
		{"stop", "", "", 1, plain(s.stopLines(state)...)},
		{"faults", "", "", 4, plain(faults...)},
		{"red", "", "", 2, plain(redLines(state, now)...)},
		{"promises", "Broken and burning promises", "ulika list", 5, rows(ledger.Promise, func(it *ledger.Item) bool { return it.Burning(now) })},
		{"suspects", "Sent, and sounds like a promise; `ulika scan-sent --mark MSG P-0007|no`", "ulika scan-sent", 4, suspects},
		{"decisions", "Since the last open", "open again", 7, fresh(decision, fallen)},
		{"alerts", "Live alerts", "ulika doctor", 4, fresh(alert)},
		{"owner", "From the owner; " + howToDeal, "ulika inbox", 5, fresh(ownersWords, inInbox)},
		{"stalled", "Stalled", "ulika list", 4, rows(ledger.Task, func(it *ledger.Item) bool { return state.Stalled(it, now) })},
		{"unmerged", "Closed, but not merged", "ulika list", 2, unmerged},
		{"runs", "Sub-agent runs in trouble; `ulika runs resume KEY`", "ulika runs", 3, s.Runs.troubled(ctx, state)},
		{"agents", "Agents", "", 4, agents},
		{"next", "Next", "", 5, next},
		{"reverified", "Re-verified", "", 3, lastChecks(state)},
	}
}

func plain(lines ...string) (entries []update) {
	for _, line := range lines {
		entries = append(entries, update{line: func(width int) string { return text.Short(line, 100+width) }})
	}
	return entries
}

func redLines(state *ledger.State, now time.Time) (lines []string) {
	today := schedule.Midnight(now)
	yesterday := schedule.Midnight(today.Add(-time.Hour))
	closed := slices.ContainsFunc(state.Standalone(ledger.EvSessionClosed), func(e *ledger.Event) bool { return !e.TS.Before(yesterday) })
	if began := state.Began(); !closed && !began.IsZero() && began.Before(today) {
		lines = append(lines, "RED: yesterday was not closed; run `ulika close-session`.")
	}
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
		} else if e.TS.After(latest) {
			latest, entries = e.TS, nil
		}
		verdict := cmp.Or(map[string]string{proof.OK: "holds", proof.Fail: "FELL"}[e.Result], "could not be checked")
		entries = append(entries, update{line: func(width int) string {
			return fmt.Sprintf("%s %s · %s at %s", task.Label, text.Short(task.Title, width), verdict, e.TS.Format("02.01 15:04"))
		}})
	}
	return entries
}
