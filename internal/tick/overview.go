package tick

import (
	"context"
	"slices"
	"strings"

	"ulika/cards"
	"ulika/internal/chat/replies"
)

// overview answers "status", "list" and "week" with the card of that name.
func (r Replies) overview(ctx context.Context, q request, heard Hearing) (followUp, error) {
	kind := cards.Kind(q.command.Verb)
	if kind != cards.List {
		_ = r.Land(ctx, false) // or the card says how they stood last night
	}
	in, err := r.Cards.Gather(ctx)
	if err != nil {
		return nil, err
	}
	if q.command.Project != "" {
		projects := in.State.Projects()
		i := slices.IndexFunc(projects, func(name string) bool { return strings.EqualFold(name, q.command.Project) })
		if i < 0 { // "list prices" is a request
			q.command = replies.Command{}
			return r.record(ctx, q, heard)
		}
		in.Project = projects[i]
	}
	r.Cards.Measure(ctx, &in, kind)
	card := cards.Build(kind, in)
	if kind == cards.Status { // it names the agents that wait, and its keyboard takes the place of theirs
		card.Buttons = append(replies.PermitButtons(r.Write(), r.groupBot(), r.permits(ctx, in.State, in.Now)...), card.Buttons...)
	}
	r.answer(q, card.Text(), card.Buttons)
	r.Cards.remember(card, nil)
	return nil, nil
}
