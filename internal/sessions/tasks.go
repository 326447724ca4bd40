package sessions

import (
	"slices"
	"time"

	"ulika/ledger"
)

// Holders returns the sessions that have a task in hand. That is the one that was seen to take it, and once that is
// over, those that follow it under the same name. Where none was seen, it is all that go by the holder's name.
func Holders(all []Session, task *ledger.Item) (holders []Session) {
	if task.Taken.IsZero() {
		return nil
	}
	var taker *Session
	for i, s := range all {
		if took := s.Took[task.Label]; !took.Before(task.Taken) && (taker == nil || took.After(taker.Took[task.Label])) {
			taker = &all[i]
		}
	}
	for _, s := range all {
		named := s.Agent == task.Holder
		switch {
		case taker == nil && named && (s.State == Working || !s.Heard.Before(task.Taken)),
			taker != nil && s.ID == taker.ID,
			taker != nil && named && taker.State != Idle && !s.Began.Before(taker.Heard) && s.Began.After(task.Taken):
			holders = append(holders, s)
		}
	}
	return holders
}

// InHand returns the unproved tasks that a session has in hand. One that waits on an ask is not.
func InHand(all []Session, id string, state *ledger.State, now time.Time) (tasks []*ledger.Item) {
	for _, task := range state.Open(ledger.Task) {
		if state.InWork(task, now) && slices.ContainsFunc(Holders(all, task), func(s Session) bool { return s.ID == id }) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// AtWork reports whether an agent that would be handed a project's messages is at work; "" is any project.
// Where no hook has reported lately, a task that was just taken or noted speaks for its agent.
func AtWork(all []Session, state *ledger.State, project string, now time.Time) bool {
	const lately = 20 * time.Minute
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
