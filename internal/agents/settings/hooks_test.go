package settings

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestWhichCommandsDoTheHooksJob(t *testing.T) {
	hooks := Hooks{Site: Site{Ulika: "/opt/u"}, Args: " hook --agent codex", Agents: []string{"codex"}}
	for command, want := range map[string]bool{
		"/opt/u hook --agent codex":                   true,
		"nice '/my bin/ulika-1.2' hook --agent=codex": true,
		"sh -c 'ulika hook --agent codex || true'":    true,
		"ulika hook":                                     false,
		"ulika hook --agent gemini":                      false,
		"ulika -C /other hook --agent codex":             false,
		"export ULIKA_HOME=/x; ulika hook --agent codex": false,
		"echo 'ulika hook --agent codex'":                false,
		"true # ulika hook --agent codex":                false,
		"ulika-helper hook --agent codex":                false,
	} {
		if got := hooks.Serves(gjson.Result{Str: command}); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}
