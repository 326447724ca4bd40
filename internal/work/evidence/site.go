package evidence

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/work/check"
	"ulika/internal/work/executor"
	"ulika/ledger/proof"
)

// A Site is where a check runs.
type Site struct {
	Root    string // the top of the checkout, or with none, the folder itself
	Folder  string // where the command runs, from Root
	Command string // as the ledger has it
	Check   check.Check
	Runner  executor.Executor // runs it there
	Git     func(dir string) git.Repo
	// Patterns name more tests, as in .gitignore.
	Patterns []string
	// Ours reports whether a file, by its whole path, is ulika's own, and so no work.
	Ours func(path string) bool
}

// A Trier runs a task's check for a purpose, with the executor of some checkout or copy.
type Trier func(purpose Purpose, runner executor.Executor) proof.Finding

func (s Site) files() check.Files { return s.Check.Files(s.Root, s.Folder, s.Patterns) }

func (s Site) inGit() bool { return git.Locate(s.Root).Root == s.Root }

func (s Site) path(file string) string { return filepath.Join(s.Root, file) }

// NeedsTrust reports whether the check, or a script that it calls, looks as if it cannot work in the sandbox.
func (s Site) NeedsTrust() bool {
	return executor.NeedsTrust(s.Check.Script) || slices.ContainsFunc(s.files().Scripts, executor.NeedsTrust)
}

// asksOutside reports whether a run was a question to the outside world. That takes trust, and a test suite never is one.
// A command that the user trusted by name is taken for one, unless the agent has changed it since.
func (s Site) asksOutside(run Run, changes Summary) bool {
	if run.Sandboxed || run.Suite {
		return false
	}
	return s.NeedsTrust() || !s.Runner.TrustsAll() && !changes.Script
}

// newScratch returns a temporary folder, and what removes it.
func newScratch(ctx context.Context) (folder string, remove func(), err error) {
	// Old copies are cleared here too, since an agent may have a temporary folder that the tick never sees.
	// Their age goes by the machine's clock, which stamped them.
	disk.RemoveScratch(ctx, time.Now().Add(-disk.StaleAfter))
	folder, remove, err = disk.Scratch(disk.ForCopy)
	return disk.Real(folder), remove, err
}
