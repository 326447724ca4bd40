package overview

import (
	"strings"

	"ulika/cards"
	"ulika/schedule"
	"ulika/templates"
)

// A Card is one of today's cards: as it was sent, or else a preview of what it would say now.
type Card struct {
	Kind    cards.Kind `json:"kind"`
	Lines   []string   `json:"html"`
	Preview bool       `json:"preview"`
	Sent    string     `json:"sent"`
}

func (v view) dailyCards() (all []Card) {
	for _, kind := range cards.Daily() {
		sent := v.Cards.Memory.Sent[kind]
		card := Card{Kind: kind, Lines: []string{}, Sent: v.when(sent.At)}
		if sent.At.Before(schedule.Midnight(v.Now)) {
			card.Preview = true
			card.Sent = ""
			sent.Text = cards.Build(kind, v.Input).Text()
		}
		for line := range strings.Lines(v.Secrets.Blank(string(sent.Text))) {
			card.Lines = append(card.Lines, templates.Text(strings.TrimSuffix(line, "\n")).HTML())
		}
		all = append(all, card)
	}
	return all
}
