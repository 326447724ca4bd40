package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"ulika/internal/agent"
	"ulika/ledger"
)

func (c *cli) promise() *cobra.Command {
	var in agent.PromiseInput
	command := c.verb("promise --to CHAT --what TEXT --due T", "Record a promise, before the message that makes it",
		`ulika promise --to 555 --who "the bakery" --what "price list" --due "tomorrow 9:00"`, cobra.NoArgs,
		func(_ context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Promise(in) })
	f := command.Flags()
	f.StringVar(&in.To, "to", "", "the `chat` where it is made")
	f.StringVar(&in.Who, "who", "", "who waits")
	f.StringVar(&in.What, "what", "", "what is promised")
	f.StringVar(&in.Due, "due", "", "a `time` (default for a client: in one hour)")
	f.StringVar(&in.Src, "src", "", "whose it is (default: client, unless the chat is the owner's)")
	f.StringArrayVar(&in.Tags, "tag", nil, "a `tag`; may be repeated")
	return command
}

func (c *cli) keep() *cobra.Command {
	var in agent.KeepInput
	command := c.verb("keep ID --msg CHAT/ID", "End a promise with the message that delivered it", "ulika keep P-0007 --msg 555/19", cobra.ExactArgs(1),
		func(ctx context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			in.ID = args[0]
			return a.Keep(ctx, in)
		})
	command.Flags().StringVar(&in.Msg, "msg", "", "the message, which must be on file as sent")
	command.Flags().BoolVar(&in.Force, "force", false, "keep it on word, which the evening card says")
	command.Flags().StringVar(&in.Why, "why", "", "why there is no message")
	return c.completeIDs(command, "P")
}

func (c *cli) broken() *cobra.Command {
	var why string
	command := c.verb("broken [ID --why TEXT]", "List broken promises, or own up to one", "ulika broken\nulika broken P-0007 --why \"the supplier has no prices\"",
		cobra.MaximumNArgs(1), func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			return a.BrokenPromises(agent.DropInput{ID: words("", args), Why: why})
		})
	command.Flags().StringVar(&why, "why", "", "why it will not be kept in time")
	return c.completeIDs(command, "P")
}

func (c *cli) scanSent() *cobra.Command {
	var mark string
	command := c.verb("scan-sent [--mark CHAT/ID P-0007|no]", "Find sent messages that sound like a promise", "ulika scan-sent\nulika scan-sent --mark 555/19 P-0007",
		cobra.MaximumNArgs(1), func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			if mark == "" && len(args) == 0 {
				return a.ScanSent()
			}
			return a.Mark(agent.MarkInput{Msg: mark, Promise: words("", args)})
		})
	command.Flags().StringVar(&mark, "mark", "", "the `message` to mark with its promise, or as no promise")
	return command
}

func (c *cli) ask() *cobra.Command {
	var in agent.AskInput
	command := c.verb("ask TITLE --a TEXT --b TEXT --default a --undo TEXT --deadline 48h", "Ask the owner, with a default that can be undone",
		`ulika ask "Write to the warm leads?" --a "send the short text" --b "wait for prices" --default a --undo "recall it" --deadline 48h`+"\n"+
			`ulika ask "Pay for the year?" --a pay --b cancel --irreversible --cost "the price rises on Friday"`+"\n"+
			`ulika ask "Card for the billing account" --need hands --cost-cmd ./lost-orders`,
		cobra.ArbitraryArgs, func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			in.Title = words(in.Title, args)
			return a.Ask(in)
		})
	f := command.Flags()
	f.StringVar(&in.Title, "title", "", "the question, if not given as an argument")
	f.StringVar(&in.A, "a", "", "the first branch")
	f.StringVar(&in.B, "b", "", "the second branch")
	f.StringVar(&in.Default, "default", "", "a or b: the cheapest branch that can be undone")
	f.StringVar(&in.Undo, "undo", "", "how the default is undone")
	f.StringVar(&in.Deadline, "deadline", "", "the `time` allowed, counted from delivery")
	f.StringVar(&in.RunA, "run-a", "", "a `command` that the tick runs for a (default: a task for you)")
	f.StringVar(&in.RunB, "run-b", "", "likewise for b")
	f.StringVar(&in.RunUndo, "run-undo", "", "likewise for an undo")
	f.BoolVar(&in.Irreversible, "irreversible", false, "money, publishing or legal: no default, and it waits")
	f.StringVar(&in.Need, "need", "decision", "decision, access or hands")
	f.StringVar(&in.Cost, "cost", "", "what waiting costs, by your estimate")
	f.StringVar(&in.CostCmd, "cost-cmd", "", "a `command` whose first line says what waiting has cost")
	f.StringVar(&in.Task, "task", "", "the task that waits on the answer")
	f.BoolVar(&in.Now, "now", false, "send it at the next tick outside quiet hours, not with a card")
	f.StringArrayVar(&in.Tags, "tag", nil, "a `tag`; may be repeated")
	choices(command, "default", "a", "b")
	choices(command, "need", "decision", "access", "hands")
	return command
}

func (c *cli) decide() *cobra.Command {
	var in agent.DecideInput
	var by string
	command := c.verb("decide ID --choice a|b --text QUOTE", "Relay an answer that the owner gave in words", `ulika decide A-0009 --choice b --text "let's wait for the prices"`,
		cobra.ExactArgs(1), func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			if in.ID = args[0]; by != ledger.ByRelay {
				return nil, ledger.Refuse("only the owner's own reply is by the owner, and only the tick takes a default; leave out --by")
			}
			return a.Decide(in)
		})
	command.Flags().StringVar(&in.Choice, "choice", "", "a or b")
	command.Flags().StringVar(&in.Text, "text", "", "the owner's own words")
	command.Flags().StringVar(&by, "by", ledger.ByRelay, "")
	command.Flags().Lookup("by").Hidden = true // it is there to tell a user of task.py why not
	choices(command, "choice", "a", "b")
	return c.completeIDs(command, "A")
}

func (c *cli) opinion() *cobra.Command {
	return c.verb("opinion TEXT", "Add one line with no digits to the evening card", `ulika opinion "The bakery is going cold."`, cobra.MinimumNArgs(1),
		func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			return a.Opinion(agent.OpinionInput{Text: words("", args)})
		})
}

func (c *cli) pull() *cobra.Command {
	return c.verb("pull", "Turn the files in inbox-directors/ into asks", "ulika pull", cobra.NoArgs,
		func(_ context.Context, a agent.Agent, _ []string) (fmt.Stringer, error) { return a.Pull() })
}
