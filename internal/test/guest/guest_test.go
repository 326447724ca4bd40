package guest

import (
	"os"
	"strings"
	"testing"

	"ulika/internal/sys/disk"
)

const setup = "ulika setup --lang en --timezone UTC"

// The guest's clock starts in a morning, so the first tick has a card to send.
func TestTimers(t *testing.T) {
	if kernel, _ := os.ReadFile("/proc/cmdline"); !strings.Contains(string(kernel), "ulika-test-guest") {
		t.Skip("this is not the guest that .ci/guest-test boots")
	}
	asRoot(t, "dpkg --install /mnt/ulika.deb")
	const sendmail = "#!/bin/sh\ncat >>/tmp/mail-$(id -un)\n"
	if err := os.WriteFile("/usr/sbin/sendmail", []byte(sendmail), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Run("installed", func(t *testing.T) {
		for name, play := range map[string]func(account){"ann": userUnits, "root": systemUnits, "bob": cron, "cat": packagedUnits} {
			t.Run(name, func(t *testing.T) {
				a := newAccount(t, name)
				t.Parallel()
				play(a)
			})
		}
	})
	t.Run("removed", removedPackage)
}

// prepare gives the user a home with no timer yet, a project, a stand-in for an agent, and a watch that needs their systemd.
// The owner's messages wait for the first tick.
func (a account) prepare() {
	a.run(setup + ` --no-timer
		cat >agent <<-'END'
			#!/bin/sh
			touch ~/started
			read -r word <~/tick-ended
			touch ~/outlived
			setsid sleep 9999 &
			wait
		END
		chmod +x agent
		mkfifo tick-ended
		sed -i 's|^\[agents\]|&\ncommand = ["~/agent"]|' .ulika/ulika.toml
		git init -q shop
		cd shop
		git -c user.name=Owner -c user.email=owner@example.com commit -q --allow-empty -m Start
		ulika new "Fix the pay button" --src owner --said "fix the pay button" --check pay=on`)
	a.writes("status")
	a.writes("wake shop")
}

// addWatch adds one that passes only if it reaches the user's systemd, as the manual recommends.
func (a account) addWatch() {
	a.run(`cat >>.ulika/ulika.toml <<-'END'
		[[watch]]
		name = "units"
		cmd = "systemctl --user is-active default.target && systemd-run --user --quiet --wait true && touch ~/watched"
		timeout = "50s"
		risk = "none"
		fix = "none"
	END`)
}

// seesFirstTick wants a card in the hour that setup named, a reply, and a woken agent that outlives the tick.
func (a account) seesFirstTick() {
	a.Helper()
	card := a.awaitMessage("Day sheet")
	greeting := a.awaitMessage("is set up")
	if !strings.Contains(greeting.Text, card.At.Format("at 15:")) && greeting.ID < card.ID { // an emulated tick can take minutes
		a.Errorf("the card came at %s, after: %s", card.At, greeting.Text)
	}
	a.awaitMessage("Status")
	a.await("the agent's start", func() bool { return a.has("started") })
	a.await("the end of the tick", func() bool { return len(a.processes(".ulika tick")) == 0 })
	// systemd kills what a service leaves, once it has seen it end. With the agent dead, nothing reads the pipe.
	a.run("sleep 2; timeout 60 sh -c 'echo yes >tick-ended'")
	a.await("the agent outliving the tick", func() bool { return a.has("outlived") })
}

func (a account) uninstalls() {
	a.Helper()
	a.wantIn(a.run("ulika uninstall"), "Ended the agent that ulika woke")
	if left := append(a.processes("sleep 9999"), a.processes("ulika supervise")...); len(left) > 0 {
		a.Errorf("still running: %q", left)
	}
	a.wantNoTimer()
}

func userUnits(a account) {
	a.logIn()
	a.prepare()
	a.addWatch()
	said := a.run(setup)
	a.wantIn(said, "Started ulika-", "Left to do", "sudo loginctl enable-linger ann") // the guest has no polkit to allow it
	asRoot(a.T, "loginctl enable-linger ann")
	a.doctorSays("ok timer")
	a.seesFirstTick()
	a.await("the watch", func() bool { return a.has("watched") })

	const unit = `unit=$(basename .config/systemd/user/ulika-*.timer .timer); `
	a.run(unit + `systemctl stop "$unit.timer"`)
	a.doctorSays("RED timer", "is stopped")
	a.offline.Store(true)
	a.run(unit + `systemctl start "$unit.service" || true; systemctl is-failed "$unit.service"; ls .local/share/systemd/timers/stamp-*`)
	a.uninstalls()
}

func systemUnits(a account) {
	a.prepare()
	a.wantIn(a.run(setup), "Started ulika-", "ulika is set up")
	a.seesFirstTick()
	a.doctorSays("ok timer the last tick")
	a.run(`unit=$(basename /etc/systemd/system/ulika-*.timer .timer); systemctl disable --now "$unit.timer"; rm /etc/systemd/system/ulika-*`)
	a.doctorSays("RED timer", "is gone")
	a.run("ulika install")
	a.uninstalls()
}

func cron(a account) {
	a.prepare()
	a.run(`echo '* * * * * echo mail works' | crontab -`)
	a.wantIn(a.run(setup), "Added a line to your crontab", "ulika is set up") // there is no session, so no systemd to ask
	if a.has(".config/systemd") {
		a.Error("setup left units that nothing runs")
	}
	a.seesFirstTick()

	a.offline.Store(true)
	asRoot(a.T, "loginctl enable-linger bob")
	a.logIn()
	a.addWatch()
	a.await("the watch", func() bool { return a.has("watched") })
	a.await("the end of a failing tick", func() bool {
		return len(a.processes(".ulika tick")) == 0 && a.succeeds("sleep 2; grep -q failed .ulika/data/ulika.log")
	})
	if mail, _ := disk.Text("/tmp/mail-bob"); !strings.Contains(string(mail), "mail works") || strings.Contains(string(mail), "ulika") {
		a.Errorf("cron mailed:\n%s", mail)
	}
	asRoot(a.T, "systemctl stop cron")
	a.await("the end of cron's last job", func() bool { return !a.succeeds("grep -qs cron /proc/[0-9]*/comm") })
	a.doctorSays("RED timer no cron daemon runs")
	a.uninstalls()
	a.wantIn(a.run("crontab -l"), "mail works")
}

const enablePackaged = `cd .ulika; systemctl enable --now "ulika@$(systemd-escape --path "$PWD").timer"`

func packagedUnits(a account) {
	asRoot(a.T, "loginctl enable-linger cat")
	a.logIn()
	a.run(setup + " --no-timer; " + enablePackaged)
	a.awaitMessage("Day sheet")
	a.doctorSays("ok timer")
	a.wantIn(a.run("ulika uninstall"), "Removed ulika@")
	a.wantNoTimer()

	// With no session, doctor names the cure, and uninstall does without systemd.
	asRoot(a.T, "loginctl disable-linger cat")
	a.logOut()
	a.logIn()
	a.wantIn(a.run("ulika install"), "Started ulika-")
	a.logOut()
	a.doctorSays("RED timer the timer stands still", "sudo loginctl enable-linger cat")
	a.wantIn(a.run("ulika uninstall"), "Removed ulika-")
	a.wantNoTimer()
}

// removedPackage wants no unit to fail once ulika is gone, be it the package's or one that install wrote.
func removedPackage(t *testing.T) {
	a := newAccount(t, "dan")
	asRoot(t, "loginctl enable-linger dan")
	a.logIn()
	a.run(setup + "; " + enablePackaged)
	a.wantIn(a.run("systemctl list-units --type=timer --state=active"), "ulika@", "ulika-")
	asRoot(t, "dpkg --remove ulika")
	a.run(`systemctl daemon-reload; systemctl start "$(basename .config/systemd/user/ulika-*.service)"`)
	if units := a.run("systemctl list-units --state=failed; systemctl list-units 'ulika@*'"); strings.Contains(units, "ulika") {
		t.Errorf("these are failed or left running:\n%s", units)
	}
}
