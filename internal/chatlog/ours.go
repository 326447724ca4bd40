package chatlog

import (
	"time"

	"ulika/internal/disk"
)

// Ours is a message that ulika itself sent to the owner.
type Ours struct {
	At  time.Time `json:"ts"`
	Msg string    `json:"msg"`
	IDs []string  `json:"ids,omitzero"` // the ledger ids in its text
}

// NoteOurs records a message of ulika's, so that a reply to it can be understood.
// It is not filed as sent, where it could pass for an agent's proof.
func (l Log) NoteOurs(message Ours) error { return l.Disk.AppendJSON(l.path("ours.jsonl"), message) }

// Ours returns ulika's latest messages: some thousands, oldest first.
func (l Log) Ours() []Ours {
	messages, _ := disk.Tail[Ours](l.path("ours.jsonl"), 512<<10) // unread, they are unknown
	return messages
}

// HasOurs reports whether ulika has ever delivered a message from this clone.
func (l Log) HasOurs() bool { return disk.Exists(l.path("ours.jsonl")) }
