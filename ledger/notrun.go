package ledger

import "ulika/internal/sys/text"

// Why an ask's command never started, as WhyNotRun returns it.
const (
	PlaceGone = "gone"       // the checkout or folder where it was asked is not on this machine
	NoSandbox = "no-sandbox" // it is not trusted, and the sandbox does not work
	NoSecret  = "no-secret"  // it holds a secret that another machine has kept
	NoStart   = "no-start"   // the system could not start it, or its sandbox
)

// WhyNotRun returns why the command of a ran event never started, or "" if it may have.
func (e *Event) WhyNotRun() string { return text.If(e.Is(EvRan), e.Why) }

// SetWhyNotRun records on a ran event why its command never started.
func (e *Event) SetWhyNotRun(reason string) { e.Why = reason }

// explainNotRun gives one of those reasons in English.
func explainNotRun(why string) string {
	switch why {
	case PlaceGone:
		return "the checkout or folder where it was asked is gone"
	case NoSandbox:
		return "it is not trusted, and this machine has no working sandbox"
	case NoSecret:
		return "it holds a secret that this machine has not kept"
	}
	return "it could not be started"
}
