package executor

import (
	"os/user"
	"path/filepath"
	"strings"
)

// credentialStores are the well-known places of keys and logins, from the user's home folder.
const credentialStores = `
.ulika/data
.ulika/channels
.ssh
.gnupg
.netrc
.git-credentials
.config/git/credentials
.config/gh
.config/glab-cli
.config/hub
.aws
.azure
.config/gcloud
.config/doctl
.config/rclone
.kube
.docker
.config/containers/auth.json
.terraform.d/credentials.tfrc.json
.vault-token
.pgpass
.my.cnf
.npmrc
.pypirc
.cargo/credentials
.cargo/credentials.toml
.gem/credentials
.m2/settings-security.xml
.cache/huggingface/token
.password-store
.config/op
.local/share/keyrings
.mozilla
.config/google-chrome
.config/chromium
.bash_history
.zsh_history
.claude.json
.claude/.credentials.json
.codex/auth.json
.gemini/.env
.gemini/oauth_creds.json
.gemini/mcp-oauth-tokens.json
.local/share/opencode/auth.json
Library/Keychains
Library/Cookies
Library/Application Support/Google/Chrome
Library/Application Support/Firefox`

// credentials returns the stores in a home folder, and in the account's own if HOME names another.
func credentials(home string) (paths []string) {
	homes := []string{home}
	if account, err := user.Current(); err == nil && account.HomeDir != home {
		homes = append(homes, account.HomeDir)
	}
	for _, folder := range homes {
		for store := range strings.SplitSeq(strings.TrimSpace(credentialStores), "\n") {
			paths = append(paths, filepath.Join(folder, store))
		}
	}
	return paths
}

// MovedLogins returns the agent programs' logins that some variables have moved from their usual places.
func MovedLogins(env func(string) string) (paths []string) {
	for _, moved := range []struct{ variable, file string }{
		{"CLAUDE_CONFIG_DIR", ".credentials.json"}, {"CLAUDE_CONFIG_DIR", ".claude.json"}, {"CODEX_HOME", "auth.json"},
		{"GEMINI_CLI_HOME", ".gemini/oauth_creds.json"}, {"XDG_CONFIG_HOME", "gh"}, {"XDG_CONFIG_HOME", "gcloud"},
	} {
		if folder := env(moved.variable); folder != "" {
			paths = append(paths, filepath.Join(folder, moved.file))
		}
	}
	return paths
}
