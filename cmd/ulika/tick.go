package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ulika/cards"
	"ulika/internal/agents/wake"
	"ulika/internal/app"
	"ulika/internal/tick"
)

func (c *cli) tick() *cobra.Command {
	var dry bool
	command := c.command("tick", "Do whatever is due; the timer runs this every minute", "ulika tick --dry-run", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) {
			if dry {
				c.writeNothing()
			}
			a, err := c.open()
			if err != nil {
				return nil, err
			} else if dry {
				return a.Tick(ctx).Preview(ctx)
			}
			ctx, cancel := tick.Graceful(ctx)
			defer cancel()
			report, err := a.RunTick(ctx)
			if !c.json {
				return nil, err // a timer would log or mail any output
			}
			return report, err
		})
	command.Flags().BoolVar(&dry, "dry-run", false, "say what would be done and why, and change nothing")
	return command
}

func (c *cli) loop() *cobra.Command {
	return c.command("run", "Tick in the foreground, for a container; replies are answered within seconds",
		"ulika run", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) {
			c.longRunning = true
			open, err := c.opener()
			if err != nil {
				return nil, err
			}
			next := func() tick.Tick {
				a := open()
				a.CheckState()
				return a.Tick(ctx)
			}
			return nil, tick.Loop(ctx, next, func(err error) { fmt.Fprintln(c.stderr, "ulika:", err) })
		})
}

func (c *cli) supervise() *cobra.Command {
	return c.command("supervise", "Run an agent that the tick has woken, and end it in time", "ulika supervise", cobra.NoArgs,
		func(ctx context.Context, _ []string) (fmt.Stringer, error) { return nil, wake.Supervise(ctx, c.cwd) })
}

// A shownCard is a card as text.
type shownCard struct {
	Kind   cards.Kind `json:"card"`
	Lines  []string   `json:"lines"`
	Hidden int        `json:"hidden"`
}

func (s shownCard) String() string { return strings.Join(s.Lines, "\n") }

func (c *cli) card() *cobra.Command {
	command := c.inWorkspace(c.usable, "card morning|midday|evening", "Print a card as it stands; nothing is sent or recorded",
		"ulika card morning", cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		func(ctx context.Context, a *app.App, args []string) (fmt.Stringer, error) {
			card, err := a.Cards().Build(ctx, cards.Kind(args[0]))
			if err != nil {
				return nil, err
			}
			shown := shownCard{card.Kind, []string{}, card.Hidden}
			for _, line := range card.Lines {
				shown.Lines = append(shown.Lines, line.Plain())
			}
			if len(card.Lines) == 0 {
				fmt.Fprintln(c.stderr, "ulika: this card would be silent: "+
					"nothing was proved and nothing turned red since the last one")
			}
			for _, problem := range a.Words().Problems() {
				fmt.Fprintf(c.stderr, "ulika: warning: the built-in template stands in for %s: %v\n", problem.File, problem.Err)
			}
			return shown, nil
		})
	command.PreRun = func(*cobra.Command, []string) { c.writeNothing() }
	command.ValidArgs = []string{"morning", "midday", "evening", "status"}
	return command
}

func (c *cli) writeNothing() {
	c.disk.BeforeWrite = func(string) error { return errors.New("this command writes nothing") }
}
