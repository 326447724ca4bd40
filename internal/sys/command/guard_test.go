package command

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestWhatACommandLeavesInTheBackgroundGoesOn(t *testing.T) {
	r := Runner{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}, Timeout: time.Minute}
	if err := syscall.Mkfifo(filepath.Join(r.Dir, "gate"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := r.Shell(t.Context(), "(cat gate; echo alive > gate) >/dev/null 2>&1 &"); got.Outcome != OK {
		t.Fatalf("%+v", got)
	}
	if got := r.Shell(t.Context(), ": > gate; cat gate"); got.Output != "alive\n" {
		t.Errorf("%+v", got)
	}
}

func TestTheGuardDoesNotShowInACommand(t *testing.T) {
	r := Runner{Timeout: time.Minute}
	if got := r.Shell(t.Context(), `echo "$0 $#"; (echo 1 >&3) 2>/dev/null || exit 5`); got.Output != "/bin/sh 0\n" || got.Code != 5 {
		t.Errorf("%+v", got)
	}
	if got := r.ShellUnder(t.Context(), []string{"no-such-wrapper"}, "true"); got.Outcome != Unknown || got.Code != -1 {
		t.Errorf("with no such wrapper: %+v", got)
	}
}

func BenchmarkCommand(b *testing.B) {
	r := Runner{Env: []string{"PATH=" + os.Getenv("PATH")}, Timeout: time.Minute}
	b.Run("git", func(b *testing.B) {
		r := r
		r.Quick = true
		for b.Loop() {
			r.Exec(b.Context(), nil, "git", "--version")
		}
	})
	b.Run("shell", func(b *testing.B) {
		for b.Loop() {
			r.Shell(b.Context(), "true")
		}
	})
}
