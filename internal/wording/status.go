package wording

import (
	"time"

	"ulika/ledger"
	"ulika/templates"
)

// TaskStatus is an open task's ledger.Status as templates see it. At most one field is set.
type TaskStatus struct {
	InWork, Stalled bool
	Waits           templates.Text // the ask that holds it up
	Later           time.Time      // until when the owner put it off
}

// StatusOf returns the data of an item's status. It is empty unless that is an open task.
func StatusOf(state *ledger.State, it *ledger.Item, now time.Time) TaskStatus {
	switch state.Status(it, now) {
	case ledger.StatusInWork:
		return TaskStatus{InWork: true}
	case ledger.StatusStalled:
		return TaskStatus{Stalled: true}
	case ledger.StatusWaiting:
		return TaskStatus{Waits: ID(state.WaitsOn(it))}
	case ledger.StatusPutOff:
		return TaskStatus{Later: it.Later}
	default:
		return TaskStatus{}
	}
}
