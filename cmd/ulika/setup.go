package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ulika/internal/agents"
	"ulika/internal/app"
	"ulika/internal/config"
	"ulika/internal/setup"
	"ulika/internal/sys/disk"
	"ulika/ledger"
)

const yesHelp = "let the agents use ulika unasked, and print each right; their commands still run in a sandbox"

func (c *cli) setup() *cobra.Command {
	var in setup.HomeInput
	command := c.command("setup", "Make ~/.ulika for all your repositories, plug in your agents, pair a bot and start the timer",
		"ulika setup\nulika setup --timezone Asia/Tashkent --lang en --no-timer", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) {
			clock, err := c.clock()
			if err != nil {
				return nil, err
			}
			if c.dir != "" {
				return nil, ledger.Refuse("the home is always ~/.ulika, so setup takes no -C; " +
					"`ulika init` makes a workspace elsewhere")
			}
			c.askOwner(config.HomeDir(c.env), &in.Zone, &in.Language)
			in.Program = setup.Program(c.env)
			if terminal(c.stdin) {
				in.AskToken = func() string { return c.askToken("keeps a stored one, or leaves this for later") }
				in.Consent.Ask = c.confirm
			}
			return setup.Home(ctx, c.env, func(dir string) *app.App { return app.New(c.load(dir), clock, c.stderr) }, in)
		})
	f := command.Flags()
	f.StringVar(&in.Zone, "timezone", "", "the owner's time `zone` (default: as it is set, else the machine's)")
	f.StringVar(&in.Language, "lang", "", "en or ru (default: as it is set, else the machine's)")
	f.BoolVar(&in.Consent.Yes, "yes", false, yesHelp)
	f.BoolVar(&in.NoTimer, "no-timer", false, "install no timer, as where ulika run does the ticking")
	return command
}

func (c *cli) demo() *cobra.Command {
	var language string
	command := c.command("demo", "Play a day with two agents, with the terminal as the phone; it needs no account",
		"ulika demo --lang ru", cobra.NoArgs,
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
	command := c.command("init", "Make this folder a workspace of its own, in place of ~/.ulika; it overwrites nothing",
		"ulika init --timezone Asia/Tashkent --lang en\nulika init --agent claude", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) {
			dir, err := filepath.Abs(cmp.Or(c.dir, c.env("ULIKA_HOME"), "."))
			if err != nil {
				return nil, err
			}
			c.askOwner(dir, &in.Zone, &in.Language)
			in.Program = setup.Program(c.env)
			if terminal(c.stdin) {
				in.Consent.Ask = c.confirm
			}
			return setup.Init(ctx, dir, c.env, in)
		})
	f := command.Flags()
	f.StringVar(&in.Zone, "timezone", "", "the owner's time `zone` (default: the machine's)")
	f.StringVar(&in.Language, "lang", "", "en or ru (default: the machine's)")
	f.StringVar(&in.Agent, "agent", "", agents.Choices()+": add the hooks, the MCP server and the skill for that `program`")
	f.BoolVar(&in.Consent.Yes, "yes", false, yesHelp)
	f.BoolVar(&in.Examples, "examples", false, "write examples of our-bots.json and TEAM-CONTACTS.md")
	return command
}

// askOwner asks at a terminal for what a new workspace must know.
func (c *cli) askOwner(dir string, zone, language *string) {
	if terminal(c.stdin) && !disk.Exists(filepath.Join(dir, config.FileName)) {
		*zone = c.prompt("The owner's time zone", *zone, setup.MachineZone(c.env))
		*language = c.prompt("The owner's language, en or ru", *language, setup.MachineLanguage(c.env))
	}
}

// prompt asks at a terminal, unless a flag has given the answer.
func (c *cli) prompt(question, given, usual string) string {
	if given != "" {
		return given
	}
	fmt.Fprintf(c.stderr, "%s [%s]: ", question, usual)
	return cmp.Or(c.readLine(), usual)
}

// confirm asks a question at a terminal. The end of the input is a no, whatever Enter means.
func (c *cli) confirm(question string, onEnter bool) bool {
	choices := "y/N"
	if onEnter {
		choices = "Y/n"
	}
	fmt.Fprintf(c.stderr, "%s [%s]: ", question, choices)
	answer, entered := c.readAnswer()
	if answer == "" {
		return entered && onEnter
	}
	return slices.Contains([]string{"y", "yes", "д", "да"}, strings.ToLower(answer))
}

// readAnswer reads a line, and reports whether Enter ended it.
func (c *cli) readAnswer() (answer string, entered bool) {
	line, err := bufio.NewReader(io.LimitReader(c.stdin, 4096)).ReadString('\n')
	return strings.Trim(line, " \t\r\n\ufeff"), err == nil
}

func (c *cli) readLine() string {
	line, _ := c.readAnswer()
	return line
}

// askToken reads a token at a terminal without showing it.
func (c *cli) askToken(onEnter string) string {
	fmt.Fprintf(c.stderr, "The token of a new bot from @BotFather (Enter %s): ", onEnter)
	typed, _ := term.ReadPassword(int(os.Stdin.Fd())) // no answer is Enter
	fmt.Fprintln(c.stderr)
	return string(typed)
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
				token = c.askToken("keeps a stored one")
			} else if token == "" {
				token = c.readLine()
			}
			ctx, cancel := context.WithTimeout(ctx, wait)
			defer cancel()
			return setup.Pair(ctx, a, token, a.Terminal)
		})
	command.Flags().DurationVar(&wait, "wait", setup.PairWait, "how long the link works")
	return command
}

func (c *cli) install() *cobra.Command {
	var cron, show bool
	command := c.inWorkspace(c.open, "install", "Start a systemd timer, a launchd agent or a crontab line that ticks every minute",
		"ulika install\nulika install --cron --print", cobra.NoArgs,
		func(ctx context.Context, a *app.App, _ []string) (fmt.Stringer, error) {
			timer := setup.NewTimer(a, setup.Program(c.env))
			if show {
				return timer.Plan(cron)
			}
			return setup.Install(ctx, a, timer, cron)
		})
	command.Flags().BoolVar(&cron, "cron", false, "use cron, as is done anyway where neither systemd nor launchd answers")
	command.Flags().BoolVar(&show, "print", false, "only show the files, or with --cron the line")
	return command
}

func (c *cli) uninstall() *cobra.Command {
	return c.inWorkspace(c.open, "uninstall", "Remove the timer, and take ulika out of the agent programs; no data goes",
		"ulika uninstall", cobra.NoArgs,
		func(ctx context.Context, a *app.App, _ []string) (fmt.Stringer, error) {
			return setup.Uninstall(ctx, a, setup.NewTimer(a, setup.Program(c.env)))
		})
}

func (c *cli) doctor() *cobra.Command {
	return c.inWorkspace(c.open, "doctor", "Check everything, with a fix for each finding", "ulika doctor", cobra.NoArgs,
		func(ctx context.Context, a *app.App, _ []string) (fmt.Stringer, error) {
			return setup.Doctor(ctx, a, setup.NewTimer(a, setup.Program(c.env)))
		})
}
