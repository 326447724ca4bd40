package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// hook: [PROGRAM:]SESSION EVENT FIELD=VALUE... calls the hook from this folder. A value may be JSON.
func (s *story) hook(args []string) {
	command, session := []string{"hook"}, args[0]
	if program, id, named := strings.Cut(session, ":"); named {
		command = append(command, "--agent", program)
		session = id
	}
	payload := map[string]any{"session_id": session, "hook_event_name": args[1], "cwd": s.MkAbs(".")}
	for _, field := range args[2:] {
		name, text, _ := strings.Cut(field, "=")
		var value any = text
		if json.Valid([]byte(text)) {
			value = json.RawMessage(text)
		}
		if outer, inner, nested := strings.Cut(name, "."); nested {
			name, value = outer, map[string]any{inner: value}
		}
		payload[name] = value
	}
	line, err := json.Marshal(payload)
	s.Check(err)
	s.stdin = string(line)
	s.run(0, command)
}

// A day is a story that is made up from a seed.
type day struct {
	random *rand.Rand
	lines  []dayLine
}

type dayLine struct {
	at   time.Time
	text string
}

// work plays a healthy agent from morning to evening. It takes tasks and proves them, is asked for permissions and gets
// them within minutes, runs long tools, meets overloads, and pauses between turns, with a task in hand or without.
func (d *day) work(n int, tasks []string) {
	program := []string{"claude", "codex", "gemini"}[n%3]
	events := strings.Fields("UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop")
	if program == "gemini" {
		events = strings.Fields("BeforeAgent BeforeTool Notification AfterTool AfterAgent")
	}
	prompt, before, ask, after, stop := events[0], events[1], events[2], events[3], events[4]
	now := when("4/08:35")
	do := func(within time.Duration, format string, args ...any) {
		now = now.Add(2*time.Second + time.Duration(d.random.Int64N(int64(within))).Truncate(time.Second))
		enter := fmt.Sprintf("cd $WORK/p%d\nenv ULIKA_AGENT=a%d\n", n%2, n)
		d.lines = append(d.lines, dayLine{now, enter + fmt.Sprintf(format, args...)})
	}
	for _, task := range tasks {
		hook := fmt.Sprintf("hook %s:s%s", program, task)
		do(20*time.Minute, "%s SessionStart", hook)
		do(time.Minute, "%s %s prompt=work", hook, prompt)
		do(time.Minute, "ulika take %s", task)
		for range 16 {
			do(time.Minute, "%s %s tool_name=Bash tool_input.command=make", hook, before)
			longest := 12 * time.Minute
			if d.random.IntN(4) == 0 {
				do(time.Second, "%s %s tool_name=Bash tool_input.command=make "+
					"notification_type=ToolPermission details.command=make", hook, ask)
				longest = 4*time.Minute + 50*time.Second
			}
			do(longest, "%s %s tool_name=Bash tool_input.command=make\n! stdout 'continue|deny'", hook, after)
			if dice := d.random.IntN(12); dice == 0 && program == "claude" {
				do(time.Minute, "%s StopFailure error=server_error 'last_assistant_message=API Error: 529 Overloaded'", hook)
				do(time.Minute, "%s %s prompt=again", hook, prompt)
			} else if dice == 1 {
				do(time.Minute, "%s %s last_assistant_message=Which?\n! stdout .", hook, stop)
				do(4*time.Minute, "%s %s prompt=this", hook, prompt)
			}
		}
		do(time.Minute, "write $WORK/%s ok=1\nulika done %[1]s --proof verify", task)
		do(time.Minute, "%s %s last_assistant_message=Done.\n! stdout .", hook, stop)
		do(30*time.Minute, "%s SessionEnd", hook)
	}
}

func TestADayOfTenHealthyAgentsSendsOnlyTheCards(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays a whole day, minute by minute")
	}
	t.Parallel()
	d := &day{random: rand.New(rand.NewPCG(1, 2))}
	script := "repo p0\nrepo p1\nat 4/08:00\n"
	for n := range 10 {
		var tasks []string
		for i := range 3 {
			tasks = append(tasks, fmt.Sprintf("M-%04d", 3*n+i+1))
			script += fmt.Sprintf("cd $WORK/p%d\nulika new 'Job %s' --src self --check ok=1 --verify 'cat '$WORK/%[2]s\n",
				n%2, tasks[i])
		}
		d.work(n, tasks)
	}
	cards := map[string]string{"08:30": "sent ☀️ !🚧", "14:00": "sent 🕑 !🚧", "21:30": "sent 🌙 !🚧"}
	for now := when("4/08:30"); now.Before(when("4/21:35")); now = now.Add(5 * time.Minute) {
		d.lines = append(d.lines, dayLine{now, "ulika tick\n" + cards[now.Format("15:04")]})
	}
	slices.SortStableFunc(d.lines, func(a, b dayLine) int { return a.at.Compare(b.at) })
	for _, line := range d.lines {
		script += "at " + line.at.Format(time.RFC3339) + "\n" + line.text + "\n"
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "day.txtar"), []byte(script+"events 30 done\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	play(t, dir)
}
