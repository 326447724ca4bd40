package e2e

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"ulika/internal/sys/text"
)

// dialogIsAnsweredFromThePhone runs Claude Code at a terminal which its owner has left.
func dialogIsAnsweredFromThePhone(m *machine) {
	if runtime.GOOS != "linux" {
		m.Skip("the terminal comes from util-linux's script")
	}
	m.triesToLeave = true
	const used = `{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": ["dummy"]}, "projects": `
	m.write(m.home+"/.claude.json", used+asJSON(object{m.repo: object{"hasTrustDialogAccepted": true}})+"}")
	const build = `node -e 'fs.writeFileSync("built", "")'`
	m.model.play(step{Shell: build}, step{Say: "It is built."})

	claude := "exec " + text.Shell(os.Getenv(m.variable)) + " --permission-mode acceptEdits 'Build it'"
	terminal := exec.Command("script", "-qfc", claude, m.root+"/screen")
	terminal.Dir, terminal.Env = m.folder, slices.Concat(m.env, []string{"TERM=xterm"})
	_, err := terminal.StdinPipe() // nobody types
	m.must(err)
	m.must(terminal.Start())
	defer func() {
		_ = terminal.Process.Signal(os.Interrupt) // script ends its child
		_ = terminal.Wait()
		if m.Failed() {
			m.Logf("the screen:\n%s", text.WithoutEscapes(m.read(m.root+"/screen")))
		}
	}()

	m.await(m.permitWaits)
	m.wantNone(m.tick())
	later := time.Now().Add(6 * time.Minute)
	m.env = append(m.env, "ULIKA_NOW="+later.Format(time.RFC3339))
	m.wantOne(m.tick(), "waits for your permission", "or answer in its window", build)
	m.wantOne(m.ownerSays("allow"), "Allowed")
	m.await(func() bool { return m.touched("built") })
}
