package facts

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestHowAScriptsCommandsBegin(t *testing.T) {
	for script, want := range map[string]string{
		`cd web && CI=1 npm test | tee log`: "npm test; tee log",
		`go test "./a b" -v; ls`:            "go test",
		`make $TARGET 2>errors`:             "make",
		`git commit -m "a long text; cut…`:  "git commit -m",
		`(`:                                 "",
	} {
		if got := strings.Join(commandsOf(script), "; "); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestAProgramRunsOnlyWhatItStartedSinceItAsked(t *testing.T) {
	if statOf(os.Getpid()).started == 0 {
		t.Skip("there is no /proc")
	}
	tool := exec.CommandContext(t.Context(), "sh", "-c", "eval 'read -r answer'; exit")
	input, _ := tool.StdinPipe()
	if err := tool.Start(); err != nil {
		t.Fatal(err)
	}
	const script = `cd "a b" && read -r answer`
	began := statOf(tool.Process.Pid).started
	asker := Process{PID: os.Getpid(), Clock: began}
	if !asker.Runs(script) {
		t.Error("its own command was not seen")
	}
	if asker.Runs("npm publish 2>exit") {
		t.Error("another command was seen")
	}
	if (Process{PID: os.Getpid(), Clock: began + 1}).Runs(script) {
		t.Error("a command from before it asked was seen")
	}
	program := Process{PID: tool.Process.Pid, Started: began}
	if earlier := (Process{PID: program.PID, Started: began - 1}); !program.Alive() || earlier.Alive() {
		t.Error("want the process to be alive, and an earlier one with its PID not to be")
	}
	_ = input.Close()
	_ = tool.Wait()
	if program.Alive() {
		t.Error("the process has ended")
	}
	if asker.Runs(script) {
		t.Error("the command has ended")
	}
}
