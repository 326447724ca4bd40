package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ulika/internal/sys/git"
	"ulika/internal/sys/sandbox"
)

func withOrigin(t *testing.T) *machine {
	m := newMachine(t)
	m.addOrigin()
	return m
}

func (m *machine) addOrigin() {
	m.git("init", "-q", "--bare", "../origin.git")
	m.git("remote", "add", "origin", "../origin.git")
	m.git("push", "-q", "origin", "main")
}

func (m *machine) wantOnOrigin(commit string, want bool) {
	m.Helper()
	if got, err := m.repo(git.Limits{Sandbox: sandbox.New()}).OnOrigin(m.Context(), commit); got != want || err != nil {
		m.Errorf("%s is on origin: %v, %v; want %v", commit, got, err, want)
	}
}

func TestOnOriginTakesOnlyTheURL(t *testing.T) {
	m := withOrigin(t)
	pushed := m.git("rev-parse", "HEAD")
	m.git("commit", "-q", "--allow-empty", "-m", "local")
	m.git("update-ref", "refs/remotes/origin/main", "HEAD")
	m.write("shop/program", m.marker())
	m.git("config", "remote.origin.uploadpack", m.shop+"/program")
	refs := m.git("for-each-ref")
	m.wantOnOrigin(pushed[:8], true)
	m.wantOnOrigin(m.git("rev-parse", "HEAD"), false)
	if got := m.git("for-each-ref"); got != refs {
		t.Errorf("the user's refs moved: %s", got)
	}
	stores := m.home + "/.cache/ulika/remotes/*/store.git"
	if own, _ := filepath.Glob(stores + "/objects/*/*"); len(own) != 1 || filepath.Base(own[0]) != "alternates" {
		t.Errorf("the store does not borrow: %v", own)
	}
}

func TestOnOriginRunsNoRemoteHelper(t *testing.T) {
	m := withOrigin(t)
	m.write("shop/program", m.marker())
	m.git("config", "--global", "protocol.ext.allow", "always")
	m.git("remote", "set-url", "origin", "ext::"+m.shop+"/program")
	if _, err := m.repo(git.Limits{}).OnOrigin(t.Context(), "abcdef0"); err == nil || !strings.Contains(err.Error(), "not allowed") {
		t.Errorf("got %v", err)
	}
}

func TestTheStoreOutlivesWhatItBorrowed(t *testing.T) {
	m := withOrigin(t)
	m.git("commit", "-q", "--allow-empty", "-m", "side")
	side := m.git("rev-parse", "HEAD")
	m.git("push", "-q", "origin", "HEAD:side")
	m.wantOnOrigin(side, true)
	m.git("reset", "-q", "--hard", "HEAD^")
	m.git("update-ref", "-d", "refs/remotes/origin/side")
	m.git("reflog", "expire", "--expire=now", "--all")
	m.git("gc", "-q", "--prune=now")
	m.wantOnOrigin(side, true)
	m.git("push", "-q", "origin", ":side")
	m.wantOnOrigin(side, false)
}

func TestOnOriginInAShallowOrPartialClone(t *testing.T) {
	if testing.Short() {
		t.Skip("it clones and fetches many times")
	}
	for _, kind := range []string{"--depth=1", "--filter=blob:none"} {
		m := withOrigin(t)
		m.commit(m.repo(git.Limits{}), "two\n")
		m.git("push", "-q", "origin", "main")
		m.git("-C", "../origin.git", "config", "uploadpack.allowFilter", "true")
		m.git("clone", "-q", kind, "file://"+m.home+"/origin.git", "../clone")
		m.commit(m.repo(git.Limits{}), "three\n")
		m.git("push", "-q", "origin", "main")
		pushed := m.git("rev-parse", "HEAD")
		m.must(os.RemoveAll(m.shop))
		m.shop = m.home + "/clone"
		m.wantOnOrigin(pushed, true)
	}
}
