package setup

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/text"
)

// overwritten returns patterns for the private files that ulika writes. They are
// narrow, since data/, data/cache/ or channels/telegram/ may be the user's too.
func overwritten() []string {
	const hashed = "*-????????????????" // as disk.Name ends
	temporary := ".*" + strings.Repeat("[0-9]", 12)
	var patterns []string
	for _, group := range [][2]string{
		{"data/", "token path page-secret settings.json last-good.toml last-runs.json watches.json bot.json alerts.json outbox.json " +
			"alert-state.json alert-state.json.lock alert-state.json.damaged commit-failure.json tick.running ulika.log ulika.log.1 .writable " +
			"cache/snapshot cache/index cache/attributes runs/runs.json runs/contact.json beats/" + hashed + ".json seen/" + hashed + ".*"},
		{"data/rehearsal/", "alerts.json outbox.json alert-state.json alert-state.json.lock alert-state.json.damaged outbox/" + hashed + ".json"},
		{"data/**/", temporary},
		{"channels/", "ulika/ alerts.json hear/passed.json outbox/" + hashed + ".json claims/" + hashed},
		{"channels/telegram/", "received.jsonl ours.jsonl unsure.jsonl reading.json feed.lock cursors/ moved/"},
		{"channels/**/", temporary},
		{"tasks/", "sent.jsonl"},
	} {
		for name := range strings.FieldsSeq(group[1]) {
			patterns = append(patterns, group[0]+name)
		}
	}
	return patterns
}

// private adds the secrets and messages that others leave for ulika to read.
func private() []string {
	return append(overwritten(), "data/proof.env", "data/opencode-password", "channels/telegram/sent/", "channels/telegram/failed/", "inbox-directors/")
}

// ignoreLines returns the lines of the .gitignore in a folder, which is "" or ends in a slash.
func ignoreLines(folder string) []string {
	lines := []string{"# ulika's private files"}
	for _, pattern := range private() {
		if rest, inside := strings.CutPrefix(pattern, folder); inside {
			lines = append(lines, "/"+rest)
		}
	}
	return lines
}

// ignorePrivate has git ignore ulika's private files, and none of the user's.
func ignorePrivate(w *config.Workspace, log *Log) error {
	lines := ignoreLines("")
	if rel, err := filepath.Rel(w.Dir, w.Path(w.Hear.OurBots)); err == nil && filepath.IsLocal(rel) && !strings.ContainsAny(rel, "\r\n") {
		lines = append(lines, "/"+strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `).Replace(rel))
	}
	return addLines(w, log, ".gitignore", lines)
}

// mergeByUnion lets two clones' records merge. A changelog that is there already is
// the user's, whose conflicts are for the user to see.
func mergeByUnion(w *config.Workspace, log *Log) error {
	lines := []string{config.LedgerPath + " merge=union", "tasks/OPEN.md merge=union"}
	for _, name := range []string{"DECISIONS.md", "CHANGELOG.md"} {
		if !disk.Exists(w.Path(name)) {
			lines = append(lines, "/"+name+" merge=union")
		}
	}
	return addLines(w, log, ".gitattributes", lines)
}

// storeToken puts the token where the timer finds it, and where git will not. The rule
// lies beside it, untracked, since a change of branch can take the workspace's .gitignore away.
func storeToken(w *config.Workspace, token string) error {
	rules := strings.Join(append(ignoreLines("data/"), "/.gitignore\n"), "\n")
	made, err := w.Disk.Create(w.Data(".gitignore"), []byte(rules), disk.Private)
	if err == nil && !made {
		err = addLines(w, &Log{}, "data/.gitignore", []string{"/token"})
	}
	if err != nil {
		return err
	}
	return w.Disk.Write(w.Data("token"), []byte(token+"\n"), disk.Private)
}

// addLines appends to one of git's files the lines that it lacks.
func addLines(w *config.Workspace, log *Log, name string, lines []string) error {
	old, err := disk.Text(w.Path(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	have := text.Lines(string(old))
	missing := slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(have, line) })
	if len(missing) == 0 {
		return nil
	}
	log.say("added ulika to %s", name)
	return w.Disk.Append(w.Path(name), []byte(strings.Join(missing, "\n")+"\n"), disk.Public)
}
