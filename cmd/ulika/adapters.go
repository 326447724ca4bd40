package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"ulika/internal/agents"
	"ulika/internal/agents/hook"
	"ulika/internal/agents/program"
	"ulika/internal/agents/reader"
	"ulika/internal/config"
	"ulika/internal/mcp"
	"ulika/internal/sys/advice"
)

func (c *cli) hear() *cobra.Command {
	var stdin, follow bool
	command := c.command("hear", "Print the received messages that the agent has not had",
		"ulika hear --follow\nmy-receiver | ulika hear --stdin", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) {
			c.stdoutTaken = true
			c.longRunning = follow
			a, err := c.usable()
			if err != nil {
				return nil, err
			}
			listener := a.Listener(c.stdout, c.stderr, c.json)
			if stdin {
				err = listener.Feed(ctx, c.stdin)
			} else {
				err = listener.Print(ctx)
			}
			if err == nil && follow {
				err = listener.Follow(ctx)
			}
			return nil, err
		})
	command.Flags().BoolVar(&stdin, "stdin", false,
		"first take Bot API updates, or a Mila receiver's journal, one JSON object a line")
	command.Flags().BoolVar(&follow, "follow", false, "keep going")
	return command
}

func (c *cli) mcp() *cobra.Command {
	return c.command("mcp", "Serve the agent's verbs over MCP, on standard input and output",
		"claude mcp add ulika -- ulika mcp", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) {
			c.stdoutTaken = true
			return nil, mcp.Serve(ctx, c.usableByAgent, c.cwd, version(), c.stdin, c.stdout)
		})
}

func (c *cli) hook() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use: "hook", Short: "Answer an agent program's hook from standard input (always exits 0)",
		Example: `  echo '{"hook_event_name": "SessionStart"}' | ulika hook`,
		RunE: func(command *cobra.Command, _ []string) error {
			c.started = true
			c.stdoutTaken = true
			caller, err := agents.Parse(name)
			if err != nil || c.env(reader.Variable) != "" {
				return err
			}
			event, err := program.ReadEvent(c.stdin)
			if err != nil {
				return fmt.Errorf("the input is not a hook's JSON: %w", err)
			}
			event.Cwd = cmp.Or(event.Cwd, c.cwd)
			dir, err := config.FindForHook(c.dir, event.Cwd, c.cwd, c.env)
			c.dir = dir
			if err != nil {
				return nil // a folder with no workspace has no news
			}
			clock, err := c.clock()
			if err != nil {
				return err
			}
			h := hook.Hook{Program: caller, Style: advice.CommandLine{Program: c.self}, Dir: dir, Now: clock(), Open: c.openForAgent, Out: c.stdout}
			return h.Handle(command.Context(), event)
		},
	}
	command.Flags().StringVar(&name, "agent", agents.Default().Name(), "the `program` that calls: "+agents.Choices())
	return command
}
