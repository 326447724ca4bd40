// Package settings edits the settings files of agent programs, and leaves all that is not ulika's as it was.
package settings

import (
	_ "embed"
	"io/fs"
	"path/filepath"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// An Installer knows one program's files at one site. Its methods work out changes, and write nothing.
type Installer interface {
	// UserFolder holds the user's own settings of the program.
	UserFolder() string
	// Folder holds its settings at this site.
	Folder() string
	Hooks() Hooks
	// PlugIn adds the hooks, the MCP server and the skill, and grants no right.
	PlugIn() []Change
	// Rights are worked out from the files as PlugIn has left them.
	Rights() []Right
	// Unplug takes out all that PlugIn and the Rights put in.
	Unplug() []Change
	// Obstacles says what in the program's settings keeps the hooks from running.
	Obstacles() []Obstacle
	// NewSessionAdvice ends the sentence "start a new session", for a user whose hooks are in place and have never run.
	NewSessionAdvice() string
}

// A Right widens what an agent may do unasked, so it is given only with the user's consent.
type Right struct {
	What    string // it follows "Codex may"
	Changes []Change
}

// An Obstacle keeps a program from running hooks that are in place.
type Obstacle struct{ What, Fix string }

// A Site is where ulika is plugged into a program: for all of the user's folders, or for one workspace.
type Site struct {
	Env       func(string) string
	Ulika     string // its absolute path
	Workspace string // or "" for all folders
}

// ChooseFolder returns the user's folder of a program, or its folder of some name in the workspace.
func (s Site) ChooseFolder(userFolder, inWorkspace string) string {
	if s.Workspace == "" {
		return userFolder
	}
	return filepath.Join(s.Workspace, inWorkspace)
}

// NewFileMode is the mode of a new file. The user's own settings come to hold logins.
func (s Site) NewFileMode() fs.FileMode {
	if s.Workspace == "" {
		return disk.Private
	}
	return disk.Public
}

// SetupCommand is what plugs ulika into a program here.
func (s Site) SetupCommand(program string) string {
	if s.Workspace == "" {
		return "ulika setup"
	}
	return "ulika init --agent " + program
}

// IsOurs reports whether a path is this ulika, or one that has moved.
func (s Site) IsOurs(path string) bool { return path == s.Ulika || IsUlika(path) }

// SkillFile is where the skill lies in a program's folder.
const SkillFile = "skills/ulika/SKILL.md"

//go:embed SKILL.md
var skill string

func (s Site) skillText() string { return strings.ReplaceAll(skill, "{{ulika}}", text.Shell(s.Ulika)) }

// AddSkill renews the user's skill in a program's folder. A workspace's is kept, since its team may have edited it.
func (s Site) AddSkill(folder string) Change {
	return Change{filepath.Join(folder, SkillFile), func(old string) (string, error) {
		if s.Workspace != "" && old != "" {
			return old, nil
		}
		return s.skillText(), nil
	}}
}

// RemoveSkill keeps a workspace's skill that has been edited.
func (s Site) RemoveSkill(folder string) Change {
	return Change{filepath.Join(folder, SkillFile), func(old string) (string, error) {
		if s.Workspace != "" && old != s.skillText() {
			return old, nil
		}
		return "", nil
	}}
}

// ServerPath is where JSON settings list the MCP server.
const ServerPath = "mcpServers.ulika"

// AddServer leaves alone an entry that starts something else, such as the user's own wrapper.
func (s Site) AddServer(f *JSONFile) {
	if !f.Get(ServerPath).Exists() {
		f.Set(ServerPath, map[string]any{"command": s.Ulika, "args": []string{"mcp"}})
	} else if command := f.Get(ServerPath + ".command").Str; command != s.Ulika && IsUlika(command) {
		f.Set(ServerPath+".command", s.Ulika)
	}
}

// RemoveServer undoes AddServer.
func (s Site) RemoveServer(f *JSONFile) {
	if s.IsOurs(f.Get(ServerPath + ".command").Str) {
		f.Remove(ServerPath)
	}
}
