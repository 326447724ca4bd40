package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"ulika/internal/agent"
)

func (c *cli) openSession() *cobra.Command {
	var in agent.OpenInput
	command := c.verb("open", "Start a session: what is wrong, what is new, what is next", "ulika open", cobra.NoArgs,
		func(ctx context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Open(ctx, in) })
	command.Flags().BoolVar(&in.Short, "short", false, "one line a section, and run no proof")
	return command
}

func (c *cli) next() *cobra.Command {
	var in agent.ListInput
	command := c.verb("next", "Say what to do next, and why", "ulika next --n 3", cobra.NoArgs,
		func(_ context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Next(in) })
	command.Flags().IntVarP(&in.N, "n", "n", 1, "how many")
	return command
}

func (c *cli) list() *cobra.Command {
	var in agent.ListInput
	command := c.verb("list", "List what is open", "ulika list --all --n 20", cobra.NoArgs,
		func(_ context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.List(in) })
	command.Flags().BoolVar(&in.All, "all", false, "also what has ended, newest first")
	command.Flags().IntVarP(&in.N, "n", "n", 0, "how many (default: all)")
	return command
}

func (c *cli) show() *cobra.Command {
	command := c.verb("show ID", "Show an item's history and proof", "ulika show M-0142", cobra.ExactArgs(1),
		func(ctx context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			return a.Show(ctx, agent.ItemInput{ID: args[0]})
		})
	command.Aliases = []string{"report"}
	return c.completeIDs(command, "MPA")
}

func (c *cli) closeSession() *cobra.Command {
	return c.command("close-session", "End a session: rewrite the views and commit them (always exits 0)", "ulika close-session", cobra.NoArgs,
		func(ctx context.Context, _ []string) (result fmt.Stringer, _ error) {
			a, err := c.agent()
			if err == nil {
				result, err = a.CloseSession(ctx)
			}
			if err != nil {
				fmt.Fprintln(c.stderr, "ulika:", err)
			}
			return result, nil
		})
}

func (c *cli) regen() *cobra.Command {
	command := c.verb("regen", "Rewrite OPEN.md, the block in NOW.md and the other views", "ulika regen", cobra.NoArgs,
		func(_ context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Regen() })
	command.Aliases = []string{"nowblock"}
	return command
}

func (c *cli) sync() *cobra.Command {
	return c.verb("sync", "Commit, merge what origin has, and push", "ulika sync", cobra.NoArgs,
		func(ctx context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Sync(ctx) })
}

func (c *cli) stats() *cobra.Command {
	var weeks int
	command := c.verb("stats", "Count proofs, defaults, promises and messages by week", "ulika stats --weeks 8", cobra.NoArgs,
		func(_ context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Stats(weeks) })
	command.Flags().IntVar(&weeks, "weeks", 4, "how many weeks")
	return command
}
