package executor

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// What cannot work in the sandbox, since it needs the network, a service, a login or a write to .git.
const (
	outsidePrograms = "ssh scp sftp rsync curl wget nc dig ping nslookup docker docker-compose podman kubectl helm " +
		"psql pg_isready pg_dump mysql mariadb redis-cli mongosh systemctl journalctl sudo mail sendmail " +
		"gh glab aws gcloud az terraform ansible ansible-playbook fly flyctl vercel heroku"
	packageManagers = "npm pnpm yarn pip pip3 cargo apt apt-get brew"
	outsideVerbs    = "install ci publish"
	gitVerbs        = "push pull fetch ls-remote commit add merge rebase reset revert checkout switch stash tag"
)

// NeedsTrust reports whether a command looks as if it cannot work in the sandbox. It does not look into scripts.
func NeedsTrust(command string) bool {
	oneOf := func(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
	words := strings.FieldsFunc(command, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`;|&()", r) })
	for i, word := range words {
		program, next := path.Base(word), ""
		if i+1 < len(words) {
			next = words[i+1]
		}
		switch {
		case oneOf(program, outsidePrograms) && (program == word || path.IsAbs(word)),
			oneOf(program, packageManagers) && oneOf(next, outsideVerbs),
			program == "git" && oneOf(next, gitVerbs),
			strings.Contains(word, "://"):
			return true
		}
	}
	return false
}
