package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const (
	summary  = "Agents write their commitments to a ledger; a timer tells the owner what is true"
	greeting = summary + ".\n" +
		"New here? Run `ulika demo`, then `ulika setup`. " +
		"After that your agents run the daily commands, and you reply in Telegram."
	exitCodes = "Exit codes: 0 done, 1 tried and failed, 2 refused or bad usage, 3 could not check."
)

// A group is a heading in the help, with its commands in the order of use.
type group struct {
	title  string
	common []*cobra.Command // `ulika --help` lists these, and must fit a screen
	rare   []*cobra.Command // only `ulika help all` lists these
}

// addGroups gives the root its commands, and the two lengths of help that list them.
func addGroups(root *cobra.Command, groups []group) {
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range slices.Concat(group.common, group.rare) {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	fullHelp := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		if command == root {
			printFirstScreen(root.OutOrStdout(), groups)
		} else {
			fullHelp(command, args)
		}
	})
	root.SetHelpCommand(helpCommand(root, func() { fullHelp(root, nil) }))
}

func printFirstScreen(out io.Writer, groups []group) {
	fmt.Fprintf(out, "%s\n\nUsage: ulika [-C FOLDER] [--json] [command]\n", greeting)
	for _, group := range groups {
		if len(group.common) > 0 {
			fmt.Fprintf(out, "\n%s:\n", group.title)
		}
		for _, command := range group.common {
			fmt.Fprintf(out, "  %-8s %s\n", command.Name(), command.Short)
		}
	}
	fmt.Fprintln(out, "\n`ulika COMMAND --help` has a command's flags and an example. `ulika help all` lists every command.")
}

func helpCommand(root *cobra.Command, printAll func()) *cobra.Command {
	topics := []string{"all"}
	for _, command := range root.Commands() {
		topics = append(topics, command.Name())
	}
	return &cobra.Command{
		Use:       "help [COMMAND|all]",
		Short:     "Explain a command, or list them all",
		ValidArgs: topics,
		RunE: func(_ *cobra.Command, args []string) error {
			if slices.Equal(args, []string{"all"}) {
				printAll()
				return nil
			}
			command, _, err := root.Find(args)
			if err != nil {
				return fmt.Errorf("there is no command %q; `ulika help all` lists them", strings.Join(args, " "))
			}
			command.InitDefaultHelpFlag()
			return command.Help()
		},
	}
}
