package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/sandbox"
	"ulika/internal/sys/sandbox/sandboxtest"
)

// A machine is a user's home with one repository in it, shop, which has one commit.
type machine struct {
	testing.TB
	home, shop string
	env        []string
}

func newMachine(tb testing.TB) *machine { return machineWith(tb, os.Getenv("PATH"), "") }

// machineWith is newMachine with the git in a PATH, and more global config.
func machineWith(tb testing.TB, path, config string) *machine {
	home := disk.Destination(tb.TempDir())
	m := &machine{TB: tb, home: home, shop: home + "/shop", env: []string{"HOME=" + home, "PATH=" + path}}
	m.write(".gitconfig", config+"[user]\nname = Owner\nemail = owner@example.com\n[init]\ndefaultBranch = main\n")
	m.write("shop/a.txt", "one\n")
	m.git("init", "-q")
	m.git("add", ".")
	m.git("commit", "-qm", "start")
	return m
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// write makes a file, which can be run, by its path from the home.
func (m *machine) write(name, content string) {
	m.Helper()
	m.must(disk.Disk{}.Write(filepath.Join(m.home, name), []byte(content), 0o755))
}

// git is the user's own git, in shop.
func (m *machine) git(args ...string) string {
	m.Helper()
	out, err := m.try(args...)
	if err != nil {
		m.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (m *machine) try(args ...string) ([]byte, error) {
	cmd := exec.Command("env", append([]string{"git"}, args...)...) // which looks in the machine's PATH
	cmd.Dir, cmd.Env = m.shop, m.env
	return cmd.CombinedOutput()
}

func (m *machine) repo(limits git.Limits) git.Repo {
	return git.At(command.Runner{Env: m.env, Timeout: time.Minute}, m.shop).Limited(limits)
}

// marker returns a script that leaves a mark in the home, and fails the test if that is there at its end.
func (m *machine) marker() string {
	m.Cleanup(func() {
		if disk.Exists(m.home + "/mark") {
			m.Error("a program wrote outside the checkout")
		}
	})
	return "#!/bin/sh\ntouch '" + m.home + "/mark'\n"
}

func (m *machine) commit(repo git.Repo, content string) {
	m.Helper()
	m.write("shop/a.txt", content)
	committed, err := repo.Commit(m.Context(), git.Change{Message: "chore: record", Whole: []string{"a.txt"}})
	if !committed || err != nil {
		m.Fatalf("committed: %v, %v", committed, err)
	}
}

func TestNoHookMonitorOrSignerRuns(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"pre-commit", "post-commit", "post-index-change", "reference-transaction", "pre-push", "program"} {
		m.write("shop/hooks/"+name, m.marker())
	}
	m.git("init", "-q", "--bare", "../origin.git")
	m.git("remote", "add", "origin", "../origin.git")
	for key, value := range map[string]string{
		"core.hooksPath": "hooks", "core.fsmonitor": "hooks/program", "gpg.program": "hooks/program", "commit.gpgSign": "true",
	} {
		m.git("config", key, value)
	}
	repo := m.repo(git.Limits{})
	m.commit(repo, "two\n")
	m.must(repo.Push(t.Context(), repo.Upstream(t.Context(), "main")))
	if got := m.git("-C", "../origin.git", "show", "main:a.txt"); got != "two" {
		t.Errorf("origin has %q", got)
	}
}

func TestAFilterRunsInTheSandbox(t *testing.T) {
	m := newMachine(t)
	m.write("keys/key", "dummy key")
	m.write("shop/.git/hooks/kept", "")
	m.write("shop/filter", m.marker()+"touch .git/hooks/planted planted .git/lfs/planted\ncat ../keys/key\ntr a-z A-Z\n")
	m.write("shop/.gitattributes", "a.txt filter=own\n")
	m.must(os.Symlink(m.home, m.shop+"/.git/lfs"))
	m.git("config", "filter.own.clean", "./filter")
	m.git("config", "filter.own.smudge", "./filter")
	repo := m.repo(git.Limits{Sandbox: sandboxtest.Need(t), Hidden: []string{m.home + "/keys"}})

	to := t.TempDir() + "/old"
	m.must(repo.Export(t.Context(), "HEAD", []string{"a.txt"}, to))
	if got, _ := os.ReadFile(to + "/a.txt"); string(got) != "ONE\n" {
		t.Errorf("exported %q", got)
	}
	m.write("shop/a.txt", "two\n")
	if tracked, _, err := repo.Uncommitted(t.Context()); len(tracked) != 1 || err != nil {
		t.Errorf("uncommitted: %v, %v", tracked, err)
	}
	m.commit(repo, "two\n")
	if got := m.git("log", "-1", "--format=%an") + " " + m.git("cat-file", "blob", "HEAD:a.txt"); got != "Owner TWO" {
		t.Errorf("committed %q", got)
	}
	for _, name := range []string{"shop/.git/hooks/planted", "shop/planted", "planted"} {
		if disk.Exists(filepath.Join(m.home, name)) {
			t.Errorf("the filter wrote %s", name)
		}
	}
}

func TestACommitThatIsStoppedInTheSandboxLeavesNoLock(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for a timeout")
	}
	m := newMachine(t)
	m.write("shop/.gitattributes", "a.txt filter=slow\n")
	m.write("shop/a.txt", "a longer text\n")
	m.git("config", "filter.slow.clean", "touch .git/begun; sleep 60")
	repo := git.At(command.Runner{Env: m.env, Timeout: 2 * time.Second}, m.shop).Limited(git.Limits{Sandbox: sandboxtest.Need(t)})
	if _, err := repo.Commit(t.Context(), git.Change{Message: "chore: record", Whole: []string{"a.txt"}}); err == nil {
		t.Error("it committed")
	}
	if locks, _ := filepath.Glob(m.shop + "/.git/*.lock"); len(locks) > 0 {
		t.Errorf("left %v", locks)
	}
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	m := newMachine(t)
	m.write("shop/program", m.marker())
	m.git("remote", "add", "origin", m.shop)
	m.git("config", "remote.origin.promisor", "true")
	m.git("config", "remote.origin.uploadpack", m.shop+"/program")
	if got := m.repo(git.Limits{}).Resolve(t.Context(), strings.Repeat("1", 40)); got != "" {
		t.Errorf("resolved %q", got)
	}
}

func TestGitIsNotTakenFromTheCallersCheckout(t *testing.T) {
	m := newMachine(t)
	m.write("shop/bin/git", m.marker())
	m.write("other/bin/git", m.marker())
	m.write("elsewhere/git", m.marker())
	m.must(os.Symlink(m.home+"/elsewhere", m.shop+"/linked"))
	t.Chdir(m.home)
	m.env = append(m.env, "PATH=elsewhere:"+m.shop+"/bin:"+m.shop+"/linked:"+m.home+"/other/bin:"+os.Getenv("PATH"))
	if got := m.repo(git.Limits{Callers: []string{m.home + "/other"}}).Resolve(t.Context(), "HEAD"); len(got) != 40 {
		t.Errorf("resolved %q", got)
	}
}

func TestNothingIsCommittedThroughAForeignGitFile(t *testing.T) {
	m := newMachine(t)
	head := m.git("rev-parse", "HEAD")
	m.write("other/.git", "gitdir: "+m.shop+"/.git\n")
	m.write("other/a.txt", "forged\n")
	repo := git.At(command.Runner{Env: m.env, Timeout: time.Minute}, m.home+"/other")
	_, err := repo.Commit(t.Context(), git.Change{Message: "chore: record", Whole: []string{"a.txt"}})
	if err == nil || !strings.Contains(err.Error(), "does not know this checkout") || m.git("rev-parse", "HEAD") != head {
		t.Errorf("got %v", err)
	}
}

func TestACommitFollowsNoLinkInTheGitFolder(t *testing.T) {
	m := newMachine(t)
	m.write("notes", "mine")
	m.must(os.Symlink(m.home+"/notes", m.shop+"/.git/ulika-index"))
	m.commit(m.repo(git.Limits{}), "two\n")
	if got, _ := os.ReadFile(m.home + "/notes"); string(got) != "mine" {
		t.Errorf("the user's file has %q", got)
	}
}

func TestPushUploadsLargeFiles(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("Git LFS is not installed")
	}
	m := newMachine(t)
	m.git("lfs", "install")
	m.git("lfs", "track", "a.txt")
	m.git("init", "-q", "--bare", "../origin.git")
	m.git("remote", "add", "origin", "file://"+m.home+"/origin.git")
	repo := m.repo(git.Limits{Sandbox: sandbox.New()})
	m.commit(repo, "large\n")
	m.must(repo.Push(t.Context(), repo.Upstream(t.Context(), "main")))
	if uploaded, _ := filepath.Glob(m.home + "/origin.git/lfs/objects/*/*/*"); len(uploaded) != 1 {
		t.Errorf("origin has %v", uploaded)
	}
	to := t.TempDir()
	m.must(repo.Export(t.Context(), "HEAD", []string{"a.txt"}, to))
	if got, _ := os.ReadFile(to + "/a.txt"); string(got) != "large\n" {
		t.Errorf("exported %q", got)
	}
}

func BenchmarkStatus(b *testing.B) {
	for name, box := range map[string]*sandbox.Sandbox{"sandbox": sandboxtest.Need(b), "none": nil} {
		b.Run(name, func(b *testing.B) {
			m := newMachine(b)
			repo := m.repo(git.Limits{Sandbox: box})
			for b.Loop() {
				_, _, err := repo.Uncommitted(b.Context())
				m.must(err)
			}
		})
	}
}
