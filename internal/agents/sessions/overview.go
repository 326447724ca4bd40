package sessions

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/ledger"
)

// An agent with no task is shown this long after its last sign: one that was cut off, and one that rests.
const (
	shownFor   = 24 * time.Hour
	restingFor = 2 * time.Hour
)

// A Row is one agent, as status, open and the page show it.
type Row struct {
	Session Session
	State   State
	Since   time.Time
	Tasks   []*ledger.Item // in hand
	HalfWay []*ledger.Item // those that it has left, which may have stalled since
	Past    bool           // it is no agent to list any more, and is here for what it left
}

// Overview returns the agents that are worth showing, first those that need their owner.
// Each task in hand is with one of them.
func Overview(all []Session, state *ledger.State, now time.Time) []Row {
	rows := make([]Row, len(all))
	at := map[string]int{}
	for i, s := range all {
		at[s.ID] = i
		rows[i].Session = s
		rows[i].State, rows[i].Since = s.Now(now)
	}
	mayHold := candidates(all)
	for _, task := range state.Open(ledger.Task) {
		stalled := state.Stalled(task, now)
		if len(all) == 0 || !stalled && !state.InWork(task, now) {
			continue
		}
		holders := Holders(mayHold(task), task)
		if stalled { // who came later did not take it up
			holders = slices.DeleteFunc(holders, func(s Session) bool {
				return s.Began.After(task.Touched) && s.Took[task.Label].IsZero()
			})
		}
		if len(holders) == 0 {
			continue
		}
		busy := slices.IndexFunc(holders, func(s Session) bool { return !rows[at[s.ID]].left(task, state, now) })
		row := &rows[at[holders[max(0, busy)].ID]]
		if !stalled {
			row.Tasks = append(row.Tasks, task)
		}
		if busy < 0 {
			row.HalfWay = append(row.HalfWay, task)
		}
	}
	for i := range rows {
		rows[i].Past = !rows[i].shown(now)
	}
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Past && len(r.HalfWay) == 0 })
	order := []State{Waiting, CutOff, Working, Silent, Halted, Idle, Ended}
	slices.SortStableFunc(rows, func(a, b Row) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return rows
}

// left reports whether the agent has left a task half way.
func (r Row) left(task *ledger.Item, state *ledger.State, now time.Time) bool {
	switch {
	case r.State == Working || r.State == Waiting || r.State == Halted && state.Stopped(r.Session.Project):
		return false
	case task.Touched.After(r.Session.Heard): // somebody is at it whose hooks say nothing
		return now.Sub(task.Touched) >= SilentAfter
	case r.State == Idle: // its owner may be reading the answer
		return now.Sub(r.Session.Heard) >= Patience
	}
	return true
}

func (r Row) shown(now time.Time) bool {
	quiet := now.Sub(r.Session.Heard)
	switch {
	case len(r.Tasks) > 0 || r.State == Working || r.State == Waiting:
		return true
	case r.State == CutOff && r.Session.Failure.Lasting():
		return quiet < shownFor
	}
	return r.State != Ended && quiet < restingFor
}

// Names lists some agents for the owner, as in "Codex (shop/fix), Claude Code (blog) ×2".
func Names(some []Session) string {
	count := map[string]int{}
	for _, s := range some {
		count[s.name()]++
	}
	names := slices.Sorted(maps.Keys(count))
	for i, name := range names {
		if count[name] > 1 {
			names[i] = fmt.Sprint(name, " ×", count[name])
		}
	}
	return strings.Join(names, ", ")
}

func (s Session) name() string {
	switch {
	case s.Project != "" && !strings.HasPrefix(s.Agent, s.Project):
		return s.Program.Title() + " (" + s.Project + ", " + s.Agent + ")"
	case s.Agent != "":
		return s.Program.Title() + " (" + s.Agent + ")"
	}
	return s.Program.Title()
}
