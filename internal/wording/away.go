package wording

import "time"

// The owner's going away and coming back.
const (
	Away     Template[AwayData] = "away"
	AwayWhen Word               = "away-when"
	Return   Word               = "return"
)

// AwayData says until when the owner is away.
type AwayData struct{ Until time.Time }
