package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"ulika/internal/agents/wake"
)

// woken is what a story has running beside it.
type woken struct {
	ctx     context.Context
	runs    sync.WaitGroup
	latest  string      // the id of the last run
	answers chan string // of the hooks that wait for a permission
}

// launch supervises a run in this process, where the timer would start another.
func (w *woken) launch(_ context.Context, folder string, _ time.Duration) error {
	w.latest = filepath.Base(folder)
	w.runs.Go(func() { _ = wake.Supervise(w.ctx, folder) })
	return nil
}

// runsEnd waits until every woken agent and every reader has ended.
func (s *story) runsEnd([]string) { s.woken.runs.Wait() }

// permission: COMMAND [unconfined] has the last woken agent ask for one, and returns once its hook waits.
func (s *story) permission(args []string) {
	payload, err := json.Marshal(map[string]any{
		"session_id": "woken", "hook_event_name": "PermissionRequest", "cwd": s.MkAbs("."),
		"tool_name": "Bash", "tool_input": map[string]any{"command": args[0], "dangerouslyDisableSandbox": len(args) > 1},
	})
	s.Check(err)
	vars := map[string]string{"ULIKA_NOW": s.now.Format(time.RFC3339), wake.Variable: s.woken.latest}
	for _, name := range []string{"HOME", "PATH", "ULIKA_HOME"} {
		vars[name] = s.Getenv(name)
	}
	waiting := func() int {
		files, _ := filepath.Glob(vars["ULIKA_HOME"] + "/channels/ulika/woken/permits/*/request.json")
		return len(files)
	}
	before := waiting()
	var out bytes.Buffer
	c := &cli{cwd: s.MkAbs("."), env: func(name string) string { return vars[name] }, stdin: bytes.NewReader(payload), stdout: &out, stderr: &out, sandbox: s.sandbox}
	go func() {
		c.execute(s.woken.ctx, []string{"hook"})
		s.woken.answers <- out.String()
	}()
	for waiting() == before && len(s.woken.answers) == 0 {
		runtime.Gosched()
	}
}

// permitted waits for the next hook to end, and prints what it told its agent.
func (s *story) permitted([]string) { fmt.Fprint(s.Stdout(), <-s.woken.answers) }
