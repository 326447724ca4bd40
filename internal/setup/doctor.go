package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ulika/cards"
	"ulika/internal/app"
	"ulika/internal/chat"
	"ulika/internal/chat/outbox"
	"ulika/internal/chat/telegram"
	"ulika/internal/config"
	"ulika/internal/opencode"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/tick"
	"ulika/internal/tick/jobs"
	"ulika/internal/work"
	"ulika/ledger"
	"ulika/throttle"
)

// The levels of a finding. Only red makes doctor fail.
const (
	fine    = "ok"
	warning = "warn"
	red     = "red"
)

// A Finding is the result of one check.
type Finding struct {
	Check string `json:"check"`
	Level string `json:"level"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitzero"`
}

// A Diagnosis is all that doctor found.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
}

func (d Diagnosis) String() string {
	var lines []string
	for _, f := range d.Findings {
		lines = append(lines, fmt.Sprintf("%-4s  %-9s  %s", strings.Replace(f.Level, red, "RED", 1), f.Check, f.Text))
		if f.Fix != "" {
			lines = append(lines, fmt.Sprintf("%17sfix: %s", "", f.Fix))
		}
	}
	return strings.Join(lines, "\n")
}

type doctor struct {
	app *app.App
	Diagnosis
	box   *outbox.Box
	timer Timer
	check string
}

// Doctor checks a workspace. Its error says that something is red.
func Doctor(ctx context.Context, a *app.App, timer Timer) (Diagnosis, error) {
	d := &doctor{app: a, timer: timer}
	a.CheckState()
	d.box = a.Outbox()
	type check struct {
		name string
		run  func(context.Context) (healthy string)
	}
	checks := []check{
		{"settings", d.settings}, {"templates", d.templates}, {"ledger", d.ledger},
		{"telegram", d.telegram}, {"timer", d.ticking},
		{"jobs", d.jobs}, {"alerts", d.alerts}, {"git", d.git}, {"disk", d.space}, {"agents", d.agents},
		{"sandbox", d.sandbox}, {"wake", d.waking}, {"reader", d.reader},
	}
	// A user who has not set these up is not told of them.
	if a.Feed || disk.Exists(a.Path(a.Hear.OurBots)) {
		checks = append(checks, check{"hearing", d.hearing})
	}
	if a.RunsServer != "" {
		checks = append(checks, check{"runs", d.runs})
	}
	for _, check := range checks {
		before := len(d.Findings)
		d.check = check.name
		if healthy := check.run(ctx); len(d.Findings) == before {
			d.found(fine, healthy, "")
		}
	}
	if slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Level == red }) {
		return d.Diagnosis, errors.New("something is red; its fix is beside it")
	}
	return d.Diagnosis, nil
}

func (d *doctor) found(level, what, fix string) {
	d.Findings = append(d.Findings, Finding{d.check, level, text.Short(what, 500), text.Short(fix, 500)})
}

// fault takes the fix from the end of an error, where ulika's errors have it.
func (d *doctor) fault(fault, fallback string) {
	what, fix, _ := strings.Cut(fault, "; ")
	d.found(red, what, cmp.Or(fix, fallback))
}

func (d *doctor) lost(losses tick.Losses) {
	for _, fault := range losses.Faults(d.app.Write()) {
		d.found(red, fault.What, fault.Fix)
	}
}

func (d *doctor) settings(context.Context) string {
	if d.app.Broken != nil {
		for line := range strings.Lines(d.app.Broken.Error()) {
			d.fault(line, "edit that line of ulika.toml")
		}
	}
	if _, err := d.app.EnvFile(config.ProofEnvFile); err != nil {
		d.found(red, err.Error(), "edit that line; it is left out meanwhile")
	}
	for _, kind := range cards.Daily() {
		if next := d.app.CardSlot(kind).Next(d.app.Now()); !next.IsZero() && d.app.Quiet.Holds(next) {
			d.found(warning, fmt.Sprintf("the %s card's slot is in quiet hours, so it comes late or never", kind),
				"move the slot, or change quiet")
		}
	}
	return fmt.Sprintf("%s, %s, %d watches", d.app.Zone, d.app.Language, len(d.app.Watches))
}

func (d *doctor) templates(ctx context.Context) string {
	if in, err := d.app.Cards().Gather(ctx); err == nil { // some faults show only when a template is used
		for _, kind := range append(cards.Daily(), cards.Status) {
			cards.Build(kind, in)
		}
	}
	outbox.Alert{What: "w", Risk: "r", Fix: "f", Detail: []string{"d"}}.Text(d.app.Write())
	for _, problem := range d.app.Words().Problems() {
		d.found(red, problem.Err.Error(),
			fmt.Sprintf("mend or delete templates/%s/%s; the built-in one is used meanwhile", d.app.Language, problem.File))
	}
	return "all can be used"
}

func (d *doctor) ledger(ctx context.Context) string {
	const most = 10
	state, err := d.app.Store.Read(ctx, ledger.Scope{})
	if err != nil {
		d.fault(err.Error(), "restore tasks/ledger.jsonl from git, or mend its permissions")
		return ""
	}
	problems, count := state.Problems()
	for _, problem := range problems[:min(len(problems), most)] {
		d.fault(fmt.Sprintf("line %d of tasks/ledger.jsonl: %s", problem.Line, problem.Reason), "mend or delete that line")
	}
	if count > most {
		d.found(red, fmt.Sprintf("%d more lines cannot be read", count-most), "mend those above, and run doctor again")
	}
	if orphans := state.Orphans(); len(orphans) > 0 {
		d.found(warning, "no line makes these, although they have events: "+strings.Join(orphans, ", "),
			"run `ulika sync`, or restore their first lines from git")
	}
	loss, err := d.app.Store.Witness.Find(ctx, state)
	d.lost(tick.Losses{Ledger: loss.AllOf})
	if err != nil && d.app.Git().Distrusted(ctx) {
		d.found(warning, "it cannot be compared with git's copy, since git refuses the repository", "see the finding about git")
	} else if err != nil {
		d.fault("it cannot be compared with git's copy: "+err.Error(), "run `git status` here, and mend what it says")
	} else if loss.Lines > 0 {
		d.found(red, fmt.Sprintf("%d lines that git has are gone", loss.Lines), work.MendLostLines)
	}
	if err := unix.Access(d.app.Path(config.LedgerPath), unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.found(red, "tasks/ledger.jsonl cannot be written: "+err.Error(), "mend its permissions")
	}
	return fmt.Sprintf("%d open", len(state.Agenda(d.app.Now())))
}

func (d *doctor) telegram(ctx context.Context) string {
	if d.app.Printing() {
		d.found(warning, "there is no token, so messages go to the terminal and no question's clock starts", "run `ulika pair`")
		return ""
	}
	if err := d.box.Unready; err != nil {
		d.fault(err.Error(), "run `ulika pair`")
	}
	client, ok := d.app.Sender.(*telegram.Client)
	if !ok {
		return "ready"
	}
	bot, err := client.Me(ctx)
	if err != nil {
		cause, fix := chat.Parts(err)
		if chat.ClassOf(err).Lasting() {
			d.found(red, "the token was not accepted: "+cause, fix)
		} else {
			d.found(red, "the bot cannot be reached: "+cause, "check this machine's network and proxy; the tick keeps trying")
		}
		return ""
	}
	if d.app.Owner == 0 && d.app.ChatID != 0 {
		d.found(red, "there is a chat but no owner, so no reply counts", "run `ulika pair`")
	}
	_ = d.box.Probe(ctx) // what it cannot record, the check of the disk explains
	if outage := d.box.Outage(); outage.Stands() {
		since := "no message has arrived since " + outage.Since.In(d.app.Zone).Format("Mon 02.01 15:04")
		d.found(red, since+": "+outage.Cause, outage.Fix)
	}
	if err := checkClaim(d.app); err != nil {
		d.fault(err.Error(), "")
	}
	if d.app.Group() && !bot.ReadsGroups {
		d.found(warning, "the bot is in privacy mode, so unless it is an admin of the group "+
			"it gets only commands and replies to its messages",
			"make it an admin, or turn /setprivacy off with @BotFather and add it to the group again")
	}
	hooked, _ := client.HasWebhook(ctx) // the tick reports a failed call
	if !d.app.Feed && (hooked || d.app.Env("TELEGRAM_BOT_TOKEN") == d.app.Token()) {
		d.found(red, "another program receives this bot's updates (a webhook, or the same token in TELEGRAM_BOT_TOKEN)",
			`give ulika a bot of its own, or set updates = "feed"`)
	}
	if skew := d.app.Now().Sub(bot.Clock).Abs(); !bot.Clock.IsZero() && skew > 5*time.Minute {
		d.found(warning, fmt.Sprintf("this machine's clock is %s from Telegram's", skew.Round(time.Minute)),
			"set the clock, as with `timedatectl set-ntp true`")
	}
	if info, err := os.Stat(d.app.Data("token")); err == nil && info.Mode().Perm()&0o077 != 0 {
		d.found(warning, "other users can read data/token", "chmod 600 data/token")
	}
	return fmt.Sprintf("@%s, paired with user %d", bot.Username, d.app.Owner)
}

func (d *doctor) jobs(context.Context) string {
	for _, fault := range d.app.Memory().Failures(d.app.Zone) {
		if strings.HasSuffix(fault, jobs.ErrMissed.Error()) {
			d.found(warning, fault, "keep the machine awake at that time, or move the slot")
		} else {
			d.fault(fault, "run `ulika tick` by hand; data/ulika.log has more")
		}
	}
	return "none has failed"
}

func (d *doctor) alerts(context.Context) string {
	if throttle.Read(d.app.Data(outbox.ThrottleFile)).Damaged() || disk.Exists(d.app.Data(outbox.ThrottleFile+".damaged")) {
		d.found(warning, "data/alert-state.json is or was not one JSON object, so alerts may repeat",
			"the next alert replaces it; take what you need from alert-state.json.damaged, and delete that")
	}
	d.lost(tick.Losses{Alerts: d.box.RecordsDamaged()})
	reported := map[string]bool{}
	for _, provider := range d.box.FailedLogins() {
		alert := outbox.LoginAlert(d.app.Write(), provider)
		reported[alert.Key] = true
		d.found(red, alert.What, alert.Fix)
	}
	for _, live := range d.box.Standing() {
		if !reported[live.Key] && !strings.HasPrefix(live.Key, outbox.OwnPrefix) { // those have checks of their own
			d.found(warning, live.Key+": "+live.What, live.Fix)
		}
	}
	return "none is live"
}

func (d *doctor) hearing(ctx context.Context) string {
	gate, err := d.app.Listener(nil, nil, false).Gate(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		d.found(warning, "no bot is heard, since there is no "+d.app.Hear.OurBots, "`ulika init --examples` writes one to edit")
	} else if err != nil {
		d.fault("no bot is heard: "+err.Error(), "mend "+d.app.Hear.OurBots)
	}
	return fmt.Sprintf("@%s hears people and %d listed bots", gate.Own, len(gate.Listed))
}

func (d *doctor) runs(ctx context.Context) string {
	if err := d.app.Agent().Registry.Server.Check(ctx); errors.Is(err, opencode.ErrPassword) {
		d.fault(err.Error(), "")
	} else if err != nil {
		d.found(warning, err.Error(), "start `opencode serve`, or mend [runs] server")
	}
	return "the OpenCode server answers"
}

func (d *doctor) space(context.Context) string {
	const least = 50 << 20
	if d.app.Unwritable != nil {
		d.found(red, "data/ cannot be written: "+d.app.Unwritable.Error(), "free some disk space, or mend its permissions")
	}
	var stat unix.Statfs_t
	if unix.Statfs(d.app.Dir, &stat) != nil {
		return "data/ can be written"
	}
	free := float64(stat.Bavail) * float64(stat.Bsize)
	if free < least {
		d.found(warning, fmt.Sprintf("only %.0f MiB are free", free/(1<<20)), "free some disk space")
	}
	return fmt.Sprintf("%.1f GiB free", free/(1<<30))
}
