package chatlog

import (
	"cmp"
	"fmt"
	"time"

	"ulika/internal/disk"
)

// A Delivery is a message that ulika itself sent to the owner.
type Delivery struct {
	At  time.Time `json:"ts"`
	Msg string    `json:"msg"`
	IDs []string  `json:"ids,omitzero"` // the ledger ids in its text
}

// NoteDelivery records a message of ulika's, so that a reply to it can be understood.
// It is not filed as sent, where it could pass for an agent's proof.
func (l Log) NoteDelivery(message Delivery) error {
	return l.Disk.AppendJSON(l.path("ours.jsonl"), message)
}

// Deliveries returns ulika's latest messages: some thousands, oldest first.
func (l Log) Deliveries() []Delivery {
	messages, _ := disk.Tail[Delivery](l.path("ours.jsonl"), 512<<10) // unread, they are unknown
	return messages
}

// HasDelivered reports whether ulika has ever delivered a message from this clone.
func (l Log) HasDelivered() bool { return disk.Exists(l.path("ours.jsonl")) }

// NoteMoved records that a group has become a supergroup, with a new id.
func (l Log) NoteMoved(from, to int64) error {
	return l.Disk.Save(l.path(fmt.Sprint("moved/", from)), to)
}

// Follow returns the id that a chat has now.
func (l Log) Follow(chat int64) int64 {
	if chat >= 0 { // only a group moves
		return chat
	}
	return cmp.Or(disk.Load[int64](l.path(fmt.Sprint("moved/", chat))), chat)
}

// NoteUnsure records the ids in a message that may have arrived, although no receipt came.
func (l Log) NoteUnsure(at time.Time, ids []string) error {
	return l.Disk.AppendJSON(l.path("unsure.jsonl"), Delivery{At: at, IDs: ids})
}

// Unsure returns the ids that were noted so in the two days before a time.
func (l Log) Unsure(before time.Time) (ids []string) {
	messages, _ := disk.Tail[Delivery](l.path("unsure.jsonl"), 64<<10) // unread, they are unknown
	for _, message := range messages {
		if age := before.Sub(message.At); age >= 0 && age < 48*time.Hour {
			ids = append(ids, message.IDs...)
		}
	}
	return ids
}
