package hook

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/sessions"
)

// searched is how much of the end of an agent's last words is looked at.
const searched = 16 << 10

// endTurn notes what an agent's turn has left that the owner would not otherwise see: commits, a question, a pull request.
func (c *call) endTurn(ctx context.Context, lastWords string) error {
	lastWords = c.app.Runner.Secrets.Blank(strings.ToValidUTF8(lastWords[max(0, len(lastWords)-searched):], ""))
	var commits map[string]time.Time
	root := c.app.Caller.Checkout.Root
	if root != "" && !c.session.Turn.IsZero() {
		commits = c.app.Projects().Git(root).Committed(ctx)
		maps.DeleteFunc(commits, func(_ string, at time.Time) bool { return at.Unix() < c.session.Turn.Unix() || at.After(c.Now) })
	}
	err := c.app.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) {
		s.Turn = time.Time{}
		s.NoteCommits(commits)
		if c.fact.Kind == facts.Stopped {
			s.Question = facts.Redacted(c.app.Runner.Secrets, sessions.QuestionIn(lastWords))
		}
	})
	remotes := func() []string {
		if root == "" {
			return nil
		}
		return c.app.Projects().Git(root).RemoteURLs(ctx)
	}
	if link := sessions.PullRequestIn(lastWords, remotes); link != "" {
		err = errors.Join(err, c.app.Agent().NoteLink(ctx, link, c.session.Began))
	}
	return err
}
