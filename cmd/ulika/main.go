// Command ulika is a scheduled notifier and watchdog for a person who hands work
// to AI agents. This package is flags and wiring; the rules live elsewhere.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	_ "time/tzdata" // a container may have no zone files

	"github.com/spf13/cobra"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/secret"
	"ulika/internal/work"
	"ulika/ledger"
)

func main() {
	cobra.EnableCommandSorting = false // each group is listed in the order of use
	cwd, _ := os.Getwd()               // -C may do without it
	c := &cli{cwd: cwd, env: os.Getenv, environ: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	if filepath.IsAbs(os.Args[0]) {
		c.self = os.Args[0]
	}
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
	if info.Main.Replace != nil { // go install reaches a git URL through a replace
		return info.Main.Replace.Version
	}
	return info.Main.Version
}

// root returns all the commands.
func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "ulika",
		Short:         summary,
		Long:          greeting + "\n\n" + exitCodes,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVarP(&c.dir, "workspace", "C", "",
		"the workspace's `folder` (default: ULIKA_HOME, else the nearest one upward, else ~/.ulika)")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print the result as JSON")
	addGroups(root, []group{
		c.dailyVerbs(),
		{title: "Getting started", common: []*cobra.Command{c.demo(), c.setup(), c.doctor()}},
		c.lookingVerbs(),
		c.otherVerbs(),
		{
			title:  "For scripts",
			common: []*cobra.Command{c.alert(), c.resolve(), c.wrap()},
			rare:   []*cobra.Command{c.beat()},
		},
		c.upkeepVerbs(),
		{title: "Run by the timer and by agent programs", rare: []*cobra.Command{c.tick(), c.loop(), c.hook(), c.mcp(), c.supervise()}},
		c.optionalVerbs(),
	})
	return root
}

// execute runs one command line, and returns its exit code.
func (c *cli) execute(ctx context.Context, args []string) (code int) {
	root := c.root()
	root.SetArgs(args)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	// Cobra keeps each flag's completion in a global map, so they are added only when a shell asks.
	if slices.Contains(args, cobra.ShellCompRequestCmd) || slices.Contains(args, cobra.ShellCompNoDescRequestCmd) {
		for _, command := range root.Commands() {
			completeFlags(command)
		}
	}
	command, _, findErr := root.Find(args)
	found := findErr == nil && command != root
	if command.Name() == "hook" || !found && slices.Contains(args, "hook") {
		defer func() { // any exit code but 0 could block the agent, even for a mistyped flag
			if fault := recover(); fault != nil {
				fmt.Fprintln(c.stderr, "ulika: a fault in the hook:", fault)
			}
			code = 0
		}()
	}
	if err := root.ExecuteContext(ctx); err != nil {
		return c.fail(command, err)
	}
	return c.code
}

// fail prints a command's error, and returns its exit code.
func (c *cli) fail(command *cobra.Command, err error) int {
	// The timer's standard error is a log too.
	secrets := secret.From(func() secret.Sources { return secret.Sources{Environ: c.environ} })
	said := secrets.Blank(err.Error())
	if !c.started {
		fmt.Fprintf(c.stderr, "ulika: %s\nSee `%s --help`.\n", strings.TrimSpace(said), command.CommandPath())
		return 2
	}
	fmt.Fprintln(c.stderr, "ulika:", said)
	if folder := disk.Unwritable(err); folder != "" {
		fmt.Fprintf(c.stderr, "ulika: cannot write to the folder %s. In an agent's sandbox, use ulika's MCP tools instead: "+
			"`new`, `done`, `promise`, `ask` and the rest.\n", folder)
	}
	unproved, isUnproved := errors.AsType[*work.Unproved](err)
	switch {
	case command.Name() == "close-session":
		return 0 // the end of a session is never blocked
	case isUnproved && unproved.Unknown:
		return 3
	case errors.As(err, new(ledger.Refusal)):
		return 2
	default:
		return 1
	}
}
