package simulation

import (
	"slices"
	"strings"
)

// shareRepository puts the workspace in a repository with code. The branch "first" has no
// ledger, and "side" is there to be merged.
func (w *world) shareRepository() {
	dir := w.config[0].Dir
	w.put(dir, ".gitignore", "/data/\n/channels/\n/tasks/sent.jsonl\n")
	w.put(dir, ".gitattributes", "tasks/ledger.jsonl merge=union\n")
	w.newRepository(dir)
	w.git(dir, "checkout", "--quiet", "-b", "side")
	w.put(dir, "side.txt", "more code\n")
	w.commitAll(dir)
	w.git(dir, "checkout", "--quiet", "main")
}

// userActs starts one of the things by which git takes lines out of the ledger, or ends the one under way.
// Agents and ticks go on in between.
func (w *world) userActs() {
	dir := w.config[0].Dir
	if w.finishGit != nil {
		w.userFinishes()
		return
	}
	switch w.random.IntN(5) {
	case 0:
		w.removing(&w.Stashes, "stash", "--quiet", "--include-untracked")
		w.finishGit = func() {
			if w.tryGit(dir, "stash", "pop", "--quiet") != nil { // ulika has written since, so the user gives the stash up
				w.removing(&w.Resets, "reset", "--quiet", "--hard")
				w.git(dir, "stash", "clear")
			}
		}
	case 1:
		w.removing(&w.Resets, "reset", "--quiet", "--hard", w.earlierCommit())
	case 2:
		w.git(dir, "merge", "--quiet", "--no-commit", "--no-ff", "side")
		w.git(dir, "add", "--all") // as after settling a conflict; the abort then takes the ledger's new lines too
		w.finishGit = func() {
			if w.tryGit(dir, "diff", "--quiet") != nil { // git would refuse to abort
				w.git(dir, "add", "--all")
			}
			w.removing(&w.AbortedMerges, "merge", "--abort")
		}
	case 3:
		w.visit(&w.OlderLedgers, w.earlierCommit())
	default:
		w.visit(&w.AbsentLedgers, "first")
	}
}

func (w *world) userFinishes() {
	if finish := w.finishGit; finish != nil {
		w.finishGit = nil
		finish()
	}
}

// earlierCommit names the main branch's last commit or one of the two before it.
func (w *world) earlierCommit() string {
	name := "main" + strings.Repeat("^", w.random.IntN(3))
	if w.tryGit(w.config[0].Dir, "rev-parse", "--verify", name) != nil {
		return "main"
	}
	return name
}

// visit changes to a branch at a commit, and later back, discarding whatever is uncommitted.
func (w *world) visit(count *int, commit string) {
	w.removing(count, "checkout", "--quiet", "--force", "-B", "visit", commit)
	w.finishGit = func() { w.removing(&w.OlderLedgers, "checkout", "--quiet", "--force", "main") }
}

// removing runs git in the workspace. It counts only if the ledger file has lost a line by it.
func (w *world) removing(count *int, args ...string) {
	before := w.ledgerLines(0)
	w.git(w.config[0].Dir, args...)
	after := map[string]bool{}
	for _, line := range w.ledgerLines(0) {
		after[line] = true
	}
	if slices.ContainsFunc(before, func(line string) bool { return !after[line] }) {
		*count++
		w.judgeInForce(strings.Join(args, " "))
	}
}
