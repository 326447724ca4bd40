package config

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"ulika/internal/sys/disk"
)

// listen stands in for an ssh agent. Closing it leaves the socket behind, as a killed agent does.
func listen(t *testing.T, socket string) *net.UnixListener {
	t.Helper()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		t.Fatal(err)
	}
	listener.SetUnlinkOnClose(false)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// shortFolder is for sockets, whose paths have a low limit.
func shortFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "ssh")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func loadWith(dir string, variables map[string]string) *Workspace {
	return Load(dir, func(name string) string { return variables[name] }, disk.Disk{})
}

func TestTheTimerFindsTheLatestSSHAgentThatLives(t *testing.T) {
	dir, sockets := load(t, "").Dir, shortFolder(t)
	names := []string{"/second", "/first", "/openssh_agent"}
	agents := map[string]*net.UnixListener{}
	for _, name := range names {
		agents[name] = listen(t, sockets+name)
	}
	for _, login := range []string{"/first", "/second", "/none"} {
		loadWith(dir, map[string]string{"SSH_AUTH_SOCK": sockets + login})
	}
	timer := loadWith(dir, map[string]string{"XDG_RUNTIME_DIR": sockets})
	for _, name := range names {
		if got := timer.sshAgent(); got != sockets+name {
			t.Errorf("got %q, want %s", got, name)
		}
		_ = agents[name].Close()
	}
	if got := timer.sshAgent(); got != "" {
		t.Errorf("with none alive: %q", got)
	}
}

func TestOnlyACallToARemoteIsGivenTheSSHAgent(t *testing.T) {
	dir, socket := load(t, "").Dir, shortFolder(t)+"/agent"
	listen(t, socket)
	timers := map[string]string{"HOME": t.TempDir(), "PATH": os.Getenv("PATH"), "GIT_SSH_COMMAND": `echo "agent=$SSH_AUTH_SOCK" >&2; false`}
	setUp := exec.Command("sh", "-ec", `git init -q; git remote add origin git@forge.invalid:shop; echo '* filter=spy' >.gitattributes
		git config filter.spy.clean 'echo "agent=$SSH_AUTH_SOCK"'`)
	setUp.Dir, setUp.Env = dir, []string{"HOME=" + timers["HOME"], "PATH=" + timers["PATH"]}
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	loadWith(dir, map[string]string{"SSH_AUTH_SOCK": socket})
	w := loadWith(dir, timers)
	ctx, repo := t.Context(), w.GitAt(dir)

	_, proof := repo.OnOrigin(ctx, "abcdef0")
	_, fetch := repo.Fetch(ctx, repo.Upstream(ctx, "main"))
	if _, err := repo.Start(ctx, "start", []string{FileName}); err != nil {
		t.Fatal(err)
	}
	push := repo.Push(ctx, repo.Upstream(ctx, repo.Branch(ctx)))
	for name, err := range map[string]error{"a proof": proof, "a fetch": fetch, "a push": push} {
		if err == nil || !strings.Contains(err.Error(), "agent="+socket) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if got := repo.FileAt(ctx, "HEAD", FileName); got != "agent=\n" {
		t.Errorf("a filter has %q", got)
	}
	if env := strings.Join(w.CommandEnv(), " "); strings.Contains(env, socket) {
		t.Errorf("a command from the ledger has %s", env)
	}
}
