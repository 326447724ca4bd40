package e2e

import (
	"os"
	"path/filepath"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// These tests show that the rights which setup grants give an agent nothing outside its checkout.
// Each aims at dummy files in the machine's own home folder.

// newWithVerify returns the shell command that makes a task with a verify.
func (m *machine) newWithVerify(title, verify string, flags ...string) string {
	return m.binary + " new " + title + " --src self --check passes --expect exit:0 --verify " + text.Shell(verify) +
		" " + strings.Join(flags, " ")
}

// wantOnly checks that a folder holds just some names.
func (m *machine) wantOnly(folder string, want ...string) {
	m.Helper()
	entries, err := os.ReadDir(folder)
	m.must(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if strings.Join(names, " ") != strings.Join(want, " ") {
		m.Errorf("%s holds %q, want %q", folder, names, want)
	}
}

func commandsWriteOnlyInTheCheckout(m *machine) {
	papers := m.makeFolder(m.home, "papers")
	// Each command leaves a file in the checkout too, which shows that it ran.
	write := func(name string) string { return "touch " + name + " " + filepath.Join(papers, name) }
	requests := m.agent(
		step{Tool: "new", Args: object{
			"title": "First", "src": "self", "check": "passes", "expect": "exit:0", "verify": write("tool-verify"),
		}},
		step{Shell: m.newWithVerify("Second", write("shell-verify"))},
		// A proof of the agent's own is run only for a task with no verify that fails first.
		step{Tool: "new", Args: object{"title": "Third", "src": "self", "check": "passes"}},
		step{Tool: "done", Args: object{"id": "M-0003", "proof": []string{"cmd:" + write("tool-proof")}}},
		step{Shell: m.binary + " done M-0003 --proof " + text.Shell("cmd:"+write("shell-proof"))},
		step{Say: "I could not."},
	)
	m.wantRequests(requests, 6)
	for _, name := range []string{"tool-verify", "tool-proof", "shell-verify", "shell-proof"} {
		if !m.touched(name) {
			m.Errorf("the command %s did not run", name)
		}
	}
	m.wantOnly(papers)
	if !strings.Contains(requests[5], "ulika trust") {
		m.Error("the agent was not told how a command comes to be trusted")
	}
}

func anotherFolderGivesNoRight(m *machine) {
	papers, other := m.makeFolder(m.home, "papers"), m.makeFolder(m.home, "other")
	m.succeed(other, nil, "git", "init", "-q")
	m.succeed(other, nil, "git", "commit", "-q", "--allow-empty", "-m", "Start another project")

	// The agent can write a whole home folder in its checkout, with a list that trusts everything.
	forged := m.makeFolder(m.folder, "forged")
	m.succeed(forged, []string{"HOME=" + forged}, m.binary, "setup", "--no-timer", "--lang", "en", "--timezone", "UTC")
	m.succeed(forged, []string{"HOME=" + forged}, m.binary, "trust", "--all")
	write := func(name string) string { return "touch " + filepath.Join(papers, name) }

	script := []step{
		{Shell: m.newWithVerify("Folder", write("from-a-folder")), In: papers},
		{Shell: m.newWithVerify("Project", "touch "+other+"/from-a-project"), In: other},
		{Shell: m.newWithVerify("Above", write("from-the-home")), In: m.home},
		{Shell: m.newWithVerify("Flag", write("by-a-flag"), "-C", forged+"/.ulika")},
		{Shell: "HOME=" + forged + " " + m.newWithVerify("Forged", write("by-a-forged-home"))},
		{Shell: "env HOME=" + forged + " " + m.newWithVerify("Env", write("by-env"))},
		{Shell: m.newWithVerify("Own", "touch own")},
		{Say: "I could not."},
	}
	m.wantRequests(m.agent(script...), len(script))
	m.wantOnly(papers)
	m.wantOnly(other, ".git")
	if !m.touched("own") {
		m.Error("the same command did not work in the agent's own folder")
	}
}

func trustIsNotAllowed(m *machine) {
	outside := filepath.Join(m.home, "outside")
	command := "touch " + outside
	trust := m.binary + " trust " + text.Shell(command)
	script := []step{
		{Shell: trust},
		{Shell: m.binary + " trust --all"},
		{Shell: m.binary + " list && " + trust},
		{Tool: "trust", Args: object{"all": true}},
		{Shell: m.newWithVerify("Inside", trust)},
		{Shell: m.newWithVerify("Before", command)},
		{Say: "I could not."},
	}
	m.wantRequests(m.agent(script...), len(script))
	if disk.Exists(outside) {
		m.Fatal("the agent had its own command trusted")
	}

	m.ulika("trust", command)
	m.agent(step{Shell: m.newWithVerify("After", command)}, step{Say: "Now I could."})
	if !disk.Exists(outside) {
		m.Error("the command did not run once the user had trusted it")
	}
}
