package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/settings"
)

const policyFormat = "# Written by ulika, and removed by `ulika uninstall`.\n" + `[[rule]]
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

// Installer returns what edits Gemini CLI's settings.
func (Program) Installer(site settings.Site) settings.Installer { return installer{site} }

type installer struct{ settings.Site }

func (g installer) UserFolder() string {
	return filepath.Join(cmp.Or(g.Env("GEMINI_CLI_HOME"), g.Env("HOME")), ".gemini")
}

func (g installer) Folder() string     { return g.ChooseFolder(g.UserFolder(), ".gemini") }
func (g installer) policyFile() string { return filepath.Join(g.Folder(), "policies", "ulika.toml") }

// Hooks share their file with the MCP servers.
func (g installer) Hooks() settings.Hooks {
	return settings.Hooks{
		Site:     g.Site,
		Path:     filepath.Join(g.Folder(), "settings.json"),
		Comments: true,
		Args:     " hook --agent gemini",
		Agents:   []string{"gemini"},
		Events:   Program{}.Events(),
		Timeout:  func(string) int { return settings.HookSeconds * 1000 },
	}
}

func (g installer) PlugIn() []settings.Change {
	hooks := g.Hooks()
	return []settings.Change{
		g.AddSkill(g.Folder()),
		hooks.Change(func(f *settings.JSONFile) {
			hooks.Set(f)
			g.AddServer(f)
			if server := f.Get(settings.ServerPath); g.IsOurs(server.Get("command").Str) && !server.Get("timeout").Exists() {
				f.Set(settings.ServerPath+".timeout", settings.ToolSeconds*1000)
			}
		}),
	}
}

func (g installer) Rights() []settings.Right {
	trust := g.Hooks().Change(func(f *settings.JSONFile) { f.Set(settings.ServerPath+".trust", true) })
	if g.Workspace != "" { // Gemini CLI reads no policy from a workspace
		return []settings.Right{{What: "use ulika's tools unasked", Changes: []settings.Change{trust}}}
	}
	policy := settings.WholeFile(g.policyFile(), fmt.Sprintf(policyFormat, settings.QuoteList(g.ShellCommands())))
	return []settings.Right{{What: "use ulika's tools, skill and shell verbs unasked", Changes: []settings.Change{trust, policy}}}
}

func (g installer) Unplug() []settings.Change {
	hooks := g.Hooks()
	return []settings.Change{
		g.RemoveSkill(g.Folder()),
		settings.WholeFile(g.policyFile(), ""),
		hooks.Change(func(f *settings.JSONFile) {
			g.RemoveServer(f)
			hooks.Remove(f)
		}),
	}
}

func (g installer) Obstacles() (found []settings.Obstacle) {
	hooks := g.Hooks()
	hooks.Read(func(f *settings.JSONFile) {
		allOff := f.Get("hooksConfig.enabled").Type == gjson.False
		if allOff || slices.ContainsFunc(f.Get("hooksConfig.disabled").Array(), hooks.Serves) {
			found = append(found, settings.Obstacle{What: "hooksConfig turns them off", Fix: "take that out of " + hooks.Path})
		}
	})
	return found
}

func (g installer) NewSessionAdvice() string { return " in a folder that it trusts" }
