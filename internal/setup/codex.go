package setup

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// codex is the agentProgram of that name.
type codex struct{ site }

const codexRulesFile = "rules/ulika.rules"

func codexServer(key ...string) []string { return append([]string{"mcp_servers", "ulika"}, key...) }

// userFolder resolves the links in CODEX_HOME, as Codex does before it names a hook by its file.
func (c codex) userFolder() string {
	moved := c.env("CODEX_HOME")
	if moved == "" {
		return filepath.Join(c.env("HOME"), ".codex")
	}
	absolute, _ := filepath.Abs(moved)             // it fails only with no present folder
	resolved, _ := filepath.EvalSymlinks(absolute) // it may not be made yet
	return cmp.Or(resolved, absolute, moved)
}

// userConfig is the only file in which Codex looks for trust.
func (c codex) userConfig() string { return filepath.Join(c.userFolder(), "config.toml") }

func (c codex) hooks() hookSettings {
	return hookSettings{site: c.site, path: c.path("hooks.json"), args: " hook --agent codex", timeout: func(event string) int {
		if event == "SessionEnd" || event == "Interrupt" {
			return 3 // Codex allows these no more
		}
		return hookSeconds
	}}
}

func (c codex) plugIn() []change {
	return []change{changeJSON(c.hooks().path, false, c.hooks().set), c.addSkill(), changeTOML(c.path("config.toml"), func(f *tomlFile) {
		if command, _ := f.get(codexServer("command")...).(string); f.get(codexServer()...) == nil {
			f.setText(codexServer(), "command", c.ulika)
			f.set(codexServer(), "args", `["mcp"]`)
		} else if isUlika(command) {
			f.setText(codexServer(), "command", c.ulika)
		}
	})}
}

// A hookTrust is how Codex remembers that the user has trusted one hook.
type hookTrust struct {
	table []string
	hash  string
}

// trusts returns what would trust ulika's hooks, and no others. Codex hashes a hook as JSON with sorted keys.
func (c codex) trusts() (all []hookTrust) {
	hooks := c.hooks()
	hooks.read(func(f *jsonFile) {
		for _, p := range slices.Backward(hooks.placed(f)) {
			event := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(p.event, "_$0"))
			identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]}`,
				event, quote(f.get(p.path()+".command").Str), f.get(p.path()+".timeout").Int())
			key := fmt.Sprintf("%s:%s:%d:%d", hooks.path, event, p.group, p.index)
			all = append(all, hookTrust{[]string{"hooks", "state", key}, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))})
		}
	})
	return all
}

func (c codex) trustHooks() change {
	return changeTOML(c.userConfig(), func(f *tomlFile) {
		for _, trust := range c.trusts() {
			f.setText(trust.table, "trusted_hash", trust.hash)
		}
	})
}

// rights lets ulika's verbs out of Codex's sandbox, in which the home cannot be written. A writable
// root would do that too, but would let any command edit the ledger.
func (c codex) rights() []right {
	rules := fmt.Sprintf("# Written by ulika, and removed by `ulika uninstall`.\nprefix_rule(pattern = [%s, %s], decision = \"allow\")\n",
		quoteList([]string{"ulika", c.ulika}), quoteList(agentVerbs()))
	approve := changeTOML(c.path("config.toml"), func(f *tomlFile) { f.setText(codexServer(), "default_tools_approval_mode", "approve") })
	return []right{
		{"run `" + c.hooks().command() + "` as a trusted hook, which it would otherwise skip", []change{c.trustHooks()}},
		{
			"use ulika's tools and shell verbs unasked, outside its own sandbox",
			[]change{approve, wholeFile(c.path(codexRulesFile), rules)},
		},
	}
}

func (c codex) unplug() []change {
	trusts := c.trusts()
	distrust := func(f *tomlFile) {
		for _, trust := range trusts {
			f.remove(trust.table...)
		}
	}
	changes := []change{
		changeJSON(c.hooks().path, false, c.hooks().remove), c.removeSkill(), wholeFile(c.path(codexRulesFile), ""),
		changeTOML(c.path("config.toml"), func(f *tomlFile) {
			if command, _ := f.get(codexServer("command")...).(string); c.isOurs(command) {
				f.remove(codexServer()...)
			}
			if c.workspace == "" {
				distrust(f)
			}
		}),
	}
	if c.workspace != "" && len(trusts) > 0 {
		changes = append(changes, changeTOML(c.userConfig(), distrust))
	}
	return changes
}

func (c codex) obstacles() (found []obstacle) {
	if edits, _ := plan(c.trustHooks()); len(edits) > 0 { // a file that cannot be read is reported with the rights
		found = append(found, obstacle{"they are not trusted, so it skips them without a word", "run `" + c.command() + "` and agree to trust them"})
	}
	_, _ = plan(changeTOML(c.userConfig(), func(f *tomlFile) {
		off := f.get("features", "hooks") == false || slices.ContainsFunc(c.trusts(), func(t hookTrust) bool {
			return f.get(append(t.table, "enabled")...) == false
		})
		if off {
			found = append(found, obstacle{"hooks are turned off", "take `hooks = false` or a hook's `enabled = false` out of " + c.userConfig()})
		}
	}))
	return found
}
