package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ulika/internal/agent"
	"ulika/internal/disk"
	"ulika/ledger"
	"ulika/schedule"
)

func (c *cli) newTask() *cobra.Command {
	var in agent.NewInput
	command := c.verb("new TITLE --src S --check TEXT", "Record a task, and what done will mean",
		`ulika new "Fix the pay button" --src owner --anchor msg:1001/7 --check 'health gives pay=ok' --verify url:https://shop.example/health`,
		cobra.ArbitraryArgs, func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			in.Title = words(in.Title, args)
			return a.New(in)
		})
	f := command.Flags()
	f.StringVar(&in.Title, "title", "", "the title, if not given as an argument")
	f.StringVar(&in.Src, "src", "", "whose it is: owner, client, director, group or self")
	f.StringVar(&in.Check, "check", "", `what done means; its "quoted text" or name=value is what a proof must show`)
	f.StringVar(&in.Verify, "verify", "", "a command or url: that ulika runs at done, and again later")
	f.StringVar(&in.Expect, "expect", "", "what a proof must show, if not in the check; exit:0 for the exit code alone")
	f.StringVar(&in.Kind, "kind", "move", "move (up to two hours) or build (days)")
	f.StringVar(&in.Due, "due", "", "a `time`: 18:00, 03.08 18:00, tomorrow 9:00, fri, 2h")
	f.StringVar(&in.Anchor, "anchor", "", "the owner's own words: msg:<chat>/<id> or voice:<file>#<n>")
	f.StringVar(&in.Who, "who", "", "who waits for it")
	f.StringVar(&in.Chat, "chat", "", "the chat where it must be delivered")
	f.StringVar(&in.Bleed, "bleed", "", "a measured loss, such as 60/day")
	f.BoolVar(&in.Paid, "paid", false, "money was taken for it")
	f.BoolVar(&in.Once, "once", false, "its proof is true only at closing, so it is never re-verified")
	f.StringArrayVar(&in.Tags, "tag", nil, "a `tag`; may be repeated")
	choices(command, "src", "owner", "client", "director", "group", "self")
	choices(command, "kind", "move", "build")
	return command
}

func (c *cli) voice() *cobra.Command {
	var quotes, checks, verifies []string
	command := c.verb("voice FILE --item QUOTE --check TEXT ...", "Store a voice note's transcript, and make a task of each point",
		`ulika voice note.txt --item "send the price list" --check 'the bakery has "prices"' --item "upload the video" --check 'it is online'`,
		cobra.ExactArgs(1), func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			if len(checks) != len(quotes) || len(verifies) != 0 && len(verifies) != len(quotes) {
				return nil, ledger.Refuse("each --item needs a --check of its own, and --verify goes with every item ('' for none) or with no item")
			}
			transcript, err := c.readText(args[0])
			in := agent.VoiceInput{Transcript: string(transcript)}
			for i, verify := range append(verifies, make([]string, len(quotes)-len(verifies))...) {
				in.Items = append(in.Items, agent.VoiceItem{Quote: quotes[i], Check: checks[i], Verify: verify})
			}
			if err != nil {
				return nil, err
			}
			return a.Voice(in)
		})
	command.Flags().StringArrayVar(&quotes, "item", nil, "a point of the note, quoted word for word; may be repeated")
	command.Flags().StringArrayVar(&checks, "check", nil, "what done means for that item")
	command.Flags().StringArrayVar(&verifies, "verify", nil, "a command or url: for that item")
	return command
}

// readText reads a file, or with "-" standard input.
func (c *cli) readText(name string) (data []byte, err error) {
	if name == "-" {
		data, err = disk.ReadText("the input", c.stdin)
	} else {
		data, err = disk.Text(name)
	}
	if errors.Is(err, disk.ErrTooBig) {
		return nil, ledger.Refusal(err.Error())
	}
	return data, err
}

func (c *cli) take() *cobra.Command {
	return c.completeIDs(c.verb("take ID", "Start work on a task", "ulika take M-0142", cobra.ExactArgs(1),
		func(ctx context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			return a.Take(ctx, agent.ItemInput{ID: args[0]})
		}), "M")
}

func (c *cli) note() *cobra.Command {
	var in agent.NoteInput
	command := c.verb("note ID TEXT", "Note progress, or a failed attempt with its evidence",
		"ulika note M-0142 \"found the cause\"\nulika note M-0144 \"the API answers 403\" --failed --proof 'curl -sS https://api.example/upload'",
		cobra.MinimumNArgs(1), func(ctx context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			in.ID, in.Text = args[0], words(in.Text, args[1:])
			return a.Note(ctx, in)
		})
	command.Flags().StringVar(&in.Text, "text", "", "the note, if not given as an argument")
	command.Flags().BoolVar(&in.Failed, "failed", false, "the attempt failed; the evening card says so")
	command.Flags().StringVar(&in.Proof, "proof", "", "what shows the failure; ulika runs it and keeps the output")
	return c.completeIDs(command, "MPA")
}

func (c *cli) done() *cobra.Command {
	var in agent.DoneInput
	var timeout string
	command := c.verb("done ID --proof P", "Close a task with a proof that ulika runs",
		"ulika done M-0142 --proof verify\nulika done M-0143 --proof git:4f2a9c1 --proof url:https://shop.example/health\nulika done M-0144 --proof msg:555/19",
		cobra.ExactArgs(1), func(ctx context.Context, a agent.Agent, args []string) (_ fmt.Stringer, err error) {
			if in.ID = args[0]; strings.Trim(timeout, "0123456789") == "" && timeout != "" {
				timeout += "s"
			}
			if timeout != "" {
				if a.Runner.Timeout, err = schedule.ParsePeriod(timeout); err != nil {
					return nil, ledger.Refuse("--timeout: %v", err)
				}
			}
			return a.Done(ctx, in)
		})
	f := command.Flags()
	f.StringArrayVar(&in.Proof, "proof", nil, "verify, a command, url:ADDRESS, msg:<chat>/<id>, git:SHA or 'human:<chat>/<id> QUOTE'; may be repeated")
	f.BoolVar(&in.Force, "force", false, "close on word, which the record says for ever")
	f.StringVar(&in.Why, "why", "", "why there is no proof")
	f.IntVar(&in.Tokens, "tokens", 0, "tokens spent, for later estimates")
	f.IntVar(&in.Minutes, "minutes", 0, "minutes spent (default: since take)")
	f.StringVar(&timeout, "timeout", "", "how long each proof may take (default: [proof] timeout)")
	return c.completeIDs(command, "M")
}

func (c *cli) drop() *cobra.Command {
	var why string
	command := c.verb("drop ID --why TEXT", "Drop a task, or withdraw an ask", `ulika drop M-0147 --why "the logs rotate by themselves"`, cobra.ExactArgs(1),
		func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			return a.Drop(agent.DropInput{ID: args[0], Why: why})
		})
	command.Flags().StringVar(&why, "why", "", "the reason; for an owner's or a client's task, the owner is asked")
	return c.completeIDs(command, "MA")
}

func (c *cli) amend() *cobra.Command {
	var in agent.AmendInput
	command := c.verb("amend ID --why TEXT", "Change a task's check, or move a due", `ulika amend P-0007 --due "tomorrow 12:00" --why "the client agreed"`,
		cobra.ExactArgs(1), func(_ context.Context, a agent.Agent, args []string) (fmt.Stringer, error) {
			in.ID = args[0]
			return a.Amend(in)
		})
	f := command.Flags()
	f.StringVar(&in.Why, "why", "", "the reason")
	f.StringVar(&in.Check, "check", "", "the new check")
	f.StringVar(&in.Verify, "verify", "", "the new verify")
	f.StringVar(&in.Expect, "expect", "", "the new expect")
	f.StringVar(&in.Due, "due", "", "the new `time`")
	return c.completeIDs(command, "MP")
}
