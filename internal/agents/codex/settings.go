package codex

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ulika/internal/agents/settings"
)

// Installer returns what edits Codex's settings.
func (Program) Installer(site settings.Site) settings.Installer { return installer{site} }

type installer struct{ settings.Site }

// serverKey returns the key of the MCP server's table, or of something in it.
func serverKey(inside ...string) []string { return append([]string{"mcp_servers", "ulika"}, inside...) }

// UserFolder resolves the links in CODEX_HOME, as Codex does before it names a hook by its file.
func (c installer) UserFolder() string {
	moved := c.Env("CODEX_HOME")
	if moved == "" {
		return filepath.Join(c.Env("HOME"), ".codex")
	}
	absolute, _ := filepath.Abs(moved)             // it fails only with no present folder
	resolved, _ := filepath.EvalSymlinks(absolute) // it may not be made yet
	return cmp.Or(resolved, absolute, moved)
}

func (c installer) Folder() string    { return c.ChooseFolder(c.UserFolder(), ".codex") }
func (c installer) config() string    { return filepath.Join(c.Folder(), "config.toml") }
func (c installer) rulesFile() string { return filepath.Join(c.Folder(), "rules", "ulika.rules") }

// userConfig is the only file in which Codex looks for trust.
func (c installer) userConfig() string { return filepath.Join(c.UserFolder(), "config.toml") }

func (c installer) Hooks() settings.Hooks {
	return settings.Hooks{
		Site:    c.Site,
		Path:    filepath.Join(c.Folder(), "hooks.json"),
		Args:    " hook --agent codex",
		Agents:  []string{"codex"},
		Events:  Program{}.Events(),
		Timeout: hookSeconds,
	}
}

func hookSeconds(event string) int {
	if event == "PermissionRequest" {
		return settings.PermissionSeconds
	}
	if event == "SessionEnd" || event == "Interrupt" {
		return 3 // Codex allows these no more
	}
	return settings.HookSeconds
}

func (c installer) PlugIn() []settings.Change {
	hooks := c.Hooks()
	return []settings.Change{hooks.Change(hooks.Set), c.AddSkill(c.Folder()), settings.ChangeTOML(c.config(), c.addServer)}
}

// addServer leaves alone an entry that starts something else, such as the user's own wrapper.
func (c installer) addServer(f *settings.TOMLFile) {
	if f.Get(serverKey()...) == nil {
		f.SetText(serverKey(), "command", c.Ulika)
		f.Set(serverKey(), "args", `["mcp"]`)
	} else if !c.IsOurs(serverCommand(f)) {
		return
	}
	f.SetText(serverKey(), "command", c.Ulika)
	if f.Get(serverKey("tool_timeout_sec")...) == nil {
		f.Set(serverKey(), "tool_timeout_sec", strconv.Itoa(settings.ToolSeconds))
	}
	f.AddTexts(serverKey(), "env_vars", strings.Fields(serverVariables))
}

// serverVariables are those that ulika's tools go by. Codex gives a server few but the ones that its entry lists.
const serverVariables = `ULIKA_HOME ULIKA_AGENT ULIKA_RUN CODEX_HOME CLAUDE_CONFIG_DIR GEMINI_CLI_HOME
XDG_CONFIG_HOME XDG_RUNTIME_DIR SSH_AUTH_SOCK
HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY https_proxy http_proxy all_proxy no_proxy`

func serverCommand(f *settings.TOMLFile) string {
	command, _ := f.Get(serverKey("command")...).(string)
	return command
}

// A hookTrust is how Codex remembers that the user has trusted one hook.
type hookTrust struct {
	table []string
	hash  string
}

// trusts returns what would trust ulika's hooks, and no others. Codex hashes a hook as JSON with sorted keys.
func (c installer) trusts() (all []hookTrust) {
	hooks := c.Hooks()
	hooks.Read(func(f *settings.JSONFile) {
		for _, p := range slices.Backward(hooks.Placed(f)) {
			event := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(p.Event, "_$0"))
			identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]}`,
				event, settings.Quote(f.Get(p.Path()+".command").Str), f.Get(p.Path()+".timeout").Int())
			all = append(all, hookTrust{
				table: []string{"hooks", "state", fmt.Sprintf("%s:%s:%d:%d", hooks.Path, event, p.Group, p.Index)},
				hash:  fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity))),
			})
		}
	})
	return all
}

func (c installer) trustHooks() settings.Change {
	return settings.ChangeTOML(c.userConfig(), func(f *settings.TOMLFile) {
		for _, trust := range c.trusts() {
			f.SetText(trust.table, "trusted_hash", trust.hash)
		}
	})
}

const rulesFormat = "# Written by ulika, and removed by `ulika uninstall`.\n" +
	`prefix_rule(pattern = [%s, %s], decision = "allow")` + "\n"

// Rights lets ulika's verbs out of Codex's sandbox, in which the home cannot be written. A writable
// root would do that too, but would let any command edit the ledger.
func (c installer) Rights() []settings.Right {
	rules := fmt.Sprintf(rulesFormat, settings.QuoteList([]string{"ulika", c.Ulika}), settings.QuoteList(settings.AgentVerbs()))
	approve := settings.ChangeTOML(c.config(), func(f *settings.TOMLFile) {
		f.SetText(serverKey(), "default_tools_approval_mode", "approve")
	})
	return []settings.Right{
		{
			What:    "run `" + c.Hooks().Command() + "` as a trusted hook, which it would otherwise skip",
			Changes: []settings.Change{c.trustHooks()},
		},
		{
			What:    "use ulika's tools and shell verbs unasked, outside its own sandbox",
			Changes: []settings.Change{approve, settings.WholeFile(c.rulesFile(), rules)},
		},
	}
}

func (c installer) Unplug() []settings.Change {
	hooks := c.Hooks()
	trusts := c.trusts()
	distrust := func(f *settings.TOMLFile) {
		for _, trust := range trusts {
			f.Remove(trust.table...)
		}
	}
	changes := []settings.Change{
		hooks.Change(hooks.Remove),
		c.RemoveSkill(c.Folder()),
		settings.WholeFile(c.rulesFile(), ""),
		settings.ChangeTOML(c.config(), func(f *settings.TOMLFile) {
			if c.IsOurs(serverCommand(f)) {
				f.Remove(serverKey()...)
			}
			if c.Workspace == "" { // the trust is in the same file
				distrust(f)
			}
		}),
	}
	if c.Workspace != "" && len(trusts) > 0 {
		changes = append(changes, settings.ChangeTOML(c.userConfig(), distrust))
	}
	return changes
}

// Obstacles passes over a file that cannot be read, which is reported with the rights.
func (c installer) Obstacles() (found []settings.Obstacle) {
	if edits, _ := settings.Plan(c.trustHooks()); len(edits) > 0 {
		found = append(found, settings.Obstacle{
			What: "they are not trusted, so it skips them without a word",
			Fix:  "run `" + c.SetupCommand("codex") + "` and agree to trust them",
		})
	}
	_, _ = settings.Plan(settings.ChangeTOML(c.userConfig(), func(f *settings.TOMLFile) {
		disabled := func(t hookTrust) bool { return f.Get(append(t.table, "enabled")...) == false }
		if f.Get("features", "hooks") == false || slices.ContainsFunc(c.trusts(), disabled) {
			found = append(found, settings.Obstacle{
				What: "hooks are turned off",
				Fix:  "take `hooks = false` or a hook's `enabled = false` out of " + c.userConfig(),
			})
		}
	}))
	return found
}

func (c installer) NewSessionAdvice() string {
	if c.Workspace == "" {
		return ", and see that its /hooks lists ulika's"
	}
	return " here, and trust the project when it asks"
}
