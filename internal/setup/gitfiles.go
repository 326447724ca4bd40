package setup

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// ignoreLines returns the lines of the .gitignore in a folder, which is "" or ends in a slash.
func ignoreLines(folder string) []string {
	lines := []string{"# ulika's private files"}
	for _, pattern := range config.Private() {
		if rest, inside := strings.CutPrefix(pattern, folder); inside {
			lines = append(lines, "/"+rest)
		}
	}
	return lines
}

// ignorePrivate has git ignore ulika's private files, and none of the user's.
func ignorePrivate(w *config.Workspace, log *Log) error {
	return addLines(w, log, ".gitignore", w.IgnoreLines(""))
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
