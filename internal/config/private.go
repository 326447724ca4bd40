package config

import "strings"

// Overwritten returns patterns for the private files that ulika writes. They are
// narrow, since data/, data/cache/ or channels/telegram/ may be the user's too.
func Overwritten() []string {
	const hashed = "*-????????????????" // as disk.Name ends
	temporary := ".*" + strings.Repeat("[0-9]", 12)
	var patterns []string
	for _, group := range []struct{ folder, names string }{
		{"data/", "token path proxy page-secret settings.json last-good.toml last-runs.json watches.json " +
			"bot.json alerts.json outbox.json " +
			"alert-state.json alert-state.json.lock alert-state.json.damaged " +
			"commit-failure.json tick.running ulika.log ulika.log.1 .writable " +
			"cache/snapshot cache/index cache/live cache/attributes runs/runs.json runs/contact.json serving/addresses.json " +
			"beats/" + hashed + ".json seen/" + hashed + ".*"},
		{"data/rehearsal/", "alerts.json outbox.json alert-state.json alert-state.json.lock alert-state.json.damaged " +
			"outbox/" + hashed + ".json"},
		{"data/**/", temporary},
		{"channels/", "ulika/ alerts.json alerts.json.damaged hear/passed.json " +
			"outbox/" + hashed + ".json claims/" + hashed},
		{"channels/telegram/", "received.jsonl ours.jsonl unsure.jsonl reading.json feed.lock cursors/ moved/"},
		{"channels/**/", temporary},
		{"tasks/", "sent.jsonl"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			patterns = append(patterns, group.folder+name)
		}
	}
	return patterns
}

// Private adds the secrets and messages that others leave for ulika to read.
func Private() []string {
	return append(Overwritten(), "data/proof.env", "data/agent.env", "data/opencode-password",
		"channels/telegram/sent/", "channels/telegram/failed/", "inbox-directors/")
}
