package tick

import (
	"testing"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/sessions"
	"ulika/internal/test/ledgertest"
)

func TestWhichFailureTheOwnerIsToldOf(t *testing.T) {
	login := facts.Failure{Cause: facts.Login, At: ledgertest.At("-3h")}
	credit := facts.Failure{Cause: facts.Credit, At: ledgertest.At("-2h")}
	limit := facts.Failure{Cause: facts.Limit, At: ledgertest.At("-1h"), Resets: ledgertest.At("+1h")}
	vagueLimit := facts.Failure{Cause: facts.Limit, At: ledgertest.At("-1m")}
	for name, c := range map[string]struct{ first, second, want facts.Failure }{
		"the later":                 {login, credit, credit},
		"one that will not pass":    {limit, login, login},
		"the same in another order": {login, limit, login},
		"the limit with an end":     {limit, vagueLimit, limit},
	} {
		if got := worstFailure([]sessions.Session{{Failure: c.first}, {Failure: c.second}}); got != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
