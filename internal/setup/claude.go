package setup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"ulika/internal/sys/text"
)

const (
	claudeAllowed   = "permissions.allow"
	claudeToolsRule = "mcp__ulika"
	claudeSkillRule = "Skill(ulika)"
)

// claudeCode is the agentProgram of that name.
type claudeCode struct{ site }

func (c claudeCode) userFolder() string {
	return cmp.Or(c.env("CLAUDE_CONFIG_DIR"), filepath.Join(c.env("HOME"), ".claude"))
}

// serversFile lies beside the user's usual folder, but inside one that was moved.
func (c claudeCode) serversFile() string {
	if c.workspace != "" {
		return filepath.Join(c.workspace, ".mcp.json")
	}
	return filepath.Join(cmp.Or(c.env("CLAUDE_CONFIG_DIR"), c.env("HOME")), ".claude.json")
}

// rightsFile is in a workspace the user's own file, since one person's consent is not the team's.
func (c claudeCode) rightsFile() string {
	return c.path(cmp.Or(text.If(c.workspace != "", "settings.local.json"), "settings.json"))
}

func (c claudeCode) hooks() hookSettings {
	return hookSettings{
		site: c.site, path: c.path("settings.json"), args: text.If(c.workspace != "", ` -C "$CLAUDE_PROJECT_DIR"`) + " hook",
		timeout: func(string) int { return hookSeconds },
	}
}

func (c claudeCode) plugIn() []change {
	return []change{changeJSON(c.hooks().path, false, c.hooks().set), changeJSON(c.serversFile(), false, c.addServer), c.addSkill()}
}

func (c claudeCode) rights() []right {
	rules := []string{claudeToolsRule, claudeSkillRule}
	for _, command := range c.shellCommands() {
		rules = append(rules, "Bash("+command+" *)")
	}
	allow := func(f *jsonFile) {
		c.removeRules(f, rules)
		for _, rule := range rules {
			if !slices.ContainsFunc(f.get(claudeAllowed).Array(), func(old gjson.Result) bool { return old.Str == rule }) {
				f.add(claudeAllowed, rule)
			}
		}
	}
	return []right{{"use ulika's tools, skill and shell verbs unasked", []change{changeJSON(c.rightsFile(), false, allow)}}}
}

// removeRules takes out the rules that ulika writes, for any path that it has had, but for those to keep.
func (c claudeCode) removeRules(f *jsonFile, keep []string) {
	shellRule := regexp.MustCompile(`^Bash\((.+) (\w+) \*\)$`)
	for i, rule := range slices.Backward(f.get(claudeAllowed).Array()) {
		parts := shellRule.FindStringSubmatch(rule.Str)
		ours := rule.Str == claudeToolsRule || rule.Str == claudeSkillRule ||
			parts != nil && c.isOurs(unquote(parts[1])) && slices.Contains(agentVerbs(), parts[2])
		if ours && !slices.Contains(keep, rule.Str) {
			f.remove(fmt.Sprint(claudeAllowed, ".", i))
		}
	}
}

func (c claudeCode) unplug() []change {
	revoke := func(f *jsonFile) { c.removeRules(f, nil) }
	changes := []change{
		changeJSON(c.hooks().path, false, func(f *jsonFile) {
			if c.hooks().remove(f); c.workspace == "" {
				revoke(f)
			}
		}),
		changeJSON(c.serversFile(), false, c.removeServer), c.removeSkill(),
	}
	if c.workspace != "" {
		changes = append(changes, changeJSON(c.rightsFile(), false, revoke))
	}
	return changes
}

func (c claudeCode) obstacles() (found []obstacle) {
	c.hooks().read(func(f *jsonFile) {
		if f.get("disableAllHooks").Bool() {
			found = append(found, obstacle{"disableAllHooks is set", "take it out of " + c.hooks().path})
		}
	})
	return found
}
