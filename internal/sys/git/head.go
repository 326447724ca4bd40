package git

import (
	"context"
	"path/filepath"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// stubHead is all that the file HEAD says where refs are not kept in files, as in a reftable repository.
const stubHead = "ref: refs/heads/.invalid"

// Branch returns the branch that is checked out, or "" on a detached head or outside a checkout.
func (r Repo) Branch(ctx context.Context) string {
	checkout := Locate(r.runner.Dir)
	if !checkout.Exists() {
		return ""
	}
	// Every write to the ledger asks, so no process is started where the file leaves no doubt.
	head := firstLine(filepath.Join(checkout.GitDir, "HEAD"))
	if branch, named := strings.CutPrefix(head, "ref: refs/heads/"); named && head != stubHead {
		return branch
	}
	return r.branchOf(ctx, checkout.GitDir)
}

// branchOf asks git which branch a git folder is on.
func (r Repo) branchOf(ctx context.Context, gitDir string) string {
	head, _ := r.git(ctx, "--git-dir", gitDir, "symbolic-ref", "--quiet", "HEAD") // it fails on a detached head
	return strings.TrimPrefix(head, "refs/heads/")
}

// Busy names what the user is in the middle of, such as a rebase, or returns "".
func (r Repo) Busy(ctx context.Context) string {
	checkout := Locate(r.runner.Dir)
	if !checkout.Exists() {
		return ""
	}
	refs := map[string]bool{}
	if firstLine(filepath.Join(checkout.GitDir, "HEAD")) == stubHead { // the other signs are files there too
		listed, _ := r.git(ctx, "for-each-ref", "--include-root-refs", "--format=%(refname)", "CHERRY_PICK_HEAD", "REVERT_HEAD")
		for _, ref := range text.Lines(listed) {
			refs[ref] = true
		}
	}
	for _, sign := range []struct{ name, operation string }{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"}, {"BISECT_LOG", "bisect"},
	} {
		if refs[sign.name] || disk.Exists(filepath.Join(checkout.GitDir, sign.name)) {
			return sign.operation
		}
	}
	return ""
}

// ObjectFormat returns the hash by which the repository names its objects, "sha1" or "sha256".
func (r Repo) ObjectFormat(ctx context.Context) string {
	if format, _ := r.git(ctx, "rev-parse", "--show-object-format"); format == "sha256" { // an old git knows only the other
		return format
	}
	return "sha1"
}
