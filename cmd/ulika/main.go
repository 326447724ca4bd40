// Command ulika is a scheduled notifier and watchdog for a person who hands work
// to AI agents. This package is flags and wiring; the rules live elsewhere.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	_ "time/tzdata" // a container may have no zone files

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/secret"
	"ulika/internal/work"
	"ulika/ledger"
)

func main() {
	cobra.EnableCommandSorting = false // each group is listed in the order of use
	cwd, _ := os.Getwd()               // -C may do without it
	c := &cli{cwd: cwd, env: os.Getenv, environ: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(c.execute(context.Background(), os.Args[1:]))
}

// packaged is the version of a package. The linker sets it; see packaging/deb.
var packaged string

// version is the package's version, or else the tag or commit that Go recorded in the build.
func version() string {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(packaged, builtFrom(info), "(devel)")
}

func builtFrom(info *debug.BuildInfo) string {
	if info == nil {
		return ""
	}
	return cmp.Or(info.Main.Replace, &info.Main).Version // go install reaches a git URL through a replace
}

// root returns all the commands. Given a command line, it saves the time of making flags for the verbs that are not in it.
func (c *cli) root(args ...string) *cobra.Command {
	c.unflagged = map[*cobra.Command]func(){}
	root := &cobra.Command{
		Use: "ulika", Version: version(), SilenceErrors: true, SilenceUsage: true,
		Short: "Agents write their commitments to a ledger; a timer tells the owner what is true",
		Long: "Agents write their commitments to a ledger; a timer tells the owner what is true.\n" +
			"New here? Run `ulika demo`, then `ulika setup`. After that your agents run the daily commands, and you reply in Telegram.\n\n" +
			"Exit codes: 0 done, 1 tried and failed, 2 refused or bad usage, 3 could not check.",
	}
	root.PersistentFlags().StringVarP(&c.dir, "workspace", "C", "", "the workspace's `folder` (default: ULIKA_HOME, else the nearest one upward, else ~/.ulika)")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print the result as JSON")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Every day", c.dailyVerbs()},
		{"Getting started", []*cobra.Command{c.demo(), c.setup(), c.doctor()}},
		{"Looking", c.lookingVerbs()},
		{"More for the agent", c.otherVerbs()},
		{"For scripts", []*cobra.Command{c.alert(), c.resolve(), c.notice(), c.wrap(), c.beat(), c.fact()}},
		{"Upkeep", c.upkeepVerbs()},
		{"Run by the timer and by agent programs", []*cobra.Command{c.tick(), c.loop(), c.hook(), c.mcp(), c.hear()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	for command, addFlags := range c.unflagged {
		if len(args) == 0 || slices.Contains(args, command.Name()) || slices.ContainsFunc(args, command.HasAlias) {
			addFlags()
		}
	}
	if slices.Contains(args, cobra.ShellCompRequestCmd) || slices.Contains(args, cobra.ShellCompNoDescRequestCmd) {
		for _, command := range root.Commands() {
			completeFlags(command)
		}
	}
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName { // as the ledger spells them
		name = strings.ReplaceAll(name, "_", "-")
		return pflag.NormalizedName(cmp.Or(map[string]string{"chat-id": "chat", "language": "lang", "tz": "timezone"}[name], name))
	})
	return root
}

// execute runs one command line, and returns its exit code.
func (c *cli) execute(ctx context.Context, args []string) (code int) {
	root := c.root(args...)
	root.SetArgs(args)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	command, _, unknown := root.Find(args)
	if command.Name() == "hook" || (unknown != nil || command == root) && slices.Contains(args, "hook") {
		defer func() { // any other code could block the agent
			if fault := recover(); fault != nil {
				fmt.Fprintln(c.stderr, "ulika: a fault in the hook:", fault)
			}
			code = 0
		}()
	}
	err := root.ExecuteContext(ctx)
	if err == nil {
		return c.code
	}
	// The timer's standard error is a log too.
	said := secret.From(func() secret.Sources { return secret.Sources{Environ: c.environ} }).Blank(err.Error())
	if !c.started {
		fmt.Fprintf(c.stderr, "ulika: %s\nSee `%s --help`.\n", strings.TrimSpace(said), command.CommandPath())
		return 2
	}
	fmt.Fprintln(c.stderr, "ulika:", said)
	if folder := disk.Unwritable(err); folder != "" {
		fmt.Fprintf(c.stderr, "ulika: cannot write to the folder %s. In an agent's sandbox, use ulika's MCP tools instead: "+
			"`new`, `done`, `promise`, `ask` and the rest.\n", folder)
	}
	if command.Name() == "close-session" {
		return 0 // the end of a session is never blocked
	} else if unproved, ok := errors.AsType[*work.Unproved](err); ok && unproved.Unknown {
		return 3
	} else if errors.As(err, new(ledger.Refusal)) {
		return 2
	}
	return 1
}
