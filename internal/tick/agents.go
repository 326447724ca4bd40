package tick

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/sessions"
	"ulika/internal/agents/wake"
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/secret"
	"ulika/internal/wording"
	"ulika/templates"
	"ulika/throttle"
)

// Agents watches the agents themselves. Their hooks only record, and this step speaks.
type Agents struct {
	Alerts
	Sessions sessions.Board
	Secrets  secret.Set
	Permits  wake.Permits
}

// catchUp records what no hook has said: what the transcripts end with, and which permissions were given.
func (a Agents) catchUp(_ context.Context, m moment) (actions []action, _ error) {
	all := a.Sessions.List()
	for _, s := range all {
		doing, _ := s.Now(m.now)
		stamp := disk.StampOf(s.Transcript)
		if stamp != s.Read || doing == sessions.Working && s.FailsOutsideTranscript() {
			ending := s.ReadEnding().Redacted(a.Secrets)
			actions = append(actions, a.update(s, func(s *sessions.Session) {
				s.NoteEnding(ending, m.now)
				s.Read = stamp
			}))
		}
		for by, wait := range s.Waits {
			if alive, granted := wait.Asker.Alive(), wait.Asker.Runs(wait.What); granted || alive != wait.Seen {
				actions = append(actions, a.update(s, func(s *sessions.Session) {
					if s.Waits[by].Since.Equal(wait.Since) {
						s.NoteAsker(by, alive, granted)
					}
				}))
			}
		}
	}
	for _, s := range sessions.Forgettable(all, m.state, m.now) {
		actions = append(actions, action{do: func(context.Context) error { return a.Sessions.Forget(s.ID) }})
	}
	return actions, nil
}

func (a Agents) update(s sessions.Session, change func(*sessions.Session)) action {
	return action{do: func(ctx context.Context) error { return a.Sessions.Update(ctx, s.ID, change) }}
}

// tell raises and ends the alerts about agents that cannot go on.
func (a Agents) tell(ctx context.Context, m moment) ([]action, error) {
	withButtons := a.Permits.Askers(ctx) // before the sessions are read, since a hook ends its wait and then leaves
	all, standing := a.Sessions.List(), a.Box.Standing()
	unanswerable := slices.DeleteFunc(slices.Clone(all), func(s sessions.Session) bool { return slices.Contains(withButtons, s.ID) })
	actions := a.post(waitAlerts(unanswerable, standing, m.now, a.Write))
	if len(all) == 0 {
		return actions, nil
	}
	changes, raised := cutOffAlerts(all, standing, a.Box.FailedLogins(), m.now, a.Write)
	actions = append(actions, a.post(changes)...)
	for _, cutOff := range raised { // after the alert is filed, so that a crash cannot lose it
		actions = append(actions, a.update(cutOff, func(s *sessions.Session) { s.Raised = cutOff.Failure.At }))
	}
	return actions, nil
}

// waitAlerts has one alert for each thing that a project's agents have waited for too long. It ends without a word.
func waitAlerts(all []sessions.Session, standing []outbox.Record, now time.Time,
	write func() templates.Writer) (c outbox.Changes) {
	waiting := map[string][]sessions.Session{}
	for _, s := range all {
		if state, since := s.Now(now); state == sessions.Waiting && now.Sub(since) >= sessions.Patience {
			key := sessions.WaitPrefix + disk.Name(s.Project+" "+s.Wait().What)
			waiting[key] = append(waiting[key], s)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(waiting)) {
		some := waiting[key]
		first := slices.MinFunc(some, func(a, b sessions.Session) int { return a.Wait().Since.Compare(b.Wait().Since) }).Wait()
		alert := outbox.Compose(write(), key, wording.AlertWaits, wording.AlertWaitsData{
			Who: sessions.Names(some), Count: len(some), What: first.What, Since: first.Since,
		})
		alert.Since = first.Since
		c.Raise = append(c.Raise, alert)
	}
	for _, record := range standing {
		if strings.HasPrefix(record.Key, sessions.WaitPrefix) && waiting[record.Key] == nil {
			c.Withdraw = append(c.Withdraw, record.Key)
		}
	}
	return c
}

// cutOffAlerts has one alert for each provider whose model refuses. A failure raises it once, so that `ulika fact`
// can end it; a model that works again ends it too. It also returns the sessions whose failure it has raised.
func cutOffAlerts(all []sessions.Session, standing []outbox.Record, failedLogins []string, now time.Time,
	write func() templates.Writer) (c outbox.Changes, raised []sessions.Session) {
	c.Logins = map[string]bool{}
	byProvider := map[string][]sessions.Session{}
	for _, s := range all {
		byProvider[s.Provider] = append(byProvider[s.Provider], s)
	}
	for _, provider := range slices.Sorted(maps.Keys(byProvider)) {
		key := throttle.LoginPrefix + provider
		users := byProvider[provider]
		cutOff := sessions.Refused(users, now)
		fresh := slices.DeleteFunc(slices.Clone(cutOff), func(s sessions.Session) bool { return s.Raised.Equal(s.Failure.At) })
		var record outbox.Record
		if i := slices.IndexFunc(standing, func(r outbox.Record) bool { return r.Key == key }); i >= 0 {
			record = standing[i]
		}
		failedLogin := slices.Contains(failedLogins, provider)
		limitEnded := func(s sessions.Session) bool { return s.LimitOver(now) && !s.Failure.At.Before(record.Since) }
		worksAgain := func(s sessions.Session) bool { return !s.Answered.IsZero() && !s.Answered.Before(record.Since) }
		switch {
		case len(fresh) > 0:
			failure := worstFailure(cutOff)
			c.Raise = append(c.Raise, cutOffAlert(write(), provider, failure, cutOff))
			raised = append(raised, fresh...)
			c.Logins[provider] = failure.Cause == facts.Login
		case len(cutOff) > 0 || record.Key == "" && !failedLogin: // the alert still holds, or there is none
		case !failedLogin && slices.ContainsFunc(users, limitEnded):
			c.Withdraw = append(c.Withdraw, key) // the owner was told when
		case slices.ContainsFunc(users, worksAgain):
			c.Resolve = append(c.Resolve, key)
			c.Logins[provider] = false
		}
	}
	return c, raised
}

func cutOffAlert(write templates.Writer, provider string, failure facts.Failure, cutOff []sessions.Session) outbox.Alert {
	alert := outbox.LoginAlert(write, provider, sessions.Names(cutOff))
	if failure.Cause != facts.Login {
		essence := alert.Essence // one a day, however the causes alternate
		alert = outbox.Compose(write, alert.Key, wording.AlertCutOff, wording.AlertCutOffData{
			Provider: provider, Cause: templates.Verbatim(string(failure.Cause)), Resets: failure.Resets,
			Who: sessions.Names(cutOff),
		})
		alert.Essence = essence
		alert.Over = wording.CutOffOver.Line(write, wording.LoginData{Provider: provider}).Plain()
	}
	alert.Since = failure.At
	if !failure.Resets.IsZero() { // so that a later failure which will not pass by itself is told too
		alert.Essence = string(facts.Limit)
	}
	return alert
}

// worstFailure returns the latest of some sessions' failures, but one that will not pass by itself before one that will.
func worstFailure(cutOff []sessions.Session) (worst facts.Failure) {
	for _, s := range cutOff {
		if worst.Cause == "" || isWorse(s.Failure, worst) {
			worst = s.Failure
		}
	}
	return worst
}

func isWorse(f, other facts.Failure) bool {
	if f.Resets.IsZero() == other.Resets.IsZero() {
		return f.At.After(other.At)
	}
	// A limit with no known end is most likely the one whose end the other knows.
	return f.Resets.IsZero() && f.Cause != facts.Limit
}
