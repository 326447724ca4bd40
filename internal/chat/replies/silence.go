package replies

import (
	"slices"
	"strings"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// whyWords is why an ask is paused when the owner has written something else.
const whyWords = "words"

// giveTime adds to an outcome what unrelated words do to the running clocks. Each starts again
// once. After that its default is only kept an hour away, or an owner who writes daily would never get one.
func (r Reply) giveTime(out *Outcome) (restarted []wording.RestartData) {
	for _, ask := range where(r.State.Open(ledger.Ask), (*ledger.Item).Ticking) {
		// If an answer may have been lost, a new deadline is not enough: the ask must be put again in full.
		if interrupt := ask.Interrupt(r.ReadSince, r.Now); interrupt != nil {
			out.Events = append(out.Events, interrupt...)
			continue
		}
		deadline := ask.DeadlineFrom(r.Now, r.Quiet)
		if slices.ContainsFunc(ask.History, func(e *ledger.Event) bool { return e.Is(ledger.EvPaused) && e.Why == whyWords }) {
			deadline = r.Quiet.AfterAwake(r.Quiet.DaysOff.After(r.Now, 0), time.Hour)
			if !deadline.After(ask.Shown.Deadline) {
				continue
			}
		}
		out.Events = append(out.Events, ask.Event(ledger.NewPaused(whyWords, r.Msg)))
		out.Restarts = append(out.Restarts, Restart{ask, deadline})
		restarted = append(restarted, wording.RestartData{ID: wording.ID(ask), Title: ask.Title, Deadline: deadline})
	}
	return restarted
}

// react takes a reaction to an open question for words, and a thumb down for words about that
// question. Any other reaction does nothing, and gets no answer.
func (r Reply) react() (out Outcome) {
	data := wording.ReactedData{Against: strings.Contains(r.Text, "👎")}
	for _, ask := range where(r.matches(r.Replied), func(it *ledger.Item) bool { return it.Open() && it.Decision() }) {
		data.Asks = append(data.Asks, r.standing(ask))
		out.Buttons = append(out.Buttons, []string{r.button(A, ask), r.button(B, ask)})
		if data.Against && ask.Default != "" {
			out.Events = append(out.Events, ask.Event(ledger.NewNoDefault(r.Msg)))
		}
	}
	if len(data.Asks) == 0 {
		return out
	}
	out.Answer = wording.Reacted.Fit(r.Write, data, templates.MessageWidth)
	if !data.Against {
		data.Restarted = r.giveTime(&out)
		out.RestartAnswer = wording.Reacted.Fit(r.Write, data, templates.MessageWidth)
	}
	return out
}
