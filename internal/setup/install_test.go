package setup

import (
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ulika/internal/app"
	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/host"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awkward returns a timer whose program and folder need every kind of quoting.
// The program writes its arguments beside itself, and complains as a tick does when offline.
func awkward(t *testing.T) Timer {
	t.Helper()
	root := t.TempDir()
	timer := Timer{Program: root + "/my bin 100%/ulika", Dir: root + `/it's "50%h" <&> $HOME`, env: func(string) string { return root }}
	must(t, disk.Disk{}.Write(timer.Program, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$0.args\"\necho sent\necho offline >&2\n"), 0o755))
	return timer
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	if testing.Short() {
		t.Skip("systemd-analyze is slow")
	}
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("systemd-analyze is not installed")
	}
	args, dir := []string{"verify"}, t.TempDir()
	plan, err := awkward(t).Plan(false)
	must(t, err)
	for _, unit := range plan.Units {
		args = append(args, filepath.Join(dir, filepath.Base(unit.Path)))
		must(t, os.WriteFile(args[len(args)-1], []byte(unit.Text), 0o600))
		if strings.HasSuffix(unit.Path, ".service") && !strings.Contains(unit.Text, `/it's \"50%%h\" <&> $$HOME" tick`) {
			t.Errorf("the folder is not quoted:\n%s", unit.Text)
		}
	}
	out, err := exec.CommandContext(t.Context(), "systemd-analyze", args...).CombinedOutput()
	if err != nil || strings.Contains(string(out), "ulika") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestTheCronLineReachesTheShellWholeAndGivesCronNothingToMail(t *testing.T) {
	timer := awkward(t)
	plan, err := timer.Plan(true)
	must(t, err)
	if strings.Count(plan.Cron, "%") != strings.Count(plan.Cron, `\%`) {
		t.Fatalf("a bare %% would end the command: %s", plan.Cron)
	}
	script := strings.ReplaceAll(strings.TrimPrefix(plan.Cron, "* * * * * "), `\%`, "%")
	mailed, err := exec.CommandContext(t.Context(), "sh", "-c", script).CombinedOutput()
	must(t, err)
	args, _ := os.ReadFile(timer.Program + ".args")
	if want := "-C\n" + timer.Dir + "\ntick\n"; string(args) != want || len(mailed) > 0 {
		t.Errorf("got %q, want %q, and cron would mail %q", args, want, mailed)
	}
}

func TestInstallKeepsTheUsersCrontabAndUninstallRestoresIt(t *testing.T) {
	root, now := t.TempDir(), time.Date(2026, 8, 4, 23, 0, 0, 0, time.UTC)
	const theirs = "MAILTO=me\n0 3 * * * backup\n"
	must(t, os.WriteFile(root+"/table", []byte(theirs), 0o600))
	must(t, disk.Disk{}.Write(root+"/crontab", []byte(fakeCrontab), 0o755))
	t.Setenv("PATH", root+":"+os.Getenv("PATH"))
	telegram := telegramtest.New(now)
	api := httptest.NewServer(telegram)
	defer api.Close()
	vars := map[string]string{"HOME": root, "PATH": os.Getenv("PATH"), "ULIKA_API_URL": api.URL,
		"AGENT_LANGUAGE": "en", "TZ": "UTC"}
	open := func() *app.App {
		workspace := config.Load(root, func(name string) string { return vars[name] }, disk.Disk{})
		return app.New(workspace, func() time.Time { return now }, io.Discard)
	}
	timer := NewTimer(open(), "/usr/bin/ulika")
	if _, err := Install(t.Context(), open(), timer, true); err == nil || !strings.Contains(err.Error(), "ulika pair") {
		t.Errorf("with no token: %v", err)
	}

	vars["ULIKA_TOKEN"], vars["ULIKA_OWNER"] = telegramtest.Token, "1001"
	for range 2 {
		_, err := Install(t.Context(), open(), timer, true)
		must(t, err)
	}
	plan, _ := timer.Plan(true)
	if table, _ := os.ReadFile(root + "/table"); string(table) != theirs+plan.Cron+"\n" || len(telegram.Sent()) != 2 {
		t.Errorf("%d messages, and the table is:\n%s", len(telegram.Sent()), table)
	}
	clear(vars) // as the timer finds it
	if a := open(); a.Token() != telegramtest.Token || a.Owner != 1001 || a.APIURL != api.URL ||
		a.Language != "en" || a.TickHost != host.This(t.Context()).String() {
		t.Errorf("the timer would see %+v", a.Settings)
	}

	vars["HOME"], vars["PATH"] = root, os.Getenv("PATH")
	_, err := Uninstall(t.Context(), open(), timer)
	must(t, err)
	if table, _ := os.ReadFile(root + "/table"); string(table) != theirs || open().Token() == "" {
		t.Errorf("the table is:\n%s", table)
	}
}

func TestTheTimerKeepsTheShellsProxy(t *testing.T) {
	root, now := t.TempDir(), time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC)
	must(t, disk.Disk{}.Write(root+"/crontab", []byte("#!/bin/sh\n[ \"$1\" = -l ] || cp \"$1\" ~/table\n"), 0o755))
	t.Setenv("PATH", root+":"+os.Getenv("PATH"))
	api := httptest.NewServer(telegramtest.New(now)) // as a proxy it answers for any host
	defer api.Close()
	const password = "pa$s%25'word"
	vars := map[string]string{
		"HOME": root, "PATH": os.Getenv("PATH"), "ULIKA_TOKEN": telegramtest.Token, "ULIKA_OWNER": "1001",
		"ULIKA_API_URL": "http://telegram.example", "all_proxy": "http://me:" + password + "@" + api.Listener.Addr().String(),
	}
	open := func(vars map[string]string) *app.App {
		workspace := config.Load(root, func(name string) string { return vars[name] }, disk.Disk{})
		return app.New(workspace, func() time.Time { return now }, io.Discard)
	}
	log, err := Install(t.Context(), open(vars), NewTimer(open(vars), "/usr/bin/ulika"), true)
	must(t, err)
	table, _ := os.ReadFile(root + "/table")
	if shown := log.String() + string(table); strings.Contains(shown, password) || !strings.Contains(shown, "proxy (all_proxy)") {
		t.Errorf("it shows:\n%s", shown)
	}
	if info, err := os.Stat(root + "/data/proxy"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the record is %v, %v", info, err)
	}

	timers := open(nil)
	got := timers.Runner.Shell(t.Context(), `echo "$all_proxy"`).Output
	if !strings.Contains(got, api.Listener.Addr().String()) || strings.Contains(got, password) {
		t.Fatalf("a command printed %q", got)
	}
	_, err = timers.Inbox.Me(t.Context())
	must(t, err)

	delete(vars, "all_proxy")
	vars["ULIKA_API_URL"] = api.URL
	_, err = Install(t.Context(), open(vars), NewTimer(open(vars), "/usr/bin/ulika"), true)
	must(t, err)
	if open(nil).Proxy() != nil {
		t.Error("the old proxy outlives an install without it")
	}
}
