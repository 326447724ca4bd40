package cards

import (
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// Describe returns the template data that names any item.
//
// Deprecated: Build gives each template its data. Fill a templates.Data for a line of your own.
func Describe(it *ledger.Item) templates.Data { return wording.Fields(wording.Of(it)) }

// DescribeCommand returns the template data of a ran event.
//
// Deprecated: See Describe.
func DescribeCommand(ask *ledger.Item, ran *ledger.Event) templates.Data {
	return wording.Fields(wording.Command(ask, ran))
}

// DescribeClosure returns the template data of a closed task and the grade of its evidence.
//
// Deprecated: See Describe.
func DescribeClosure(task *ledger.Item, proofs proof.Files) templates.Data {
	return wording.Fields(wording.Graded(task, proofs))
}
