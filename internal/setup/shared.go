package setup

import (
	"context"
	"strings"

	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// useSetup is the advice for a workspace that shares a repository with code.
const useSetup = "`ulika setup` makes one home for all your repositories, and writes nothing into any"

// hasCode reports whether a repository tracks more than notes, dotfiles and a workspace's own files.
func hasCode(ctx context.Context, repo git.Repo) bool {
	pathspecs := []string{":/", ":(top,exclude,glob)**/*.md", ":(top,exclude,glob)**/.*", ":(top,exclude,glob)**/.*/**"}
	ours := []string{config.FileName, config.LedgerPath, config.ProofPath, config.VoicePath, config.TemplatesPath + "/*.tmpl"}
	for _, own := range ours {
		pathspecs = append(pathspecs, ":(exclude)"+own)
	}
	others, _ := repo.Tracked(ctx, pathspecs...) // it is only for advice
	return len(others) > 0
}

// spareUsersFiles refuses a folder in which git tracks a file that ulika would overwrite.
func spareUsersFiles(ctx context.Context, w *config.Workspace, repo git.Repo, log *Log) error {
	if !disk.Exists(w.Dir) || !repo.Exists() {
		return nil
	}
	var pathspecs []string
	for _, pattern := range config.Overwritten() {
		pathspecs = append(pathspecs, ":(glob)"+pattern)
	}
	if !disk.Exists(w.Path(config.LedgerPath)) {
		pathspecs = append(pathspecs, "tasks/OPEN.md")
	}
	tracked, err := repo.Tracked(ctx, pathspecs...)
	names := text.Short(strings.Join(tracked, ", "), 200)
	switch {
	case err != nil:
		log.say("WARNING: git could not say whether it tracks a file that ulika overwrites: %v", err)
	case len(tracked) == 0:
	case disk.Exists(w.Data("last-good.toml")): // ulika has run here, so they may well be its own
		log.say("WARNING: git tracks %s, which ulika overwrites. If they are ulika's, run `git rm --cached` on them.", names)
	default:
		return ledger.Refuse("git tracks %s, which a workspace here would overwrite; %s", names, useSetup)
	}
	return nil
}
