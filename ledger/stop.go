package ledger

import (
	"slices"
	"strings"
	"time"
)

// A Stop is the owner's order that agents halt, and that defaults and every command from the ledger wait.
type Stop struct {
	Project string // "" for all
	Since   time.Time
}

// An order is the latest stop or go event for one project. The time is in Unix seconds.
type order struct {
	Project string
	Seq     int
	At      int64
	Lifted  bool
}

// replaces reports whether an order is later than another. At a tie, a stop wins over a go.
func (o order) replaces(old order) bool {
	switch {
	case o.Seq != old.Seq:
		return o.Seq > old.Seq
	case o.At != old.At:
		return o.At > old.At
	}
	return old.Lifted
}

func (h *summary) noteOrder(e *Event) {
	next := order{Project: e.Project, Seq: e.Seq, At: e.TS.Unix(), Lifted: e.Is(EvGo)}
	i, found := slices.BinarySearchFunc(h.Orders, next, func(a, b order) int { return strings.Compare(a.Project, b.Project) })
	if !found {
		h.Orders = slices.Insert(h.Orders, i, next)
	} else if next.replaces(h.Orders[i]) {
		h.Orders[i] = next
	}
}

// Stops returns those in force. One for all projects comes first.
func (s *State) Stops() (stops []Stop) {
	for _, o := range s.summary.Orders {
		if !o.Lifted {
			stops = append(stops, Stop{o.Project, s.time(o.At)})
		}
	}
	return stops
}

// Stopped reports whether a stop covers a project. What has no project is covered only by a stop for all.
func (s *State) Stopped(project string) bool {
	return slices.ContainsFunc(s.Stops(), func(stop Stop) bool { return stop.Project == "" || stop.Project == project })
}

// Stop returns the event that stops a project, or with "" all.
func (s *State) Stop(project, msg string) Event { return s.order(EvStop, project, msg) }

// Go returns the events that lift a project's stop, or with "" every stop.
func (s *State) Go(project, msg string) (events []Event) {
	for _, stop := range s.Stops() {
		if project == "" || project == stop.Project {
			events = append(events, s.order(EvGo, stop.Project, msg))
		}
	}
	return events
}

// order numbers an event, so that the latest counts whatever the clocks say.
func (s *State) order(kind EventType, project, msg string) Event {
	e := Event{Ev: string(kind), Project: project, Msg: msg, Seq: 1}
	for _, o := range s.summary.Orders {
		e.Seq = max(e.Seq, o.Seq+1)
	}
	return e
}
