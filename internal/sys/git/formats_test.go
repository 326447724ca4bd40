package git_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/git"
	"ulika/internal/sys/git/gittest"
)

// inEachFormat runs a test for each way in which git keeps refs and names objects.
func inEachFormat(t *testing.T, test func(*machine)) {
	t.Run("files", func(t *testing.T) { test(newMachine(t)) })
	t.Run("symlinks", func(t *testing.T) { test(machineWith(t, os.Getenv("PATH"), "[core]\npreferSymlinkRefs = true\n")) })
	for name, config := range map[string]string{
		"reftable": gittest.Reftable, "sha256": gittest.SHA256, "reftable and sha256": gittest.Reftable + gittest.SHA256,
	} {
		t.Run(name, func(t *testing.T) { test(machineWith(t, gittest.NewPath(t), config)) })
	}
}

func (m *machine) want(what string, got, want any) {
	m.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		m.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestTheBranchIsKnown(t *testing.T) {
	inEachFormat(t, func(m *machine) {
		ctx, repo := m.Context(), m.repo(git.Limits{})
		m.git("branch", "-m", "live/shop")
		m.git("pack-refs", "--all")
		m.want("the branch", repo.Branch(ctx), "live/shop")
		m.git("worktree", "add", "-q", "-b", "fix/pay", "../pay")
		worktree := git.At(command.Runner{Env: m.env, Timeout: time.Minute}, m.home+"/pay")
		m.want("a worktree's", worktree.Branch(ctx), "fix/pay")
		m.want("the main one, by no usual name", worktree.MainBranch(ctx), "live/shop")
		m.git("checkout", "-q", "--detach")
		m.want("detached", repo.Branch(ctx), "")
	})
}

func TestAnOperationUnderWayIsKnown(t *testing.T) {
	inEachFormat(t, func(m *machine) {
		repo := m.repo(git.Limits{})
		m.git("checkout", "-qb", "side")
		m.commit(repo, "side\n")
		m.git("checkout", "-q", "main")
		m.commit(repo, "two\n")
		m.commit(repo, "three\n")
		for operation, commit := range map[string]string{"merge": "side", "rebase": "side", "cherry-pick": "side", "revert": "HEAD^"} {
			if _, err := m.try(operation, commit); err == nil {
				m.Fatalf("the %s has no conflict", operation)
			}
			m.git("add", "a.txt") // so that no conflict shows
			m.want("busy with", repo.Busy(m.Context()), operation)
			m.git(operation, "--abort")
			m.want("after the "+operation, repo.Busy(m.Context()), "")
		}
	})
}

func TestOnOriginInEachFormat(t *testing.T) {
	inEachFormat(t, func(m *machine) {
		m.addOrigin()
		m.wantOnOrigin(m.git("rev-parse", "HEAD"), true)
		m.commit(m.repo(git.Limits{}), "two\n")
		m.wantOnOrigin(m.git("rev-parse", "HEAD"), false)
	})
}

func TestTheStoreHasTheRepositorysHashAndNotTheUsersDefault(t *testing.T) {
	m := machineWith(t, gittest.NewPath(t), "[init]\ndefaultObjectFormat = sha1\n")
	m.addOrigin()
	m.git("config", "--global", "init.defaultObjectFormat", "sha256")
	m.wantOnOrigin(m.git("rev-parse", "HEAD"), true)
}

func TestNoHookInTheConfigRuns(t *testing.T) {
	m := machineWith(t, gittest.NewPath(t), "")
	m.addOrigin()
	m.write("program", m.marker()+"exit 1\n")
	m.git("config", "hook.lint=all.command", m.home+"/program")
	for event := range strings.FieldsSeq("pre-commit post-commit post-index-change reference-transaction pre-push") {
		m.git("config", "--add", "hook.lint=all.event", event)
	}
	if _, err := m.try("commit", "--allow-empty", "-m", "refused"); err == nil {
		t.Fatal("this git has no hooks in its config")
	}
	m.must(os.Remove(m.home + "/mark"))
	repo := m.repo(git.Limits{})
	m.commit(repo, "two\n")
	m.must(repo.Push(t.Context(), repo.Upstream(t.Context(), "main")))
	m.must(repo.Export(t.Context(), "HEAD", []string{"a.txt"}, t.TempDir()))
	m.want("origin's text", m.git("-C", "../origin.git", "show", "main:a.txt"), "two")
}
