package config

import (
	"slices"
	"time"

	"ulika/cards"
	"ulika/internal/sys/disk"
	"ulika/schedule"
	"ulika/templates"
)

const choicesFile = "settings.json"

// Choices is what the owner has set in the bot's menu.
type Choices struct {
	Language string          `json:"language,omitzero"`
	Reports  map[string]bool `json:"reports,omitzero"`
	LastTap  string          `json:"last_tap,omitzero"` // the message that last changed them
}

// Choose stores the owner's choices, and puts them in force.
func (w *Workspace) Choose(choices Choices) error {
	err := w.Disk.Save(w.Data(choicesFile), choices)
	if err == nil {
		w.apply(choices)
	}
	return err
}

// ReloadChoices puts in force the choices that are stored now.
func (w *Workspace) ReloadChoices() { w.apply(disk.Load[Choices](w.Data(choicesFile))) }

func (w *Workspace) apply(choices Choices) {
	w.Choices = choices
	if slices.Contains(templates.Languages(), choices.Language) {
		w.Language = choices.Language
	}
}

// On reports whether a report is switched on. Only the daily cards start so.
func (c Choices) On(report string) bool {
	if on, set := c.Reports[report]; set {
		return on
	}
	return slices.Contains(cards.Daily(), cards.Kind(report))
}

// CardSlot returns the slot of a daily card.
func (s *Settings) CardSlot(kind cards.Kind) schedule.Slot {
	switch kind {
	case cards.Morning:
		return s.Morning
	case cards.Midday:
		return s.Midday
	case cards.Evening:
		return s.Evening
	}
	return schedule.Slot{}
}

// SureCards returns the slots of the cards that are sure to go out: the morning
// and the evening one, unless they are off.
func (w *Workspace) SureCards() (slots []schedule.Slot) {
	for _, kind := range []cards.Kind{cards.Morning, cards.Evening} {
		if slot := w.CardSlot(kind); !slot.Off() && w.Choices.On(string(kind)) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// NextCard returns when the first of SureCards after t goes out, or the zero time.
func (w *Workspace) NextCard(t time.Time) time.Time {
	next := schedule.Expiry(t, schedule.Quiet{}, w.SureCards()...)
	if next.IsZero() {
		return next
	}
	return w.Quiet.Awake(next)
}
