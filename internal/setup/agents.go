package setup

import (
	"io/fs"
	"path/filepath"
	"strings"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// An agentProgram knows one program's files. Its methods work out changes, and write nothing.
type agentProgram interface {
	// userFolder holds the user's own settings of the program.
	userFolder() string
	hooks() hookSettings
	// plugIn adds the hooks, the MCP server and the skill, and grants no right.
	plugIn() []change
	// rights are worked out from the files as plugIn has left them.
	rights() []right
	// unplug takes out all that plugIn and the rights put in.
	unplug() []change
	// obstacles says what in the program's settings keeps the hooks from running.
	obstacles() []obstacle
}

// An obstacle keeps a program from running hooks that are in place.
type obstacle struct{ what, fix string }

// A site is where ulika is plugged into a program: for all of the user's folders, or for one workspace.
type site struct {
	program   sessions.Program
	env       func(string) string
	ulika     string // its absolute path
	workspace string // or "" for all folders
}

func (s site) agent() agentProgram {
	switch s.program {
	case sessions.Codex:
		return codex{s}
	case sessions.Gemini:
		return geminiCLI{s}
	default:
		return claudeCode{s}
	}
}

// found reports whether the user has the program.
func (s site) found() bool {
	return disk.Exists(s.agent().userFolder()) || len(command.OnPath(s.env, string(s.program))) > 0
}

// path names a file in the program's folder: the user's, or such as .claude in the workspace.
func (s site) path(name string) string {
	if s.workspace == "" {
		return filepath.Join(s.agent().userFolder(), name)
	}
	return filepath.Join(s.workspace, "."+string(s.program), name)
}

// newMode is the mode of a new file. The user's own settings come to hold logins.
func (s site) newMode() fs.FileMode {
	if s.workspace == "" {
		return disk.Private
	}
	return disk.Public
}

// command is what plugs ulika in here.
func (s site) command() string {
	if s.workspace == "" {
		return "ulika setup"
	}
	return "ulika init --agent " + string(s.program)
}

// apply makes changes: all, or none if a file cannot be read.
func (s site) apply(files disk.Disk, changes []change) ([]edit, error) {
	edits, err := plan(changes...)
	if err != nil {
		return nil, err
	}
	return edits, applyEdits(files, edits, s.newMode())
}

// isOurs reports whether a path is this ulika, or one that has moved.
func (s site) isOurs(path string) bool { return path == s.ulika || isUlika(path) }

const skillFile = "skills/ulika/SKILL.md"

func (s site) skillText() string {
	return strings.ReplaceAll(file("SKILL.md"), "{{ulika}}", text.Shell(s.ulika))
}

// addSkill renews the user's skill. A workspace's is kept, since its team may have edited it.
func (s site) addSkill() change {
	return change{s.path(skillFile), func(old string) (string, error) {
		if s.workspace != "" && old != "" {
			return old, nil
		}
		return s.skillText(), nil
	}}
}

func (s site) removeSkill() change {
	return change{s.path(skillFile), func(old string) (string, error) {
		return text.If(s.workspace != "" && old != s.skillText(), old), nil
	}}
}

// serverPath is where Claude Code and Gemini CLI list the MCP server.
const serverPath = "mcpServers.ulika"

// addServer leaves alone an entry that starts something else, such as the user's own wrapper.
func (s site) addServer(f *jsonFile) {
	if !f.get(serverPath).Exists() {
		f.set(serverPath, map[string]any{"command": s.ulika, "args": []string{"mcp"}})
	} else if command := f.get(serverPath + ".command").Str; command != s.ulika && isUlika(command) {
		f.set(serverPath+".command", s.ulika)
	}
}

func (s site) removeServer(f *jsonFile) {
	if s.isOurs(f.get(serverPath + ".command").Str) {
		f.remove(serverPath)
	}
}
