package trust

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ulika/internal/sys/text"
	"ulika/ledger"
)

// An Order is what the user tells `ulika trust`. With neither All nor a Grant, it only asks for the list.
type Order struct {
	All    bool
	Grant  *Grant
	Remove bool
}

// An Answer is what an Order did, and the list as it is now.
type Answer struct {
	Text string `json:"text"`
	List
}

func (a Answer) String() string { return a.Text }

// Obey carries out an order.
func (f File) Obey(ctx context.Context, order Order) (answer Answer, err error) {
	named := order.Grant != nil
	switch {
	case order.All && named:
		return answer, ledger.Refuse("give a command or --all, not both")
	case order.All || named:
		err = f.Change(ctx, func(list *List) (refusal error) {
			answer.Text, refusal = order.apply(list)
			answer.List = *list
			return refusal
		})
	case order.Remove:
		return answer, ledger.Refuse("say what to take away: --remove 'COMMAND', or --remove --all; `ulika trust` lists them")
	default:
		answer.List, err = f.Read()
		answer.Text = answer.describe()
	}
	if err != nil {
		return Answer{}, err
	}
	answer.Grants = append([]Grant{}, answer.Grants...) // an empty list in JSON, not null
	return answer, nil
}

func (o Order) apply(list *List) (said string, err error) {
	switch {
	case o.All && o.Remove:
		list.All = false
		return "Commands run in the sandbox again, unless they are trusted one by one.", nil
	case o.All:
		list.All = true
		return "Every command from the ledger now runs with all your rights on this machine. " +
			"`ulika trust --remove --all` ends that.", nil
	case !o.Remove:
		list.Add(*o.Grant)
		return "Trusted " + o.Grant.describe() + "\nIt now runs with all your rights, and so does any file that it runs, " +
			"also as it was before the work.", nil
	case list.Remove(*o.Grant):
		return "No longer trusted " + o.Grant.describe(), nil
	}
	// Its project may be gone, so that there is no folder to give this order in.
	i := slices.IndexFunc(list.Grants, func(g Grant) bool { return g.Sum == o.Grant.Sum || g.Command == o.Grant.Command })
	if i < 0 {
		return "", ledger.Refuse("that command is not on the list; `ulika trust` shows it")
	}
	elsewhere := list.Grants[i]
	list.Remove(elsewhere)
	return "No longer trusted " + elsewhere.describe(), nil
}

func (g Grant) describe() string {
	return fmt.Sprintf("in %s: %s", cmp.Or(g.Project, g.Workspace), text.Shell(text.WithoutEscapes(g.Command)))
}

func (l List) describe() string {
	var lines []string
	if l.All {
		lines = append(lines, "Every command is trusted on this machine. `ulika trust --remove --all` ends that.")
	}
	for _, grant := range l.Grants {
		lines = append(lines, "Trusted "+grant.describe())
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing is trusted: every command from the ledger runs in the sandbox.")
}
