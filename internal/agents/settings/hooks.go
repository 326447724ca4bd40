package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
	"ulika/internal/sys/shell"
	"ulika/internal/sys/text"
)

const (
	// HookSeconds is how long a hook may take.
	HookSeconds = 30
	// PermissionSeconds is how long the one may take that waits for the owner's word.
	PermissionSeconds = 24 * 60 * 60
	// ToolSeconds is how long one of ulika's MCP tools may take. Each proof has a timeout of its own.
	ToolSeconds = 6 * 60 * 60
)

// Hooks are ulika's hooks in one JSON file, which lists them by event and then in groups.
type Hooks struct {
	Site
	Path     string
	Comments bool     // whether the file may have them
	Args     string   // what follows ulika's path in the command
	Agents   []string // the values of --agent that mean this program; "" is no such flag
	Events   map[string]facts.Kind
	Timeout  func(event string) int // in the program's own unit
}

// A PlacedHook is one of ulika's hooks in a file.
type PlacedHook struct {
	Event        string
	Group, Index int
	Ulika        string // the path that it starts
}

func (p PlacedHook) groupPath() string { return fmt.Sprint("hooks.", p.Event, ".", p.Group) }

// Path is where the hook stands in its JSONFile.
func (p PlacedHook) Path() string { return fmt.Sprint(p.groupPath(), ".hooks.", p.Index) }

// Command is what each hook runs.
func (h Hooks) Command() string { return text.Shell(h.Ulika) + h.Args }

// Placed finds the hooks that ulika wrote, perhaps from another path. The last comes
// first, so that removing one moves none of the rest.
func (h Hooks) Placed(f *JSONFile) (found []PlacedHook) {
	f.Get("hooks").ForEach(func(event, groups gjson.Result) bool {
		for g, group := range groups.Array() {
			for i, entry := range group.Get("hooks").Array() {
				word, hasOurArgs := strings.CutSuffix(entry.Get("command").Str, h.Args)
				if path, ours := h.OurPath(word); hasOurArgs && ours {
					found = append(found, PlacedHook{event.Str, g, i, path})
				}
			}
		}
		return true
	})
	slices.Reverse(found)
	return found
}

// Change is a change to the hooks' file.
func (h Hooks) Change(apply func(*JSONFile)) Change { return changeJSON(h.Path, h.Comments, apply) }

// Read calls look with the file as it is now, unless it cannot be parsed.
func (h Hooks) Read(look func(*JSONFile)) {
	_, _ = Plan(h.Change(look)) // planning to plug in reports such a file
}

// Serves reports whether a command does the hook's job, perhaps in the user's own wording.
func (h Hooks) Serves(command gjson.Result) bool {
	if command.Str == h.Command() {
		return true
	}
	calls, _ := shell.Calls(command.Str) // what cannot be parsed runs no hook
	namesWorkspace := false
	for _, call := range calls {
		for _, word := range slices.Concat(call.Assignments, call.Words) {
			if strings.HasPrefix(word, "-C") || strings.HasPrefix(word, "--workspace") || strings.HasPrefix(word, "ULIKA_HOME=") {
				namesWorkspace = true
			}
		}
	}
	if namesWorkspace && h.Workspace == "" { // it does not serve every folder
		return false
	}
	return slices.ContainsFunc(calls, func(call shell.Call) bool {
		arguments := UlikaArguments(call)
		return slices.Contains(arguments, "hook") && slices.Contains(h.Agents, agentFlag(arguments))
	})
}

// agentFlag returns the value of --agent, or "".
func agentFlag(arguments []string) string {
	for i, argument := range arguments {
		if value, found := strings.CutPrefix(argument, "--agent="); found {
			return value
		}
		if argument == "--agent" && i+1 < len(arguments) {
			return arguments[i+1]
		}
	}
	return ""
}

// Set points ulika's hooks at its present path, and adds those that are missing.
func (h Hooks) Set(f *JSONFile) {
	for _, p := range h.Placed(f) {
		if p.Ulika != h.Ulika {
			f.Set(p.Path()+".command", h.Command())
		}
		if wanted := h.Timeout(p.Event); wanted == PermissionSeconds && f.Get(p.Path()+".timeout").Int() < PermissionSeconds {
			f.Set(p.Path()+".timeout", wanted)
		}
	}
	type entry struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	inOrderOfATurn := func(a, b string) int { return cmp.Or(cmp.Compare(h.Events[a], h.Events[b]), cmp.Compare(a, b)) }
	for _, event := range slices.SortedFunc(maps.Keys(h.Events), inOrderOfATurn) {
		commands := f.Get("hooks." + event + ".#.hooks.#.command|@flatten").Array()
		if !slices.ContainsFunc(commands, h.Serves) {
			f.Add("hooks."+event, map[string]any{"hooks": []entry{{"command", h.Command(), h.Timeout(event)}}})
		}
	}
}

// Remove takes out ulika's hooks, and whatever held nothing else.
func (h Hooks) Remove(f *JSONFile) {
	for _, p := range h.Placed(f) {
		if f.Get(p.groupPath()+".hooks.#").Int() == 1 {
			f.Remove(p.groupPath())
		} else {
			f.Remove(p.Path())
		}
	}
}
