package setup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/hook"
	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
)

// hookSeconds is how long a hook may take.
const hookSeconds = 30

// hookSettings are ulika's hooks in one file. All three programs list hooks in the same shape.
type hookSettings struct {
	site
	path     string
	comments bool                   // whether the file may have them
	args     string                 // what follows ulika's path in the command
	timeout  func(event string) int // in the program's own unit
}

// A placedHook is one of ulika's hooks in a file.
type placedHook struct {
	event        string
	group, index int
	program      string // the path that it starts
}

func (p placedHook) groupPath() string { return fmt.Sprint("hooks.", p.event, ".", p.group) }
func (p placedHook) path() string      { return fmt.Sprint(p.groupPath(), ".hooks.", p.index) }

func (h hookSettings) command() string { return text.Shell(h.ulika) + h.args }

// placed finds the hooks that ulika wrote, perhaps from another path. The last comes
// first, so that removing one moves none of the rest.
func (h hookSettings) placed(f *jsonFile) (found []placedHook) {
	f.get("hooks").ForEach(func(event, groups gjson.Result) bool {
		for g, group := range groups.Array() {
			for i, entry := range group.Get("hooks").Array() {
				word, ok := strings.CutSuffix(entry.Get("command").Str, h.args)
				if program := unquote(word); ok && text.Shell(program) == word && h.isOurs(program) {
					found = append(found, placedHook{event.Str, g, i, program})
				}
			}
		}
		return true
	})
	slices.Reverse(found)
	return found
}

// read calls look with the file as it is now, unless it cannot be parsed.
func (h hookSettings) read(look func(*jsonFile)) {
	_, _ = plan(changeJSON(h.path, h.comments, look)) // planning to plug in reports such a file
}

// serves reports whether a command does the hook's job, perhaps in the user's own wording.
func (h hookSettings) serves(command gjson.Result) bool {
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(command.Str) }
	return command.Str == h.command() || matches(`\bulika['"]? (?:.* )?hook\b`) &&
		(h.program == sessions.Claude || matches(`--agent[ =]`+string(h.program))) &&
		(h.workspace != "" || !matches(` -C| --workspace|ULIKA_HOME=`)) // that one is for another workspace
}

// set points ulika's hooks at its present path, and adds those that are missing.
func (h hookSettings) set(f *jsonFile) {
	for _, p := range h.placed(f) {
		if p.program != h.ulika {
			f.set(p.path()+".command", h.command())
		}
	}
	type entry struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	for _, event := range hook.Events(h.program) {
		if !slices.ContainsFunc(f.get("hooks."+event+".#.hooks.#.command|@flatten").Array(), h.serves) {
			f.add("hooks."+event, map[string]any{"hooks": []entry{{"command", h.command(), h.timeout(event)}}})
		}
	}
}

// remove takes out ulika's hooks, and whatever held nothing else.
func (h hookSettings) remove(f *jsonFile) {
	for _, p := range h.placed(f) {
		if f.get(p.groupPath()+".hooks.#").Int() == 1 {
			f.remove(p.groupPath())
		} else {
			f.remove(p.path())
		}
	}
}
