package app

import (
	"time"

	"ulika/cards"
	"ulika/internal/disk"
	"ulika/schedule"
)

// LastRuns is what the tick remembers: data/last-runs.json.
type LastRuns struct {
	Pulse schedule.Pulse          `json:"tick"`
	Jobs  map[string]schedule.Run `json:"jobs"`
	// Printed has the jobs whose message went to the terminal, for want of a token.
	Printed map[string]schedule.Run `json:"printed,omitempty"`
	// Unsure is until when the owner may say which question a bare letter meant.
	Unsure time.Time `json:"unsure,omitzero"`
	// Edition is that of the ledger when it was last seen to have all that git has.
	Edition *int64 `json:"edition,omitzero"`
	// LastCard is what the reply "more" continues.
	LastCard struct {
		Kind   cards.Kind `json:"kind,omitzero"`
		Shown  []string   `json:"shown,omitzero"`
		Hidden bool       `json:"hidden,omitzero"`
	} `json:"last_card,omitzero"`
}

// LastRuns reads the tick's memory.
func (a *App) LastRuns() LastRuns {
	runs := disk.Load[LastRuns](a.State("last-runs.json"))
	runs.Jobs, runs.Printed = disk.OrEmpty(runs.Jobs), disk.OrEmpty(runs.Printed)
	return runs
}

// SaveLastRuns writes it. Only the tick may.
func (a *App) SaveLastRuns(runs LastRuns) error { return a.Disk.Save(a.State("last-runs.json"), runs) }

// CardSlot returns the slot of a daily card.
func (a *App) CardSlot(kind cards.Kind) schedule.Slot {
	return map[cards.Kind]schedule.Slot{cards.Morning: a.Morning, cards.Midday: a.Midday, cards.Evening: a.Evening}[kind]
}

// SureCards returns the slots of the cards that are sure to go out: the morning
// and the evening one, unless they are off.
func (a *App) SureCards() []schedule.Slot {
	var slots []schedule.Slot
	choices := a.Choices()
	for _, kind := range []cards.Kind{cards.Morning, cards.Evening} {
		if slot := a.CardSlot(kind); !slot.Off() && choices.On(string(kind)) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// NextCard returns when the first of SureCards after t goes out, or the zero time.
func (a *App) NextCard(t time.Time) time.Time {
	next := schedule.Expiry(t, schedule.Quiet{}, a.SureCards()...)
	if next.IsZero() {
		return next
	}
	return a.Quiet.Awake(next)
}
