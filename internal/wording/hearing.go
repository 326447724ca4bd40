package wording

// What ulika says of messages that are not plain text, and of its own commands.
const (
	Reacted    Template[ReactedData]  = "reacted"
	NotActedOn Template[RecordedData] = "not-acted-on"
	// Commands has a line "name = description" for each command in the bot's menu.
	Commands Word = "commands"
)

// ReactedData is the open questions in a message that the owner reacted to.
type ReactedData struct {
	Asks      []StandingData
	Against   bool // the reaction took their defaults away
	Restarted []RestartData
}
