package setup

import (
	"cmp"
	"context"

	"ulika/internal/config"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
)

func (d *doctor) git(ctx context.Context) string {
	repo := d.app.Git()
	if !repo.Exists() {
		d.found(warning, "this is not a git repository, so nothing is committed or synced", "git init")
		return ""
	}
	if repo.Distrusted(ctx) { // every other answer of git's would be this refusal, misread
		root := cmp.Or(git.Locate(d.app.Dir).Root, d.app.Dir)
		d.found(red, "git refuses this repository because another user owns it (safe.directory), "+
			"so nothing is committed or synced",
			"run ulika as its owner or, if you trust that user, `git config --global --add safe.directory "+text.Shell(root)+"`")
		return ""
	}
	mend := "`ulika init`"
	if isUsersHome(d.app) {
		mend = "`ulika setup`"
	}
	if repo.Attribute(ctx, "merge", config.LedgerPath) != "union" {
		d.found(warning, "two clones' ledgers would conflict in a plain `git pull`", mend+" adds merge=union")
	}
	if !repo.Ignores(ctx, "data/token") || !repo.Ignores(ctx, "channels/telegram/received.jsonl") {
		d.found(warning, "git does not ignore the token in data/, or the private messages in channels/",
			mend+" adds them to .gitignore")
	}
	if !d.app.Home && hasCode(ctx, repo) {
		d.found(warning, "this workspace shares a repository with code, so ulika's commits land among yours", useSetup)
	}
	return "the ledger merges, and private files are ignored"
}
