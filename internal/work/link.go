package work

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"ulika/internal/sys/advice"
	"ulika/ledger"
	"ulika/templates"
)

// checkLink refuses an address that a card could not link.
func (t Tasks) checkLink(link string) error {
	if link != "" && (!templates.Linkable(link) || t.Vault.Secrets.Blank(link) != link || strings.ContainsFunc(link, unicode.IsSpace)) {
		return ledger.Refuse("%s takes a web address with no password or key in it, such as https://forge.example/shop/pull/12",
			advice.Flag("link"))
	}
	return nil
}

// NoteLink gives a pull request to the caller's latest closure since a time, and to its others that wait on the same branch.
func (t Tasks) NoteLink(ctx context.Context, link string, since time.Time) error {
	if t.checkLink(link) != nil {
		return nil //nolint:nilerr // the agent only mentioned it
	}
	_, err := t.Update(ctx, ledger.Recent(t.Now()), func(state *ledger.State) (events []ledger.Event, _ error) {
		closed := slices.DeleteFunc(state.All(ledger.Task), func(task *ledger.Item) bool {
			return !task.Closed() || task.End.Agent != t.Caller.Agent || task.Project() != t.Caller.Project || task.End.TS.Before(since)
		})
		slices.SortStableFunc(closed, func(a, b *ledger.Item) int { return a.End.TS.Compare(b.End.TS) })
		for i, task := range closed {
			latest := closed[len(closed)-1]
			together := task.AwaitsMerge() && task.End.Branch == latest.End.Branch
			if task.Link() == "" && (i == len(closed)-1 || together) {
				events = append(events, task.Event(ledger.NewLinked(link)))
			}
		}
		return events, nil
	})
	return err
}
