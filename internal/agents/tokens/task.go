package tokens

import (
	"context"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/agents/sessions"
	"ulika/ledger"
)

// A Cost is what a task took. Its figures are zero where they are not known.
type Cost struct {
	Tokens, Minutes int

	held map[string][]span // by session
}

// A period is a time for which one agent had a task in hand.
type period struct {
	span
	holder string
}

// periods returns those since the task was last closed.
func periods(task *ledger.Item, now time.Time) (all []period) {
	inHand := false
	for _, e := range task.History {
		if inHand && (e.Is(ledger.EvTake) || e.Is(ledger.EvStalled) || e.Is(ledger.EvLater) || e.Requeues()) {
			all[len(all)-1].To = e.TS
			inHand = false
		}
		if e.Is(ledger.EvTake) {
			all = append(all, period{span{e.TS, now}, e.Agent})
			inHand = true
		} else if e.Is(ledger.EvDone) {
			all = nil
			inHand = false
		}
	}
	return all
}

// holders returns the sessions that had the task in this period, or none if some may have been forgotten.
func (p period) holders(all []sessions.Session, task *ledger.Item, now time.Time) []sessions.Session {
	then := *task
	then.Taken = p.From
	then.Holder = p.holder
	atThatTime := slices.DeleteFunc(slices.Clone(all), func(s sessions.Session) bool {
		return s.Began.After(p.To) || s.Agent != p.holder && s.Took[task.Label].After(p.To)
	})
	holders := sessions.Holders(atThatTime, &then)
	mayBeForgotten := sessions.Session{Heard: p.From}.Old(now)
	if mayBeForgotten && !slices.ContainsFunc(holders, func(s sessions.Session) bool { return !s.Began.After(p.From) }) {
		return nil
	}
	return holders
}

// Cost returns what the sessions that held a task used meanwhile, less what is charged to other tasks.
// It includes what the tick has not read yet, and writes nothing.
func (m Meter) Cost(task *ledger.Item, now time.Time) Cost {
	cost := Cost{held: map[string][]span{}}
	all := m.Sessions.List()
	worked := periods(task, now)
	for _, p := range worked {
		holders := p.holders(all, task, now)
		if len(holders) == 0 || now.Sub(p.From) > answersFor {
			return Cost{}
		}
		for _, s := range holders {
			cost.held[s.ID] = append(cost.held[s.ID], p.span)
		}
	}
	if len(worked) == 0 {
		return Cost{}
	}
	c := m.load()
	r := m.reader(&c, now)
	r.read(slices.DeleteFunc(all, func(s sessions.Session) bool { return cost.held[s.ID] == nil }))
	hidesTokens := func(g gap) bool {
		return cost.held[g.Session] != nil && (!g.Lasting || slices.ContainsFunc(cost.held[g.Session], g.meets))
	}
	if slices.ContainsFunc(c.Gaps, hidesTokens) {
		return cost
	}
	var times []time.Time
	for id, held := range cost.held {
		session := xxhash.Sum64String(id)
		for date := held[0].From.Truncate(day); !date.After(now); date = date.Add(day) {
			for _, a := range r.answers.on(date).all {
				at := time.UnixMilli(a.At)
				holds := func(s span) bool { return s.holds(at) }
				if a.Session == session && slices.ContainsFunc(held, holds) &&
					!slices.ContainsFunc(c.Sessions[id].Charged, holds) {
					cost.Tokens += a.Tokens
					times = append(times, at)
				}
			}
		}
	}
	if cost.Tokens > 0 {
		cost.Minutes = minutes(worked, times)
	}
	return cost
}

// minutes adds up the periods. A pause between answers counts only until the agent would be called silent.
func minutes(worked []period, answers []time.Time) int {
	slices.SortFunc(answers, time.Time.Compare)
	var total time.Duration
	for _, p := range worked {
		last := p.From
		for _, at := range append(slices.Clip(answers), p.To) {
			if p.holds(at) {
				total += min(at.Sub(last), sessions.SilentAfter)
				last = at
			}
		}
	}
	return max(1, int(total.Minutes()))
}

// Charge records that a closed task has had its Cost, so that no other task in the same hands gets it too.
func (m Meter) Charge(ctx context.Context, cost Cost) error {
	if len(cost.held) == 0 {
		return nil
	}
	return m.update(ctx, func(c *counts) error {
		for id, held := range cost.held {
			t := c.Sessions[id]
			t.Charged = append(t.Charged, held...)
			c.Sessions[id] = t
		}
		return nil
	})
}
