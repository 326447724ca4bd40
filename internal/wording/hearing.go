package wording

import "time"

// What ulika says of messages that are not plain text, and of its own commands.
const (
	Reacted    Template[ReactedData]  = "reacted"
	NotActedOn Template[RecordedData] = "not-acted-on"
	Gap        Template[GapData]      = "gap"
	// Commands has a line "name = description" for each command in the bot's menu.
	Commands Word = "commands"
)

// ReactedData is the open questions in a message that the owner reacted to.
type ReactedData struct {
	Asks      []StandingData
	Against   bool // the reaction took their defaults away
	Restarted []RestartData
}

// GapData is the time from which the chat has dropped any messages unread.
type GapData struct{ From, To time.Time }
