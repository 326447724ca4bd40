package evidence

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/work/executor"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A Closure is what a re-verification needs to know of the run that closed a task.
type Closure struct {
	Sandboxed bool
	Commit    string // one that has the work, or ""
}

// Again runs a closure's check with nobody watching: in a copy, or outside git in the folder, read-only.
// It fails only if the failure is the work's. Otherwise it could not be checked, and why is one of the ledger's reasons.
func (s Site) Again(ctx context.Context, closure Closure, try func(executor.Executor) proof.Finding) (f proof.Finding, why string) {
	rights, _ := s.Runner.Rights(ctx, s.Command)
	runner := s.Runner
	runner.ReadOnly = true
	var copier *copier
	if rights != executor.Withheld && s.whyNoCopy(ctx) == "" {
		var err error
		if copier, err = s.newCopier(ctx); err == nil {
			defer copier.close()
			copier.withUnknown, copier.withOutput = true, true
			runner, err = copier.make(ctx, Changes{}, nil)
		}
		if err != nil {
			return notChecked(proof.Finding{Code: -1}, "the copy could not be made: "+err.Error()), ledger.NotInCopy
		}
	}
	f = try(runner)
	seen := failure{
		sandboxed: f.Sandboxed, narrowed: f.Sandboxed && !closure.Sandboxed, outside: s.NeedsTrust(),
		leftOut: copier != nil && copier.leftOut, refused: complainsOfRights(f.Output), wrongValue: f.Code == 0 && strings.TrimSpace(f.Output) != "",
	}
	switch {
	case f.Outcome == proof.OK || f.TimedOut || s.Runner.Held != "":
		return f, ""
	case f.Withheld, f.Outcome == proof.Unknown && seen.narrowed && seen.outside:
		return f, ledger.NeedsTrust
	case f.Outcome == proof.Unknown:
		return f, ""
	}
	if copier != nil && closure.Commit != "" && (seen.narrowed || seen.doubt() != "") {
		if then, err := copier.makeAt(ctx, closure.Commit); err == nil {
			seen.control = OutcomeOf(try(then))
		}
	}
	switch why = seen.doubt(); why {
	case ledger.NeedsTrust:
		return notChecked(f, f.Reason+", but it was closed outside the sandbox, and nothing shows that it can pass in there"), why
	case ledger.NotInCopy:
		return notChecked(f, f.Reason+", but here it cannot write to, or lacks, files that it had when it was closed"), why
	}
	return f, ""
}

func notChecked(f proof.Finding, reason string) proof.Finding {
	f.Outcome, f.Reason = proof.Unknown, reason
	return f
}

// A failure is what is known of a closure's check that has failed in ulika's own run.
type failure struct {
	sandboxed  bool
	narrowed   bool    // it had passed outside the sandbox
	outside    bool    // it looks as if it asks the outside world
	leftOut    bool    // the copy lacks something that git ignores
	refused    bool    // its output complains of a right that it lacks
	wrongValue bool    // it ran through, and printed something else
	control    Outcome // under the same conditions, at the commit that closed it
}

// doubt returns why ulika's own arrangements may be the cause, or "" if the closure has fallen.
func (f failure) doubt() string {
	switch {
	case f.control == Passed:
		return ""
	case f.narrowed && (f.control != "" || f.outside || f.refused || !f.wrongValue):
		return ledger.NeedsTrust
	case f.refused, f.leftOut && (f.sandboxed || !f.outside):
		return ledger.NotInCopy
	}
	return ""
}

// complainsOfRights looks for how programs, SQLite and sudo among them, report a read-only folder or a fence.
func complainsOfRights(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc([]string{
		"read-only file system", "readonly database", "unable to open database file", "operation not permitted",
		"device or resource busy", "no new privileges", "owned by uid 0",
	}, func(complaint string) bool { return strings.Contains(output, complaint) })
}

// NeedsTrust reports whether the check, or a script that it calls, looks as if it cannot work in the sandbox.
func (s Site) NeedsTrust() bool {
	for file := range s.own().named {
		if info, err := os.Stat(s.path(file)); err == nil && (isScript(file) || info.Mode()&0o100 != 0) {
			if script, _ := disk.Text(s.path(file)); executor.NeedsTrust(string(script)) { // one that is too large is no script
				return true
			}
		}
	}
	return executor.NeedsTrust(s.Command)
}

// makeAt makes the copy as a commit has it.
func (c *copier) makeAt(ctx context.Context, commit string) (executor.Executor, error) {
	repo := c.Git(c.Root)
	committed, err := repo.Changed(ctx, commit, "HEAD")
	if err != nil {
		return c.Runner, err
	}
	changed, untracked, err := repo.Uncommitted(ctx)
	if err != nil {
		return c.Runner, err
	}
	files := slices.Compact(slices.Sorted(slices.Values(slices.Concat(committed, changed, untracked))))
	then := Changes{old: filepath.Join(c.scratch, "commit")}
	if err := repo.Export(ctx, commit, files, then.was("")); err != nil {
		return c.Runner, err
	}
	return c.make(ctx, then, files)
}
