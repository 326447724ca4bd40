package main

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ulika/internal/agents"
	"ulika/internal/app"
	"ulika/internal/sys/text"
	"ulika/internal/work"
)

// verb makes a command of one of the agent's verbs. The tags of its input say what it takes:
//
//	help     a flag, named as in JSON; {word} names its value
//	flag     another name for it, perhaps with ",x" for a short one
//	default  its default
//	arg      "first" takes the first argument, and "rest" adds the others as text
func verb[In any, Out fmt.Stringer](c *cli, do work.Verb[In, Out], use, short string, examples ...string) *cobra.Command {
	var in In
	var first, rest *string
	run := func(ctx context.Context, a *app.App, args []string) (fmt.Stringer, error) {
		if first != nil {
			*first = args[0]
			args = args[1:]
		}
		if rest != nil {
			*rest = strings.TrimSpace(*rest + " " + strings.Join(args, " "))
		}
		a.Progress = c.stderr
		a.Enter(ctx, c.cwd)
		return do(a.Agent(), ctx, in)
	}
	command := c.inWorkspace(c.usableByAgent, use, short, strings.Join(examples, "\n"), cobra.NoArgs, run)
	first, rest = addInput(command, &in)
	return command
}

// addInput gives a command the flags and arguments of a verb's input. It returns the fields that take the arguments.
func addInput(command *cobra.Command, in any) (first, rest *string) {
	for _, field := range reflect.VisibleFields(reflect.TypeOf(in).Elem()) {
		target := reflect.ValueOf(in).Elem().FieldByIndex(field.Index).Addr().Interface()
		if field.Tag.Get("help") != "" {
			addFlag(command.Flags(), field.Tag, target)
		}
		switch field.Tag.Get("arg") {
		case "first":
			first, _ = target.(*string)
		case "rest":
			rest, _ = target.(*string)
		}
	}
	switch {
	case first != nil && rest != nil:
		command.Args = cobra.MinimumNArgs(1)
	case first != nil:
		command.Args = cobra.ExactArgs(1)
	case rest != nil:
		command.Args = cobra.ArbitraryArgs
	}
	return first, rest
}

func addFlag(flags *pflag.FlagSet, tag reflect.StructTag, target any) {
	inJSON, _, _ := strings.Cut(tag.Get("json"), ",")
	name, short, _ := strings.Cut(cmp.Or(tag.Get("flag"), strings.ReplaceAll(inJSON, "_", "-")), ",")
	help := strings.ReplaceAll(strings.ReplaceAll(tag.Get("help"), "{", "`"), "}", "`")
	switch target := target.(type) {
	case *string:
		flags.StringVarP(target, name, short, tag.Get("default"), help)
	case *bool:
		flags.BoolVarP(target, name, short, false, help)
	case *int:
		usual, _ := strconv.Atoi(tag.Get("default")) // with none it is zero
		flags.IntVarP(target, name, short, usual, help)
	case *[]string:
		flags.StringArrayVarP(target, name, short, nil, help)
	}
}

// completeIDs offers the open items whose ids begin with one of some letters.
func (c *cli) completeIDs(letters string, command *cobra.Command) *cobra.Command {
	command.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		a, err := c.openForAgent()
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		listing, _ := a.Agent().List(command.Context(), work.ListInput{N: 200}) // an unreadable ledger offers nothing
		var ids []cobra.Completion
		for _, row := range listing.Items {
			if strings.Contains(letters, row.ID[:1]) {
				ids = append(ids, cobra.CompletionWithDesc(row.ID, text.Short(row.Title, 60)))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
	return command
}

// completeFlags offers the values of the flags that take one of a few.
func completeFlags(command *cobra.Command) {
	choices := map[string][]string{
		"src":     {"owner", "client", "director", "group", "self"},
		"kind":    {"move", "build"},
		"default": {"a", "b"},
		"choice":  {"a", "b"},
		"need":    {"decision", "access", "hands"},
		"class":   {"weekly", "daily", "10m"},
		"status":  {"running", "completed", "error", "aborted"},
		"lang":    {"en", "ru"},
		"agent":   agents.Names(),
	}
	for name, values := range choices {
		if command.Flags().Lookup(name) != nil {
			_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}
