package app

import (
	"context"

	"ulika/internal/config"
	"ulika/internal/sys/git"
	"ulika/internal/tick/jobs"
	"ulika/internal/work"
	"ulika/internal/work/store"
)

// Git returns the workspace's repository.
func (a *App) Git() git.Repo { return a.gitAt(a.Dir) }

// gitAt returns the repository at a folder.
func (a *App) gitAt(dir string) git.Repo { return a.GitAt(dir, a.CallerDir, a.Caller.Checkout.Root) }

// History builds what writes the ledger's views and commits them.
func (a *App) History() work.History {
	return work.History{
		Store: a.Store, Agent: a.Caller.Agent, Repo: a.Git(), Dir: a.Dir, Cache: a.Store.File.Cache, Disk: a.Disk, Write: a.Write,
		Branch: a.Branch, Commits: jobs.Commits{Path: a.Data("commit-failure.json"), Disk: a.Disk},
	}
}

// enableLedgerBackup has a workspace in a checkout keep copies of what it writes, where no stash, reset or
// change of branch reaches. It also gives any workspace the witness by which it knows that its ledger is lost.
func (a *App) enableLedgerBackup() {
	if !git.Locate(a.Dir).Exists() {
		a.Store.Witness = store.Witness{Path: a.Local(config.SeenFile), Disk: a.Disk}
		return
	}
	a.Store.Witness.MissingLines = func(ctx context.Context) (int, error) { return a.History().LostLines(ctx) }
	a.Store.Proofs.Copies = a.Local("proof")
	file := a.Store.File
	file.Copy = a.Local(config.WrittenFile)
	file.Busy = func() bool {
		ctx, repo := context.Background(), a.Git()
		if repo.Busy(ctx) != "" {
			return true
		}
		_, differs := repo.Away(ctx, a.Branch, config.LedgerPath)
		return differs
	}
	file.BeforeWrite = func(path string) error {
		if path == file.Copy { // this write may be what makes the folder a workspace
			a.HidePrivate()
		}
		return a.Disk.Allow(path)
	}
}
