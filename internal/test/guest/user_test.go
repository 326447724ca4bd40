package guest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// An account is a user of the guest, with a Telegram of their own. Their commands run as after su, in no login session.
type account struct {
	*testing.T
	name, home string
	uid, gid   int
	env        []string
	telegram   *telegramtest.Server
	offline    *atomic.Bool
}

// newAccount makes the user unless it is root. Their home needs quoting in a unit, a crontab and a shell.
func newAccount(t *testing.T, name string) account {
	t.Helper()
	if name != "root" {
		asRoot(t, "useradd --create-home --home-dir "+text.Shell("/home/"+name+"'s 5%-off")+" "+name)
	}
	found, err := user.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	a := account{T: t, name: name, home: found.HomeDir, telegram: telegramtest.New(time.Now()), offline: &atomic.Bool{}}
	a.uid, _ = strconv.Atoi(found.Uid)
	a.gid, _ = strconv.Atoi(found.Gid)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if a.offline.Load() {
			panic(http.ErrAbortHandler)
		}
		a.telegram.SetClock(time.Now())
		a.telegram.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	a.env = []string{"HOME=" + a.home, "PATH=/usr/bin:/bin",
		"ULIKA_API_URL=" + server.URL, "ULIKA_TOKEN=" + telegramtest.Token, fmt.Sprint("ULIKA_OWNER=", telegramtest.Owner)}
	return a
}

func asRoot(t *testing.T, script string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// try runs a script as the user, in their home, and returns all that it printed.
func (a account) try(script string) (string, error) {
	systemctl := fmt.Sprintf(`systemctl() { XDG_RUNTIME_DIR=/run/user/%d command systemctl %s "$@"; }; `,
		a.uid, text.If(a.uid != 0, "--user"))
	cmd := exec.CommandContext(a.Context(), "sh", "-ec", systemctl+script)
	cmd.Dir, cmd.Env = a.home, a.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (a account) run(script string) string {
	a.Helper()
	out, err := a.try(script)
	if err != nil {
		a.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

func (a account) succeeds(script string) bool {
	_, err := a.try(script)
	return err == nil
}

func (a account) wantIn(got string, parts ...string) {
	a.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			a.Errorf("want %q in:\n%s", part, got)
		}
	}
}

func (a account) has(name string) bool { return disk.Exists(filepath.Join(a.home, name)) }

// await leaves room for two ticks on a busy host.
func (a account) await(what string, happened func() bool) {
	a.Helper()
	for deadline := time.Now().Add(4 * time.Minute); !happened(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			log, _ := a.try("tail -n 20 .ulika/data/ulika.log || true; ulika doctor")
			a.Fatalf("waited in vain for %s.\nSent: %+v\n%s\n%s", what, a.telegram.Sent(), log, asRoot(a.T, "journalctl -n 40"))
		}
	}
	a.Logf("%s %s", time.Now().Format(time.TimeOnly), what)
}

func (a account) awaitMessage(part string) (message telegramtest.Message) {
	a.Helper()
	a.await("a message with "+strconv.Quote(part), func() bool {
		sent := a.telegram.Sent()
		at := slices.IndexFunc(sent, func(m telegramtest.Message) bool { return strings.Contains(m.Text, part) })
		if at >= 0 {
			message = sent[at]
		}
		return at >= 0
	})
	return message
}

func (a account) writes(words string) {
	a.telegram.SetClock(time.Now())
	a.telegram.Write("message", words, nil)
}

// logIn starts the user's systemd, as a login does, and logOut stops it.
func (a account) logIn() { asRoot(a.T, fmt.Sprintf("systemctl start user@%d", a.uid)) }

func (a account) logOut() {
	asRoot(a.T, fmt.Sprintf("systemctl stop user@%d user-runtime-dir@%[1]d", a.uid))
}

// processes returns the command lines of the user's processes that hold some words.
func (a account) processes(words string) (lines []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		data, _ := os.ReadFile(file) // it may have ended
		line := strings.ReplaceAll(string(data), "\x00", " ")
		if info, err := os.Stat(file); err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == a.uid && strings.Contains(line, words) {
			lines = append(lines, line)
		}
	}
	return lines
}

// doctorSays checks what doctor says of the timer.
func (a account) doctorSays(parts ...string) {
	a.Helper()
	all, _ := a.try("ulika doctor") // it fails when something is red
	at := strings.Index(all, "  timer  ")
	if at < 0 {
		a.Fatalf("doctor said:\n%s", all)
	}
	a.wantIn(strings.Join(strings.Fields(all[strings.LastIndex(all[:at], "\n")+1:]), " "), parts...)
}

// wantNoTimer checks that no file, unit or crontab line is left.
func (a account) wantNoTimer() {
	a.Helper()
	folders := ".config/systemd .local/share/systemd " + text.If(a.uid == 0, "/etc/systemd /var/lib/systemd")
	left := a.run("{ find " + folders + " || true; systemctl list-units --all --type=service,timer || true; crontab -l || true; } 2>/dev/null")
	if strings.Contains(left, "ulika") {
		a.Errorf("left behind:\n%s", left)
	}
}
