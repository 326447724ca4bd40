package claude

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/settings"
)

const (
	allowedPath = "permissions.allow"
	toolsRule   = "mcp__ulika"
	skillRule   = "Skill(ulika)"
)

// Installer returns what edits Claude Code's settings.
func (Program) Installer(site settings.Site) settings.Installer { return installer{site} }

type installer struct{ settings.Site }

func (c installer) UserFolder() string {
	return cmp.Or(c.Env("CLAUDE_CONFIG_DIR"), filepath.Join(c.Env("HOME"), ".claude"))
}

func (c installer) Folder() string { return c.ChooseFolder(c.UserFolder(), ".claude") }

// serversFile lies beside the user's usual folder, but inside one that was moved.
func (c installer) serversFile() string {
	if c.Workspace != "" {
		return filepath.Join(c.Workspace, ".mcp.json")
	}
	return filepath.Join(cmp.Or(c.Env("CLAUDE_CONFIG_DIR"), c.Env("HOME")), ".claude.json")
}

// rightsFile is in a workspace the user's own file, since one person's consent is not the team's.
func (c installer) rightsFile() string {
	if c.Workspace != "" {
		return filepath.Join(c.Folder(), "settings.local.json")
	}
	return filepath.Join(c.Folder(), "settings.json")
}

// Hooks need no --agent, since Claude Code is the default program.
func (c installer) Hooks() settings.Hooks {
	args := " hook"
	if c.Workspace != "" {
		args = ` -C "$CLAUDE_PROJECT_DIR" hook`
	}
	return settings.Hooks{
		Site:    c.Site,
		Path:    filepath.Join(c.Folder(), "settings.json"),
		Args:    args,
		Agents:  []string{"", "claude"},
		Events:  Program{}.Events(),
		Timeout: hookSeconds,
	}
}

func hookSeconds(event string) int {
	if event == "PermissionRequest" {
		return settings.PermissionSeconds
	}
	return settings.HookSeconds
}

func (c installer) PlugIn() []settings.Change {
	hooks := c.Hooks()
	return []settings.Change{hooks.Change(hooks.Set), settings.ChangeJSON(c.serversFile(), c.AddServer), c.AddSkill(c.Folder())}
}

func (c installer) Rights() []settings.Right {
	rules := []string{toolsRule, skillRule}
	for _, command := range c.ShellCommands() {
		rules = append(rules, "Bash("+command+" *)")
	}
	allow := settings.ChangeJSON(c.rightsFile(), func(f *settings.JSONFile) {
		c.removeRules(f, rules)
		for _, rule := range rules {
			if !slices.ContainsFunc(f.Get(allowedPath).Array(), func(old gjson.Result) bool { return old.Str == rule }) {
				f.Add(allowedPath, rule)
			}
		}
	})
	return []settings.Right{{What: "use ulika's tools, skill and shell verbs unasked", Changes: []settings.Change{allow}}}
}

// removeRules takes out the rules that ulika writes, for any path that it has had, but for those to keep.
func (c installer) removeRules(f *settings.JSONFile, keep []string) {
	for i, rule := range slices.Backward(f.Get(allowedPath).Array()) {
		if !slices.Contains(keep, rule.Str) && c.isOurRule(rule.Str) {
			f.Remove(fmt.Sprint(allowedPath, ".", i))
		}
	}
}

func (c installer) isOurRule(rule string) bool {
	parts := regexp.MustCompile(`^Bash\((.+) (\w+) \*\)$`).FindStringSubmatch(rule)
	if parts == nil {
		return rule == toolsRule || rule == skillRule
	}
	_, ours := c.OurPath(parts[1])
	return ours && slices.Contains(settings.AgentVerbs(), parts[2])
}

func (c installer) Unplug() []settings.Change {
	hooks := c.Hooks()
	revoke := func(f *settings.JSONFile) { c.removeRules(f, nil) }
	changes := []settings.Change{
		hooks.Change(func(f *settings.JSONFile) {
			hooks.Remove(f)
			if c.Workspace == "" { // the rights are in the same file
				revoke(f)
			}
		}),
		settings.ChangeJSON(c.serversFile(), c.RemoveServer),
		c.RemoveSkill(c.Folder()),
	}
	if c.Workspace != "" {
		changes = append(changes, settings.ChangeJSON(c.rightsFile(), revoke))
	}
	return changes
}

func (c installer) Obstacles() (found []settings.Obstacle) {
	hooks := c.Hooks()
	hooks.Read(func(f *settings.JSONFile) {
		if f.Get("disableAllHooks").Bool() {
			found = append(found, settings.Obstacle{What: "disableAllHooks is set", Fix: "take it out of " + hooks.Path})
		}
	})
	return found
}

func (c installer) NewSessionAdvice() string {
	if c.Workspace == "" {
		return ", and see that its /hooks lists ulika's"
	}
	return " in this very folder, since from a subfolder it loads no project's hooks (`ulika setup` covers every folder)"
}
