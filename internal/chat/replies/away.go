package replies

import (
	"strings"
	"time"
	"unicode"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/schedule"
)

// parseAway reads "away" with what may be a date after it.
func parseAway(message, bot string) (Command, bool) {
	const usual = 5 // as in "away until 10 August 18:00"; more words must make a time
	words := strings.Fields(strings.TrimRight(strings.ToLower(message), ".! \n"))
	if len(words) < 2 || parseWords(words[0], bot).Verb != Away || strings.Contains(message, "?") {
		return Command{}, false
	}
	command := parseWords(words[0], bot)
	short := len(words) <= usual
	command.Until = withoutPreposition(words[1:])
	_, err := schedule.ParseTime(command.Until, time.Unix(0, 0).UTC())
	return command, short || err == nil
}

func withoutPreposition(words []string) string {
	if text.OneOf(words[0], "until till to for до по на") {
		words = words[1:]
	}
	return strings.Join(words, " ")
}

// away begins an absence, or changes its end. It lasts no longer than the ledger's news.
func (r Reply) away() Outcome {
	until := r.Now.AddDate(0, 0, 7)
	var err error
	if r.Until != "" {
		until, err = schedule.ParseTime(r.Until, r.Now)
	}
	switch {
	case err != nil && strings.ContainsFunc(r.Until, unicode.IsLetter): // "away team lost"
		return r.keepForAgent()
	case err != nil || !until.After(r.Now):
		return Outcome{Answer: wording.AwayWhen.Block(r.Write)}
	}
	if latest := r.Now.Add(ledger.Memory - 24*time.Hour); until.After(latest) {
		until = latest
	}
	return answer(r, wording.Away, wording.AwayData{Until: until}, r.State.Leave(r.Msg, until))
}

// back ends an absence. Its answer is the card that tells what happened, which the tick sends next.
func (r Reply) back() Outcome {
	if !r.State.Absent() {
		return r.keepForAgent()
	}
	return Outcome{Events: []ledger.Event{r.State.Leave(r.Msg, r.Now)}}
}
