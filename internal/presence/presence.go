// Package presence knows whether an agent is running, from what the sessions' hooks last reported.
package presence

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/disk"
	"ulika/ledger"
)

const (
	// Renew is how often a session that is at work says so.
	Renew = 5 * time.Minute
	// lasts is how long that is believed, since a session that is killed does not sign off.
	lasts  = 20 * time.Minute
	suffix = ".sign"
)

// A Sign is a session's latest sign of life.
type Sign struct {
	Project string    `json:"project,omitzero"`
	At      time.Time `json:"at"`
	Working bool      `json:"working"` // and not ended, or waiting for a prompt
}

// A Board has a Sign for each session.
type Board struct {
	Dir  string
	Disk disk.Disk
}

// Note cannot fail: without its sign, a session only counts as not running.
func (b Board) Note(session string, sign Sign) {
	line, _ := disk.Line(sign)
	if path := filepath.Join(b.Dir, disk.Name(session)+suffix); b.Disk.Overwrite(path, line) != nil {
		_ = b.Disk.Save(path, sign) // which makes the folder
	}
}

// Running reports whether an agent that would be handed a project's messages is at work; "" is any project.
// Where no hook has reported lately, a task that was just taken or noted speaks for its agent.
func (b Board) Running(state *ledger.State, project string, now time.Time) bool {
	counts := func(in string, at time.Time) bool {
		return (project == "" || in == "" || in == project) && now.Sub(at).Abs() < lasts
	}
	hooked := false
	entries, _ := os.ReadDir(b.Dir) // no folder, no sessions
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), suffix) {
			continue
		}
		if sign := disk.Load[Sign](filepath.Join(b.Dir, entry.Name())); counts(sign.Project, sign.At) {
			if hooked = true; sign.Working {
				return true
			}
		}
	}
	return !hooked && slices.ContainsFunc(state.Open(ledger.Task), func(task *ledger.Item) bool {
		return state.InWork(task, now) && counts(task.Project(), task.Touched)
	})
}
