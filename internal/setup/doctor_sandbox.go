package setup

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// sandbox checks that the ledger's commands can run, and lists the stored ones that look as if they need trust.
func (d *doctor) sandbox(ctx context.Context) string {
	const most = 10
	executor := d.app.Executor()
	list, err := executor.Trust.Read()
	if err != nil {
		d.fault(err.Error(), "")
	} else if list.All {
		return "every command is trusted, so none runs in the sandbox"
	}
	if err := executor.Unavailable(ctx); err != nil {
		what, fix, _ := strings.Cut(err.Error(), "; ")
		d.found(red, what+", so only trusted commands run", cmp.Or(fix, "see docs/security.md"))
	}
	untrusted, _ := d.app.Agent().Untrusted(ctx) // the check of the ledger reports one that cannot be read
	for _, stored := range untrusted[:min(len(untrusted), most)] {
		d.found(warning, fmt.Sprintf("%s has a command that may not work in the sandbox: %s", stored.Label, stored.Command),
			"if you trust it: "+stored.Fix)
	}
	if len(untrusted) > most {
		d.found(warning, fmt.Sprintf("%d more commands may need trust", len(untrusted)-most),
			"deal with those above, and run doctor again")
	}
	return fmt.Sprintf("it works, and %d commands are trusted", len(list.Grants))
}
