package ledger

// Deprecated: Use Latest.
func (it *Item) Last(ev string) *Event { return it.Latest(EventType(ev)) }

// Deprecated: Use Standalone.
func (s *State) Loose(ev string) []*Event { return s.Standalone(EventType(ev)) }

// Deprecated: Use Urgent.
func (n News) Rides() bool { return n.Urgent() }

// Deprecated: Use WithdrawDropRequests.
func (s *State) Moot(task *Item) []Event { return s.WithdrawDropRequests(task) }
