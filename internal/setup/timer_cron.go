package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// crontab starts the tick by a line in the user's table, which ends with the timer's name.
type crontab struct{ Timer }

func (crontab) title() string { return "cron" }

// plan discards the tick's output, which cron would mail every minute of an outage. The tick keeps its own log.
func (c crontab) plan() (Plan, error) {
	if strings.ContainsAny(c.Program+c.Dir, "\\\n\r") {
		return Plan{}, ledger.Refuse("cron cannot take a path with a backslash or a line break; rename the folder")
	}
	command := text.Shell(c.Program) + " -C " + text.Shell(c.Dir) + " tick >/dev/null 2>&1"
	return Plan{Cron: "* * * * * " + strings.ReplaceAll(command, "%", `\%`) + " # " + c.Name()}, nil
}

// answers is always true: cron is the last resort, and start says what is wrong with it.
func (crontab) answers(context.Context) bool { return true }

func (c crontab) start(ctx context.Context, plan Plan, log *Log) error {
	others, _, err := c.read(ctx)
	if err == nil {
		err = c.write(ctx, append(others, plan.Cron))
	}
	if err != nil {
		return fmt.Errorf("%w; install cron, or run this in a login session, or keep `ulika run` going instead", err)
	}
	log.say("Added a line to your crontab.")
	return nil
}

func (c crontab) remove(ctx context.Context, log *Log) error {
	others, ours, _ := c.read(ctx) // a machine with no cron has no line
	if ours == "" {
		return nil
	}
	if err := c.write(ctx, others); err != nil {
		return err
	}
	log.say("Removed the line from your crontab.")
	return nil
}

func (c crontab) state(ctx context.Context) timerState {
	_, ours, _ := c.read(ctx) // a machine with no cron has no line
	if ours == "" {
		return timerState{}
	}
	plan, _ := c.plan() // with none, the line is not this program's
	state := timerState{name: "the crontab line", outdated: ours != plan.Cron, log: "try `ulika tick` by hand; data/ulika.log has more"}
	switch {
	case strings.HasPrefix(ours, "#"):
		state.fault, state.fix = "the crontab line is commented out", reinstall+" with --cron"
	case c.daemonMissing():
		state.fault, state.fix = "no cron daemon runs", "start it, as with `sudo service cron start`"
	}
	return state
}

// daemonMissing is false where that cannot be seen: on macOS, where others' processes are hidden,
// and under systemd-cron, which has no daemon.
func (c crontab) daemonMissing() bool {
	if !disk.Exists(filepath.Join(c.root, "proc/1/comm")) || disk.Exists(filepath.Join(c.root, "run/systemd/generator/cron.target.wants")) {
		return false
	}
	processes, _ := os.ReadDir(filepath.Join(c.root, "proc"))
	return !slices.ContainsFunc(processes, func(process os.DirEntry) bool {
		name, _ := os.ReadFile(filepath.Join(c.root, "proc", process.Name(), "comm")) // it may have ended
		return strings.Contains(string(name), "cron")
	})
}

// read returns the user's other lines, and ulika's or "".
func (c crontab) read(ctx context.Context) (others []string, ours string, err error) {
	table, err := c.exec(ctx, "crontab", "-l")
	if err != nil && !strings.Contains(err.Error(), "no crontab") {
		return nil, "", err
	}
	for line := range strings.Lines(table) {
		if trimmed := strings.TrimSpace(line); strings.HasSuffix(trimmed, " # "+c.Name()) {
			ours = trimmed
		} else {
			others = append(others, line)
		}
	}
	return others, ours, nil
}

func (c crontab) write(ctx context.Context, lines []string) error {
	scratch, remove, err := disk.Scratch(disk.ForCrontab)
	if err != nil {
		return err
	}
	defer remove()
	var table []byte
	for _, line := range lines {
		table = fmt.Appendln(table, strings.TrimSuffix(line, "\n"))
	}
	path := filepath.Join(scratch, "table")
	if err := os.WriteFile(path, table, disk.Private); err != nil {
		return err
	}
	_, err = c.exec(ctx, "crontab", path)
	return err
}
