package app

import "ulika/internal/secret"

// Vault returns where the commands that hold secrets are kept whole.
func (a *App) Vault() secret.Vault {
	return secret.Vault{Dir: a.Local("commands"), Disk: a.Disk, Secrets: a.Runner.Secrets}
}
