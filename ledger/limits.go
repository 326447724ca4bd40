package ledger

// Limits are the caps on work. The zero Limits are MaxInWork and one build a day.
type Limits struct {
	InHand       int // tasks, for each agent
	BuildsPerDay int // for each project
}
