package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

const probeTimeout = 20 * time.Second

// probe tries the sandbox out: a write inside must work, and a write outside must fail.
func (s *Sandbox) probe(ctx context.Context) error {
	scratch, remove, err := disk.Scratch(disk.ForCopy)
	if err != nil {
		return fmt.Errorf("the sandbox cannot be tried: %w; free some space in the temporary folder", err)
	}
	defer remove()
	inside := filepath.Join(scratch, "inside")
	if err := os.Mkdir(inside, 0o700); err != nil {
		return fmt.Errorf("the sandbox cannot be tried: %w; free some space in the temporary folder", err)
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	argv := s.Wrap(Policy{Rules: []Rule{{Path: scratch, Access: Read}, {Path: inside, Access: Write}}})
	argv = append(argv, "/bin/sh", "-c", `echo > "$0/inside/written"; echo > "$0/written"`, scratch)
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env = []string{}
	said, _ := command.CombinedOutput() // the files show what happened
	switch {
	case !disk.Exists(filepath.Join(inside, "written")):
		cause := text.Short(text.FirstLine(string(said)), 120)
		return fmt.Errorf("the sandbox does not start (%s); %s", cause, fixFor(s.system, restrictions()))
	case disk.Exists(filepath.Join(scratch, "written")):
		return fmt.Errorf("the sandbox lets a write through; install %s again", s.program)
	}
	return nil
}

// A restriction is a common reason why bubblewrap cannot start.
type restriction int

const (
	unexplained restriction = iota
	inContainer
	byAppArmor
)

func restrictions() restriction {
	if disk.Exists("/.dockerenv") || disk.Exists("/run/.containerenv") {
		return inContainer
	}
	setting, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") // only Ubuntu has it
	if strings.TrimSpace(string(setting)) == "1" {
		return byAppArmor
	}
	return unexplained
}

func fixFor(system string, cause restriction) string {
	const trustAll = "if this machine is itself a sandbox, as a container is, run `ulika trust --all`"
	switch {
	case system != "linux":
		return "run ulika outside any other sandbox or, " + trustAll
	case cause == inContainer:
		return "a container blocks it: " + trustAll
	case cause == byAppArmor:
		return "AppArmor blocks it. Allow it with: " +
			"echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' " +
			"| sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap"
	}
	return "allow user namespaces (sysctl user.max_user_namespaces, kernel.unprivileged_userns_clone) or, " + trustAll
}

func notInstalled(system string) string {
	if system == "linux" {
		return "there is no sandbox, since bubblewrap is not installed; install it, as with `sudo apt install bubblewrap`"
	}
	return "this system has no sandbox that ulika can use; trust each command with `ulika trust 'COMMAND'`"
}
