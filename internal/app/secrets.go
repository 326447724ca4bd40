package app

import (
	"ulika/internal/config"
	"ulika/internal/sys/secret"
	"ulika/internal/work/store"
	"ulika/templates"
)

// Vault returns where the commands that hold secrets are kept whole.
func (a *App) Vault() secret.Vault {
	return secret.Vault{Dir: a.Local("commands"), Disk: a.Disk, Secrets: a.Runner.Secrets}
}

// keepSecretsOut has every line blanked before it goes into the ledger.
func (a *App) keepSecretsOut() {
	a.Store.Vault, a.Store.Journal = a.Vault(), a.Chatlog
	a.Store.File.Prepare = store.WithoutSecrets(a.Store.Vault)
}

// loadTemplates returns templates that blank what they are given. The ledger may have
// lines of other programs and older releases, which were never blanked.
func (a *App) loadTemplates() *templates.Set {
	set := templates.Load(a.Language, a.Path(config.TemplatesPath))
	set.Filter = a.Runner.Secrets.Blank
	return set
}
