package setup

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ulika/internal/hook"
	"ulika/internal/sessions"
	"ulika/internal/text"
)

// isUlika reports whether a path names this program, perhaps with a version after it.
func isUlika(path string) bool {
	return regexp.MustCompile(`^ulika([-_.]v?[0-9].*)?$`).MatchString(filepath.Base(path))
}

// runsHook reports whether a command runs `ulika hook`, however it spells that.
func runsHook(command string) bool {
	return regexp.MustCompile(`\bulika['"]? (?:.* )?hook\b`).MatchString(command)
}

func userHook(program string) string { return text.Shell(program) + " hook" }

// isUserHook reports whether a command is what setup writes, for this program or one that has moved.
func isUserHook(command, program string) bool {
	path := strings.TrimSuffix(command, " hook")
	if quoted, ok := strings.CutPrefix(path, "'"); ok {
		path = strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
	}
	return command == userHook(path) && (path == program || isUlika(path))
}

// addHooks adds a command to each event that has neither it nor one that serves instead.
func addHooks(settings []byte, command string, serves func(command string) bool) (_ []byte, err error) {
	calls := func(old gjson.Result) bool { return old.Str == command || serves(old.Str) }
	group := map[string]any{"hooks": []any{map[string]any{"type": "command", "command": command, "timeout": 30}}}
	for _, event := range hook.Events(sessions.Claude) {
		if err == nil && !slices.ContainsFunc(gjson.GetBytes(settings, "hooks."+event+".#.hooks.#.command|@flatten").Array(), calls) {
			settings, err = sjson.SetBytes(settings, "hooks."+event+".-1", group)
		}
	}
	return settings, err
}

// A hookPlace is where one hook stands in the settings, as paths for gjson.
type hookPlace struct{ event, group, hook string }

// userHooks finds setup's hooks, the last first, so that removing one moves none of the rest.
func userHooks(settings []byte, program string) (places []hookPlace) {
	for _, name := range hook.Events(sessions.Claude) {
		event := "hooks." + name
		for g, group := range gjson.GetBytes(settings, event).Array() {
			for h, entry := range group.Get("hooks").Array() {
				if isUserHook(entry.Get("command").Str, program) {
					places = append(places, hookPlace{event, fmt.Sprint(event, ".", g), fmt.Sprint(event, ".", g, ".hooks.", h)})
				}
			}
		}
	}
	slices.Reverse(places)
	return places
}

// setUserHooks points setup's hooks at a program, and adds those that are missing.
func setUserHooks(settings []byte, program string) (_ []byte, err error) {
	for _, place := range userHooks(settings, program) {
		if path := place.hook + ".command"; err == nil && gjson.GetBytes(settings, path).Str != userHook(program) {
			settings, err = sjson.SetBytes(settings, path, userHook(program))
		}
	}
	if err != nil {
		return nil, err
	}
	return addHooks(settings, userHook(program), func(command string) bool { // the user's own wording, unless it is for another workspace
		return runsHook(command) && !regexp.MustCompile(` -C| --workspace|ULIKA_HOME=`).MatchString(command)
	})
}

// removeUserHooks takes out setup's hooks, and whatever held nothing else.
func removeUserHooks(settings []byte, program string) (_ []byte, err error) {
	for _, place := range userHooks(settings, program) {
		target := place.hook
		if gjson.GetBytes(settings, place.group+".hooks.#").Int() == 1 {
			target = place.group
		}
		if settings, err = deleteUpward(settings, target, place.event, "hooks"); err != nil {
			return nil, err
		}
	}
	return settings, nil
}
