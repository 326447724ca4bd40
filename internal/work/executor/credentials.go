package executor

import (
	"os/user"
	"path/filepath"
	"strings"

	"ulika/internal/agents"
	"ulika/internal/sys/text"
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
.local/share/opencode/auth.json
Library/Keychains
Library/Cookies
Library/Application Support/Google/Chrome
Library/Application Support/Firefox`

// Credentials returns the stores in a home folder, and in the account's own if HOME names another.
func Credentials(home string) (paths []string) {
	homes := []string{home}
	if account, err := user.Current(); err == nil && account.HomeDir != home {
		homes = append(homes, account.HomeDir)
	}
	for _, folder := range homes {
		onlyHome := func(name string) string { return text.If(name == "HOME", folder) }
		paths = append(paths, agents.LoginFiles(onlyHome)...)
		for store := range strings.SplitSeq(strings.TrimSpace(credentialStores), "\n") {
			paths = append(paths, filepath.Join(folder, store))
		}
	}
	return paths
}

// MovedLogins returns the logins that some variables have moved from their usual places.
func MovedLogins(env func(string) string) []string {
	paths := agents.LoginFiles(env)
	if folder := env("XDG_CONFIG_HOME"); folder != "" {
		paths = append(paths, filepath.Join(folder, "gh"), filepath.Join(folder, "gcloud"))
	}
	return paths
}
