package work

import (
	"ulika/internal/sys/advice"
	"ulika/ledger"
)

// needs collects the arguments that a call lacks, so that one refusal names them all.
type needs []advice.Text

// add notes an argument if it is lacking, and what it is for.
func (n *needs) add(lacking bool, arg advice.Arg, purpose string) {
	if lacking {
		*n = append(*n, advice.Say("%s (%s)", arg, purpose))
	}
}

// refuse returns nil if nothing is lacking.
func (n needs) refuse(subject string) error {
	if len(n) == 0 {
		return nil
	}
	return ledger.Refuse("%s needs %s", subject, advice.Join(n, ", "))
}

// refuseAll returns one refusal that gives all of some faults, so that one more call is enough. It skips those that are nil.
func refuseAll(faults []error) (all error) {
	for _, fault := range faults {
		switch {
		case all == nil:
			all = fault
		case fault != nil:
			all = ledger.Refuse("%v. Also, %v", all, fault)
		}
	}
	return all
}
