package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ulika/internal/app"
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/internal/watch"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/throttle"
)

// A status is what became of a script's message.
type status struct {
	Key    string        `json:"key"`
	Status outbox.Status `json:"status"`
}

func (s status) String() string { return string(s.Status) }

// script makes a command that works whatever is broken in the workspace. Its first argument is a key.
func (c *cli) script(use, short, example string, args cobra.PositionalArgs,
	do func(context.Context, *app.App, []string) (outbox.Status, error)) *cobra.Command {
	run := func(ctx context.Context, a *app.App, args []string) (fmt.Stringer, error) {
		a.CheckState()
		c.warn(a)
		outcome, err := do(ctx, a, args)
		if outcome == "" && err != nil {
			return nil, err
		}
		if outcome == outbox.Sent {
			c.warnIfNotByTelegram(a)
		}
		return status{args[0], cmp.Or(outcome, "recorded")}, err
	}
	return c.inWorkspace(c.open, use, short, example, args, run)
}

func (c *cli) warnIfNotByTelegram(a *app.App) {
	switch {
	case a.Printing():
		fmt.Fprintln(c.stderr, "ulika: warning: there is no token, so it was only printed; `ulika pair` connects the owner")
	case a.Fallback != "" && (a.Sender == nil || a.Outbox().Outage().Stands()):
		fmt.Fprintln(c.stderr, "ulika: warning: it went by [fallback] cmd; `ulika doctor` says what is wrong with Telegram")
	}
}

func (c *cli) alert() *cobra.Command {
	var alert outbox.Alert
	var class string
	command := c.script("alert KEY --what TEXT --risk TEXT --fix TEXT",
		"Tell the owner of a problem; prints sent, throttled, held or queued",
		`ulika alert backup --what "The backup has not run" --risk "a disk failure loses two days" `+
			`--fix "systemctl --user start backup"`,
		cobra.ExactArgs(1), func(ctx context.Context, a *app.App, args []string) (_ outbox.Status, err error) {
			if alert.Class, err = throttle.ParseClass(class); err != nil {
				return "", ledger.Refuse("--class: %v", err)
			}
			alert.Key = args[0]
			return a.Outbox().Alert(ctx, alert)
		})
	f := command.Flags()
	f.StringVar(&alert.What, "what", "", "what broke")
	f.StringVar(&alert.Risk, "risk", "", "what is at risk")
	f.StringVar(&alert.Fix, "fix", "", "what to do")
	f.StringVar(&alert.Essence, "essence", "", "a changed one speaks at once (default: --what without its numbers)")
	f.StringVar(&class, "class", "", "how often it may repeat: weekly, daily or 10m (default: by the key)")
	f.StringArrayVar(&alert.Tags, "tag", nil, "a `tag`; one in red_tags passes quiet hours")
	return command
}

func (c *cli) resolve() *cobra.Command {
	return c.script("resolve KEY", "Say that an alert is over", "ulika resolve backup", cobra.ExactArgs(1),
		func(ctx context.Context, a *app.App, args []string) (outbox.Status, error) {
			return a.Outbox().Resolve(ctx, args[0])
		})
}

func (c *cli) fact() *cobra.Command {
	var told bool
	command := c.script("fact model-auth:PROVIDER fail|ok", "Record whether the agent can log in to its model",
		"ulika fact model-auth:anthropic fail", cobra.ExactArgs(2),
		func(ctx context.Context, a *app.App, args []string) (outbox.Status, error) {
			if args[1] != "fail" && args[1] != "ok" {
				return "", ledger.Refuse("a fact is fail or ok")
			}
			return a.Outbox().Fact(ctx, args[0], args[1] == "fail", told)
		})
	command.Flags().BoolVar(&told, "told", false, "the owner has had a personal reply about it, which counts as the alert")
	return command
}

func (c *cli) notice() *cobra.Command {
	return c.script("notice KEY TEXT", "Tell the owner something once for ever",
		`ulika notice moved "The cards come from a new server now"`, cobra.MinimumNArgs(2),
		func(ctx context.Context, a *app.App, args []string) (outbox.Status, error) {
			lines := text.Lines(a.Runner.Secrets.Blank(strings.Join(args[1:], " "))) // before a long line is shortened
			if len(lines) == 0 || text.OneLine(args[0]) == "" {
				return "", ledger.Refuse("a notice needs a key and a text")
			}
			return a.Outbox().Notice(ctx, args[0], wording.Notice.Block(a.Write(), wording.NoticeData{Lines: lines}))
		})
}

func (c *cli) beat() *cobra.Command {
	var start, fail bool
	command := c.script("beat NAME", "Say that a watched job has run",
		"backup.sh && ulika beat backup || ulika beat backup --fail", cobra.ExactArgs(1),
		func(_ context.Context, a *app.App, args []string) (outbox.Status, error) {
			err := a.Listens(args[0])
			switch {
			case err != nil:
				return "", err
			case start:
				return "", a.WatchFiles().Start(args[0], a.Now())
			case fail:
				return "", a.WatchFiles().Fail(args[0], a.Now(), 0, nil)
			}
			return "", a.WatchFiles().Pass(args[0], a.Now())
		})
	command.Flags().BoolVar(&start, "start", false, "it has begun")
	command.Flags().BoolVar(&fail, "fail", false, "it has failed")
	command.MarkFlagsMutuallyExclusive("start", "fail")
	return command
}

func (c *cli) wrap() *cobra.Command {
	command := &cobra.Command{
		Use: "wrap NAME -- CMD...", Short: "Run a watched job, with a beat before and after",
		Example: "  ulika wrap backup -- restic backup /srv", Args: cobra.MinimumNArgs(2),
		Run: func(_ *cobra.Command, args []string) { // the job runs whatever is wrong with ulika
			if args[1] == "--" && len(args) > 2 {
				args = slices.Delete(args, 1, 2)
			}
			warnUnrecorded := func(err error) {
				if err != nil {
					fmt.Fprintln(c.stderr, "ulika: warning: the job runs, but this is not recorded:", err)
				}
			}
			a, err := c.open()
			if err == nil {
				c.warn(a)
				err = a.Listens(args[0])
			}
			warnUnrecorded(err)
			if err != nil {
				c.code, _ = watch.Wrap(args[1:], c.stdin, c.stdout, c.stderr, secret.Set{})
				return
			}
			warnUnrecorded(a.WatchFiles().Start(args[0], a.Now()))
			var last []string
			c.code, last = watch.Wrap(args[1:], c.stdin, c.stdout, c.stderr, a.Runner.Secrets)
			if a.Watch(args[0]).Harmless(c.code) {
				warnUnrecorded(a.WatchFiles().Pass(args[0], a.Now()))
			} else {
				warnUnrecorded(a.WatchFiles().Fail(args[0], a.Now(), c.code, last))
			}
		},
	}
	command.Flags().SetInterspersed(false) // what follows the name is the job's
	return command
}
