package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
)

const (
	geminiPolicyFile = "policies/ulika.toml"
	geminiPolicy     = "# Written by ulika, and removed by `ulika uninstall`.\n" + `[[rule]]
toolName = "run_shell_command"
commandPrefix = %s
decision = "allow"
priority = 100

[[rule]]
toolName = "activate_skill"
argsPattern = '"name":"ulika"'
decision = "allow"
priority = 100
`
)

// geminiCLI is the agentProgram of that name.
type geminiCLI struct{ site }

func (g geminiCLI) userFolder() string {
	return filepath.Join(cmp.Or(g.env("GEMINI_CLI_HOME"), g.env("HOME")), ".gemini")
}

func (g geminiCLI) hooks() hookSettings {
	return hookSettings{
		site: g.site, path: g.path("settings.json"), comments: true, args: " hook --agent gemini",
		timeout: func(string) int { return hookSeconds * 1000 },
	}
}

func (g geminiCLI) changeSettings(apply func(*jsonFile)) change {
	return changeJSON(g.hooks().path, true, apply)
}

func (g geminiCLI) plugIn() []change {
	return []change{g.addSkill(), g.changeSettings(func(f *jsonFile) {
		g.hooks().set(f)
		g.addServer(f)
	})}
}

func (g geminiCLI) rights() []right {
	trust := g.changeSettings(func(f *jsonFile) { f.set(serverPath+".trust", true) })
	if g.workspace != "" { // Gemini CLI reads no policy from a workspace
		return []right{{"use ulika's tools unasked", []change{trust}}}
	}
	policy := wholeFile(g.path(geminiPolicyFile), fmt.Sprintf(geminiPolicy, quoteList(g.shellCommands())))
	return []right{{"use ulika's tools, skill and shell verbs unasked", []change{trust, policy}}}
}

func (g geminiCLI) unplug() []change {
	return []change{g.removeSkill(), wholeFile(g.path(geminiPolicyFile), ""), g.changeSettings(func(f *jsonFile) {
		g.removeServer(f)
		g.hooks().remove(f)
	})}
}

func (g geminiCLI) obstacles() (found []obstacle) {
	g.hooks().read(func(f *jsonFile) {
		if f.get("hooksConfig.enabled").Type == gjson.False || slices.ContainsFunc(f.get("hooksConfig.disabled").Array(), g.hooks().serves) {
			found = append(found, obstacle{"hooksConfig turns them off", "take that out of " + g.hooks().path})
		}
	})
	return found
}
