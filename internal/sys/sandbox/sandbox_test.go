package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// macOS cannot be run in these tests, so its profile is pinned.
func TestTheProfileForMacOS(t *testing.T) {
	got := seatbelt(false, []Rule{{Path: `/a "b"`, Access: Write}, {Path: "/a/.git", Access: Read}, {Path: "/h/.ssh", Access: Hide}})
	want := []string{"-D", `P0=/a "b"`, "-D", "P1=/a/.git", "-D", "P2=/h/.ssh", "-p", `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix* pseudo-tty file-read* system-socket)
(allow signal process-info* (target same-sandbox))
(allow file-write* file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
(allow file-read* file-write* (subpath (param "P0")))
(allow file-read* (subpath (param "P1")))
(deny file-write* (subpath (param "P1")))
(deny file-read* file-write* (subpath (param "P2")))
`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestADeeperRuleAndAStricterOneComeLater(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	deep := filepath.Join(top, "deep")
	if err := os.Mkdir(deep, 0o700); err != nil {
		t.Fatal(err)
	}
	got := ordered([]Rule{
		{Path: deep, Access: Write}, {Path: top, Access: Read}, {Path: top, Access: Write}, {Path: top + "/absent"}, {Path: "relative"},
	})
	want := []Rule{{Path: top, Access: Write}, {Path: top, Access: Read}, {Path: deep, Access: Write}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	got = ordered([]Rule{{Path: deep, Access: Read}, {Path: top, Access: Hide}, {Path: "/elsewhere", From: deep}})
	if diff := cmp.Diff([]Rule{{Path: top, Access: Hide}}, got); diff != "" {
		t.Error("what is hidden must stay so:", diff)
	}
}

func TestTheProbeBelievesOnlyWhatItSees(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"it confines nothing": {`while [ "$1" != -- ]; do shift; done; shift; exec "$@"`, "lets a write through"},
		"it runs nothing":     {"exit 0", "does not start"},
		"it is blocked":       {"echo 'bwrap: loopback: Failed RTM_NEWADDR' >&2; exit 1", "does not start (bwrap: loopback: Failed RTM_NEWADDR); "},
	} {
		program := filepath.Join(t.TempDir(), "bwrap")
		if err := os.WriteFile(program, []byte("#!/bin/sh\n"+c.script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		err := (&Sandbox{system: "linux", program: program}).Check(t.Context())
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestEachSystemGetsItsOwnFix(t *testing.T) {
	for _, c := range []struct {
		system string
		cause  restriction
		want   string
	}{
		{"linux", byAppArmor, "apparmor_parser"},
		{"linux", inContainer, "ulika trust --all"},
		{"linux", unexplained, "user namespaces"},
		{"darwin", unexplained, "outside any other sandbox"},
	} {
		if got := fixFor(c.system, c.cause); !strings.Contains(got, c.want) {
			t.Errorf("%s, %d: got %q, want %q", c.system, c.cause, got, c.want)
		}
	}
}
