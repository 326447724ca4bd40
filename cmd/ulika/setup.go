package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ulika/internal/app"
	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/setup"
)

func (c *cli) demo() *cobra.Command {
	var language string
	command := c.command("demo", "Play two days in a temporary workspace, with the terminal as the chat", "ulika demo --lang ru", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) {
			if !c.json {
				return nil, setup.Demo(ctx, language, c.env("PATH"), c.stdout)
			}
			var played strings.Builder
			err := setup.Demo(ctx, language, c.env("PATH"), &played)
			return setup.Log{Lines: strings.Split(strings.TrimSpace(played.String()), "\n")}, err
		})
	command.Flags().StringVar(&language, "lang", "en", "en or ru")
	return command
}

func (c *cli) init() *cobra.Command {
	var in setup.InitInput
	command := c.command("init", "Make this folder a workspace; it overwrites nothing",
		"ulika init --timezone Asia/Tashkent --lang en\nulika init --agent claude", cobra.NoArgs,
		func(context.Context, []string) (fmt.Stringer, error) {
			dir, err := filepath.Abs(cmp.Or(c.dir, c.env("ULIKA_HOME"), "."))
			if err != nil {
				return nil, err
			}
			if terminal(c.stdin) && !disk.Exists(filepath.Join(dir, config.FileName)) {
				in.Zone = c.prompt("The owner's time zone", in.Zone, setup.MachineZone(c.env))
				in.Language = c.prompt("The owner's language, en or ru", in.Language, setup.MachineLanguage(c.env))
			}
			in.Program = "ulika"
			if _, err := exec.LookPath(in.Program); err != nil {
				in.Program = program()
			}
			return setup.Init(dir, c.env, in)
		})
	f := command.Flags()
	f.StringVar(&in.Zone, "timezone", "", "the owner's time `zone` (default: the machine's)")
	f.StringVar(&in.Language, "lang", "", "en or ru (default: the machine's)")
	f.StringVar(&in.Agent, "agent", "", "claude: add the hooks, the MCP entry and a skill for Claude Code")
	f.BoolVar(&in.Examples, "examples", false, "write examples of our-bots.json and TEAM-CONTACTS.md")
	return command
}

// prompt asks at a terminal, unless a flag has given the answer.
func (c *cli) prompt(question, given, usual string) string {
	if given != "" {
		return given
	}
	fmt.Fprintf(c.stderr, "%s [%s]: ", question, usual)
	return cmp.Or(c.readLine(), usual)
}

func (c *cli) readLine() string {
	line, _ := bufio.NewReader(io.LimitReader(c.stdin, 4096)).ReadString('\n') // no input is no answer
	return strings.Trim(line, " \t\r\n\ufeff")
}

// program returns the path by which a timer can start this program.
func program() string {
	path, _ := os.Executable() // it is known on Linux and macOS
	return path
}

func (c *cli) pair() *cobra.Command {
	var wait time.Duration
	command := c.inWorkspace(c.open, "pair", "Connect a Telegram bot, and make whoever opens its link the owner",
		"ulika pair\nulika pair < token.txt", cobra.NoArgs,
		func(ctx context.Context, a *app.App, _ []string) (fmt.Stringer, error) {
			if a.Broken != nil {
				return nil, a.Broken
			}
			token := c.env("ULIKA_TOKEN")
			if token == "" && terminal(c.stdin) {
				fmt.Fprint(c.stderr, "The token of a new bot from @BotFather (Enter keeps a stored one): ")
				typed, _ := term.ReadPassword(int(os.Stdin.Fd())) // no answer keeps the stored one
				token = string(typed)
				fmt.Fprintln(c.stderr)
			} else if token == "" {
				token = c.readLine()
			}
			ctx, cancel := context.WithTimeout(ctx, wait)
			defer cancel()
			return setup.Pair(ctx, a, token, a.Terminal)
		})
	command.Flags().DurationVar(&wait, "wait", 10*time.Minute, "how long the link works")
	return command
}

func (c *cli) install() *cobra.Command {
	var cron, show bool
	command := c.inWorkspace(c.open, "install", "Start a systemd timer, or a crontab line, that ticks every minute",
		"ulika install\nulika install --cron --print", cobra.NoArgs,
		func(ctx context.Context, a *app.App, _ []string) (fmt.Stringer, error) {
			timer := setup.NewTimer(a, program())
			if show {
				return timer.Plan(cron)
			}
			return setup.Install(ctx, a, timer, cron || !setup.HasSystemd())
		})
	command.Flags().BoolVar(&cron, "cron", false, "use cron, as is done anyway where systemd is not running")
	command.Flags().BoolVar(&show, "print", false, "only show the units, or with --cron the line")
	return command
}

func (c *cli) uninstall() *cobra.Command {
	return c.inWorkspace(c.open, "uninstall", "Remove the timer, and no data", "ulika uninstall", cobra.NoArgs,
		func(ctx context.Context, a *app.App, _ []string) (fmt.Stringer, error) {
			return setup.Uninstall(ctx, setup.NewTimer(a, program()))
		})
}

func (c *cli) doctor() *cobra.Command {
	return c.inWorkspace(c.open, "doctor", "Check everything, with a fix for each finding", "ulika doctor", cobra.NoArgs,
		func(ctx context.Context, a *app.App, _ []string) (fmt.Stringer, error) {
			return setup.Doctor(ctx, a, setup.NewTimer(a, program()))
		})
}
