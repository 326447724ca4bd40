package tick

import (
	"context"

	"ulika/internal/chat/outbox"
	"ulika/internal/tick/jobs"
	"ulika/internal/wording"
)

// tellGap says that the chat may have dropped messages, as soon as replies can be read again. The machine was running
// meanwhile, so agents may be at work against a "stop". After a sleep, with no failed tick, a line on the next card says it.
func (r Replies) tellGap(heard *Hearing) plan {
	return func(context.Context, moment) ([]action, error) {
		gap, lastFailed := heard.Gap, r.Memory.Jobs[jobs.Replies].Error != ""
		if gap.IsZero() || heard.Unpolled != nil || !lastFailed {
			return nil, nil
		}
		tell := func(ctx context.Context) error {
			r.Box.Queue(outbox.Message{Key: "gap", Text: wording.Gap.Line(r.Write(), wording.GapData(gap))})
			return r.Receiver.NoteTold(ctx, gap)
		}
		return []action{act(tell, "say that the owner's messages may have been lost")}, nil
	}
}
