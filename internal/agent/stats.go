package agent

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"ulika/internal/app"
	"ulika/ledger"
)

// Stats is the weekly figures, oldest first.
type Stats struct {
	Weeks []app.Week `json:"weeks"`
}

// Stats counts the last weeks.
func (a Agent) Stats(weeks int) (Stats, error) {
	const most = 520
	if weeks < 1 || weeks > most {
		return Stats{}, ledger.Refuse("--weeks is from 1 to %d", most)
	}
	counted, err := a.Weeks(weeks)
	return Stats{counted}, err
}

func (s Stats) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "week of\tclosures proved\tasks by default\tdefaults undone\tpromises kept\tbroken\tmessages")
	for _, w := range s.Weeks {
		fmt.Fprintf(table, "%s\t%d of %d\t%d of %d\t%d\t%d\t%d\t%d\n", w.Start.Format("2006-01-02"), w.Proved, w.Closed, w.Defaults, w.Settled, w.Undone, w.PromisesKept, w.PromisesBroken, w.Messages)
	}
	_ = table.Flush() // a Builder takes all
	return strings.TrimSpace(out.String())
}
