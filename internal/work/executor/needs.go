package executor

import (
	"path"
	"slices"
	"strings"

	"ulika/internal/sys/shell"
	"ulika/internal/sys/text"
)

// What cannot work in the sandbox, since it needs the network, a service, a login, other processes or a write to .git.
const (
	outsidePrograms = "ssh scp sftp rsync curl wget nc dig ping nslookup docker docker-compose podman kubectl helm " +
		"psql pg_isready pg_dump mysql mariadb redis-cli mongosh systemctl journalctl pgrep pidof ps ss netstat lsof sudo mail sendmail " +
		"gh glab aws gcloud az terraform ansible ansible-playbook fly flyctl vercel heroku"
	packageManagers = "npm pnpm yarn pip pip3 cargo apt apt-get brew"
	outsideVerbs    = "install ci publish"
	gitVerbs        = "push pull fetch ls-remote commit add merge rebase reset revert checkout switch stash tag"
)

// wrappers run another program, which one of their arguments names.
const wrappers = "env timeout nice nohup time exec command xargs flock stdbuf sshpass npx uv poetry bundle python python3"

// NeedsTrust reports whether a command looks as if it cannot work in the sandbox. It does not look into the files that it runs.
func NeedsTrust(script string) bool {
	calls, err := shell.Calls(script)
	if err != nil {
		return holdsAddress(script)
	}
	return slices.ContainsFunc(calls, callNeedsTrust)
}

func callNeedsTrust(call shell.Call) bool {
	if slices.ContainsFunc(call.Assignments, holdsAddress) || slices.ContainsFunc(call.Words, holdsAddress) {
		return true
	}
	for i, word := range call.Words {
		if programNeedsTrust(word, call.Words[i+1:]) {
			return true
		}
		if !text.OneOf(call.Program(), wrappers) {
			break
		}
	}
	return false
}

func programNeedsTrust(program string, arguments []string) bool {
	if path.IsAbs(program) { // a relative path is a file of the project's, whatever its name
		program = path.Base(program)
	}
	verb := ""
	if len(arguments) > 0 {
		verb = arguments[0]
	}
	switch {
	case program == "git":
		return text.OneOf(verb, gitVerbs)
	case text.OneOf(path.Base(program), packageManagers):
		return text.OneOf(verb, outsideVerbs)
	}
	return text.OneOf(program, outsidePrograms)
}

func holdsAddress(word string) bool { return strings.Contains(word, "://") }
