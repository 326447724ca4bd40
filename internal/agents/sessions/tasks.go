package sessions

import (
	"slices"
	"time"

	"ulika/ledger"
)

// Holders returns the sessions that have a task in hand, or had until it stalled. That is first the one that was seen
// to take it, and once that is over, those that follow it under the same name. Where none was seen, it is all of that name.
func Holders(all []Session, task *ledger.Item) (holders []Session) {
	taken := task.Taken
	if taken.IsZero() {
		take := task.Latest(ledger.EvTake)
		if take == nil || task.Latest(ledger.EvStalled) == nil {
			return nil
		}
		taken = take.TS
	}
	var taker *Session
	for i, s := range all {
		if took := s.Took[task.Label]; !took.Before(taken) && (taker == nil || took.After(taker.Took[task.Label])) {
			taker = &all[i]
		}
	}
	if taker != nil {
		holders = append(holders, *taker)
	}
	for _, s := range all {
		mayHaveTaken := taker == nil && (s.State == Working || !s.Heard.Before(taken))
		followsTaker := taker != nil && s.follows(*taker)
		if s.Agent == task.Holder && (mayHaveTaken || followsTaker) {
			holders = append(holders, s)
		}
	}
	return holders
}

// candidates returns a lookup of the sessions that Holders need look at, so that many tasks do not each go through all of them.
func candidates(all []Session) func(*ledger.Item) []Session {
	byAgent, byTask := map[string][]int{}, map[string][]int{}
	for i, s := range all {
		byAgent[s.Agent] = append(byAgent[s.Agent], i)
		for label := range s.Took {
			byTask[label] = append(byTask[label], i)
		}
	}
	return func(task *ledger.Item) (found []Session) {
		places := slices.Concat(byAgent[task.Holder], byTask[task.Label])
		slices.Sort(places)
		for _, i := range slices.Compact(places) {
			found = append(found, all[i])
		}
		return found
	}
}

// follows reports whether a session began when another was over.
func (s Session) follows(other Session) bool {
	state, _ := other.Now(s.Began)
	return s.ID != other.ID && !s.Began.Before(other.Heard) && state != Working && state != Waiting && state != Idle
}

// InHand returns the unproved tasks that a session has in hand. One that waits on an ask is not.
func InHand(all []Session, id string, state *ledger.State, now time.Time) (tasks []*ledger.Item) {
	mayHold := candidates(all)
	isThisOne := func(s Session) bool { return s.ID == id }
	for _, task := range state.Open(ledger.Task) {
		if state.InWork(task, now) && slices.ContainsFunc(Holders(mayHold(task), task), isThisOne) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// AtWork reports whether an agent that would be handed a project's messages is at work, or waits for a permission; "" is any project.
// Where no hook has reported lately, a task that was just taken or noted speaks for its agent.
func AtWork(all []Session, state *ledger.State, project string, now time.Time) bool {
	const lately = 20 * time.Minute
	if WaitsIn(all, project, now) {
		return true
	}
	counts := func(in string, at time.Time) bool {
		return (project == "" || in == "" || in == project) && now.Sub(at).Abs() < lately
	}
	hooked := false
	for _, s := range all {
		if counts(s.Project, s.Heard) {
			if doing, _ := s.Now(now); doing == Working {
				return true
			}
			hooked = true
		}
	}
	return !hooked && slices.ContainsFunc(state.Open(ledger.Task), func(task *ledger.Item) bool {
		return state.InWork(task, now) && counts(task.Project(), task.Touched)
	})
}

// WaitsIn reports whether an agent of a project waits for a permission. No hook speaks for it meanwhile, however long that is.
func WaitsIn(all []Session, project string, now time.Time) bool {
	return slices.ContainsFunc(all, func(s Session) bool {
		doing, _ := s.Now(now)
		return doing == Waiting && (project == "" || s.Project == project)
	})
}
