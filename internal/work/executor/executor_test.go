package executor

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox/sandboxtest"
	"ulika/internal/work/trust"
)

func sandboxed(t *testing.T) Executor {
	t.Helper()
	box, home := sandboxtest.Need(t), disk.Real(t.TempDir())
	root := filepath.Join(home, "shop")
	if err := os.Mkdir(root, 0o700); err != nil {
		t.Fatal(err)
	}
	return Executor{
		Runner:  command.Runner{Dir: root, Env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, Timeout: time.Minute},
		Machine: Machine{Sandbox: box, Trust: trust.File{Home: home}, Home: home, Workspace: filepath.Join(home, ".ulika")},
		Root:    root,
	}
}

func TestAVariableArrivesAsItIs(t *testing.T) {
	const value = "it's $(not) `run`\nat all"
	e := sandboxed(t)
	e.Env = append(e.Env, "ODD="+value, "not a name=1")
	if got := e.Shell(t.Context(), `printf %s "$ODD"; cat`); got.Output != value || !got.Sandboxed {
		t.Errorf("%+v", got)
	}
}

func TestACommandReadsUTF8UnlessToldOtherwise(t *testing.T) {
	for want, env := range map[string][]string{"2": nil, "4": {"LANG=C"}} {
		e := sandboxed(t)
		e.Env = append(e.Env, env...)
		if got := e.Shell(t.Context(), "printf ёж | wc -m"); strings.TrimSpace(got.Output) != want {
			t.Errorf("with %v: %+v", env, got)
		}
	}
}

func TestTheSandboxIsNotToldOfTheUsersSystemd(t *testing.T) {
	e := sandboxed(t)
	e.Env = append(e.Env, "XDG_RUNTIME_DIR=/run/user/1000")
	if got := e.Shell(t.Context(), `printf %s "${XDG_RUNTIME_DIR-unset}"`); got.Output != "unset" || !got.Sandboxed {
		t.Errorf("%+v", got)
	}
}

func TestASocketInTheHomeFolderIsHidden(t *testing.T) {
	e := sandboxed(t)
	if !e.Sandbox.Mounts() {
		t.Skip("this sandbox refuses the connection, and leaves the socket in sight")
	}
	listener, err := net.Listen("unix", filepath.Join(e.Home, "s"))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if got := e.Shell(t.Context(), "test ! -S ~/s"); got.Outcome != command.OK {
		t.Errorf("%+v", got)
	}
}

func TestALinkDoesNotUncoverWhatIsHidden(t *testing.T) {
	e := sandboxed(t)
	if err := (disk.Disk{}).Overwrite(filepath.Join(e.Home, ".ssh/keys/id"), []byte("dummy-key")); err != nil {
		t.Fatal(err)
	} else if err := os.Symlink(filepath.Join(e.Home, ".ssh/keys"), filepath.Join(e.Root, ".claude")); err != nil {
		t.Fatal(err)
	}
	if got := e.Shell(t.Context(), "cat .claude/id"); got.Outcome != command.Fail || strings.Contains(got.Output, "dummy-key") {
		t.Errorf("%+v", got)
	}
}

func TestTheLastCommandRemovesThePlaceholders(t *testing.T) {
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "users"), 0o755); err != nil {
		t.Fatal(err)
	}
	paths := []string{filepath.Join(root, "users"), filepath.Join(root, "absent")}
	first, second := holdPlaceholders(paths), holdPlaceholders(paths)
	first()
	if !disk.Exists(filepath.Join(root, "absent")) {
		t.Error("it went while a command still ran")
	}
	second()
	if disk.Exists(filepath.Join(root, "absent")) || !disk.Exists(filepath.Join(root, "users")) {
		t.Error("only the user's own empty folder must be left")
	}
}
