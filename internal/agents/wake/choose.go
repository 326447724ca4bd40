package wake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// MayHaveWork is a quick look, with a state of any scope, at whether OwnersWork could find anything.
func MayHaveWork(state *ledger.State, now time.Time) bool {
	return state.HasRequests(now) || slices.ContainsFunc(state.Open(ledger.Task), isOwners)
}

// AutoPlans returns what auto would do now. Each place has at most one plan that starts, and its holds up to that one.
func (s *Scene) AutoPlans(ctx context.Context) (plans []Plan) {
	settled, starting := map[string]bool{}, map[string]bool{} // by place
	for _, work := range s.Work {
		if settled[work.place()] {
			continue
		}
		plan := s.Plan(ctx, work, Order{})
		if plan.Hold == "" && StartsOn(s.runs, s.Now)+len(starting) >= s.Workspace.Agents.StartsPerDay {
			plan.Hold = NoStarts
		}
		repeats := slices.ContainsFunc(plans, func(other Plan) bool { return other.Hold == plan.Hold && other.HoldKey() == plan.HoldKey() })
		if !starting[plan.place()] && !repeats {
			plans = append(plans, plan)
		}
		if plan.Hold == "" {
			starting[plan.place()] = true
		}
		// Other work of the project may be newer, or lie in another checkout.
		settled[work.place()] = work.place() != "" && !slices.Contains([]Hold{GaveUp, NoAnswer, Uncommitted}, plan.Hold)
	}
	// The owner is not asked to look at a checkout for one task while an agent starts for another.
	return slices.DeleteFunc(plans, func(plan Plan) bool { return plan.Hold != "" && starting[plan.place()] })
}

// HoldKey is the same for the holds of which the owner is told together.
func (p Plan) HoldKey() string { return fmt.Sprint(p.Hold, "-", p.place(), "-", p.since) }

// HeldWith returns all the work that waits for the same reason as a plan's, which comes first.
func (s *Scene) HeldWith(plan Plan) []Work {
	held := []Work{plan.Work}
	for _, work := range s.Work {
		_, gaveUpAt := idleRuns(s.runs, work)
		sameReason := plan.Hold != GaveUp || gaveUpAt == plan.since
		if work.Key != plan.Work.Key && work.place() == plan.Work.place() && sameReason {
			held = append(held, work)
		}
	}
	return held
}

// Obeyed reports whether an order has started its run.
func (s *Scene) Obeyed(order Order) bool {
	return slices.ContainsFunc(s.runs, func(run Run) bool { return run.Order.Key == order.Key })
}

// Choices returns what an order could mean: one piece of work for each place.
func (s *Scene) Choices(ctx context.Context, order Order) []Work {
	if order.Task != "" {
		var named []Work
		for _, task := range s.State.Matches(order.Task) {
			if CanBeDone(s.State, task, s.Now) {
				named = append(named, WorkOf(task))
			}
		}
		return named[:min(len(named), 1)]
	}
	if order.Project != "" {
		return []Work{s.workIn(order)}
	}
	waiting := s.Work
	if len(waiting) == 0 {
		waiting = s.otherWork()
	}
	var choices []Work
	seen := map[string]bool{}
	for _, work := range waiting {
		place := s.Projects.Workplace(ctx, work.Project, work.Folder, work.Task)
		work.Project = place.Project
		if key := cmp.Or(place.Project, place.Folder); !seen[key] && (!place.Unclear || len(waiting) == 1) {
			seen[key] = true
			choices = append(choices, work)
		}
	}
	if len(choices) == 0 { // none of it names a project
		return waiting[:min(len(waiting), 1)]
	}
	return choices
}

// workIn returns what the owner means by the name of a project or a plain folder. The answer to a request that names no place
// asks which, so the order is for that request if it follows at once or replies. Otherwise the place's own work comes first.
func (s *Scene) workIn(order Order) Work {
	const answersWithin = 30 * time.Minute
	named, asked := s.placeNamed(order.Project), cmp.Or(order.Answers, s.Now)
	var unplaced []Work // the latest first
	for _, work := range slices.Backward(s.Work) {
		if work.Task != nil || work.place() != "" {
			continue
		}
		work.Project, work.Folder = named.Project, named.Folder
		if age := asked.Sub(work.Written); age >= 0 && age < answersWithin {
			return work
		}
		unplaced = append(unplaced, work)
	}
	folders := s.Projects.Folders()
	for _, work := range slices.Concat(s.Work, s.otherWork(), unplaced) {
		if cmp.Or(work.Project, folders.NameOf(work.Folder)) == order.Project {
			return work
		}
	}
	return named
}

// placeNamed returns work that has nothing but its project or plain folder.
func (s *Scene) placeNamed(name string) Work {
	folder := s.Projects.Folders()[name]
	return Work{Project: text.If(folder == "", name), Folder: folder}
}

// otherWork is what only the owner's word starts an agent for: a session that was cut short, and the agents' own tasks.
func (s *Scene) otherWork() (all []Work) {
	for _, session := range s.sessions {
		if (session.State == sessions.Halted || session.State == sessions.CutOff) && !session.Old(s.Now) {
			all = append(all, Work{Project: session.Project, Folder: text.If(session.Project == "", session.Folder)})
		}
	}
	for _, task := range s.State.Open(ledger.Task) {
		if CanBeDone(s.State, task, s.Now) {
			all = append(all, WorkOf(task))
		}
	}
	slices.SortStableFunc(all, func(a, b Work) int { return cmp.Compare(b.urgency(), a.urgency()) })
	return all
}

// urgency puts a task that was begun first, since its session knows most.
func (w Work) urgency() int {
	switch {
	case w.Reason == HalfWay:
		return 2
	case w.Task == nil:
		return 1
	}
	return 0
}
