package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ulika/internal/app"
	"ulika/internal/sys/disk"
	"ulika/internal/work"
	"ulika/ledger"
)

func (c *cli) dailyVerbs() group {
	return group{title: "Every day", common: []*cobra.Command{
		verb(c, work.Agent.Open, "open", "Start a session: what is wrong, what is new, what is next", "ulika open"),
		verb(c, work.Agent.Next, "next", "Say what to do next, and why", "ulika next --n 3"),
		verb(c, work.Agent.New, "new TITLE --src S --check TEXT", "Record a task, and what done will mean",
			`ulika new "Fix the discount" --take --src self --check "the tests pass" --verify "go test ./..."`,
			`ulika new "Fix the pay button" --src owner --anchor msg:1001/7 `+
				`--check 'health gives pay=ok' --verify url:https://shop.example/health`),
		c.completeIDs("M", verb(c, work.Agent.Take, "take ID", "Claim a task, and start work on it", "ulika take M-0142")),
		c.completeIDs("M", verb(c, work.Agent.Done, "done ID --proof P", "Close a task with a proof that ulika runs",
			"ulika done M-0142 --proof verify",
			"ulika done M-0143 --proof git:4f2a9c1 --proof url:https://shop.example/health",
			"ulika done M-0144 --proof msg:555/19",
			"ulika done M-0145 --proof file:report.pdf")),
		verb(c, work.Agent.Ask, "ask TITLE --a TEXT --b TEXT --default a --undo TEXT --deadline 48h",
			"Ask the owner, with a default that can be undone",
			`ulika ask "Write to the warm leads?" --a "send the short text" --b "wait for prices" `+
				`--default a --undo "recall it" --deadline 48h`,
			`ulika ask "Pay for the year?" --a pay --b cancel --irreversible --cost "the price rises on Friday"`,
			`ulika ask "Card for the billing account" --need hands --cost-cmd ./lost-orders`),
		verb(c, work.Agent.Promise, "promise --to WHOM --what TEXT --due T", "Record a promise, before the message that makes it",
			`ulika promise --to 555 --who "the bakery" --what "price list" --due "tomorrow 9:00"`),
	}}
}

func (c *cli) otherVerbs() group {
	return group{
		title: "More for the agent",
		common: []*cobra.Command{
			c.completeIDs("MPA", verb(c, work.Agent.Note, "note ID TEXT", "Note progress, or a failed attempt with its evidence",
				`ulika note M-0142 "found the cause"`,
				`ulika note M-0144 "the API answers 403" --failed --proof 'curl -sS https://api.example/upload'`)),
			c.completeIDs("MP", verb(c, work.Agent.Amend, "amend ID --why TEXT", "Change a task's check, or move a due time",
				`ulika amend P-0007 --due "tomorrow 12:00" --why "the client agreed"`)),
			c.completeIDs("MA", verb(c, work.Agent.Drop, "drop ID --why TEXT", "Drop a task, or withdraw an ask",
				`ulika drop M-0147 --why "the logs rotate by themselves"`)),
			verb(c, work.Agent.Inbox, "inbox", "List what the owner wrote that no agent has dealt with", "ulika inbox"),
			verb(c, work.Agent.Reply, "reply CHAT/ID [TEXT]", "Answer a message of the owner's, or with no text mark it as seen",
				`ulika reply 1001/7 "Yes, since 09:40."`,
				"ulika reply 1001/8",
				`ulika reply msg:-100123/9 "A group's number needs msg: before its minus."`),
			c.completeIDs("P", verb(c, work.Agent.Keep, "keep ID --msg CHAT/ID",
				"End a promise with the message that delivered it",
				"ulika keep P-0007 --msg 555/19", `ulika keep P-0008 --why "sent by email"`)),
		},
		rare: []*cobra.Command{
			c.completeIDs("A", verb(c, work.Agent.Decide, "decide ID --choice a|b --text QUOTE",
				"Relay an answer that the owner gave in words",
				`ulika decide A-0009 --choice b --text "let's wait for the prices"`)),
			c.completeIDs("P", verb(c, work.Agent.BrokenPromises, "broken [ID --why TEXT]",
				"List broken promises, or own up to one",
				"ulika broken",
				`ulika broken P-0007 --why "the supplier has no prices"`)),
		},
	}
}

func (c *cli) lookingVerbs() group {
	return group{
		title: "Looking",
		common: []*cobra.Command{
			verb(c, work.Agent.List, "list", "List what is open", "ulika list --all --n 20"),
			c.completeIDs("MPA", verb(c, work.Agent.Show, "show ID", "Show an item's history and proof", "ulika show M-0142")),
			c.card(),
			c.serve(),
		},
		rare: []*cobra.Command{c.stats()},
	}
}

func (c *cli) upkeepVerbs() group {
	return group{title: "Upkeep", rare: []*cobra.Command{
		verb(c, work.Agent.Go, "go [PROJECT]", "Lift the owner's stop, so that agents and defaults go on",
			"ulika go", "ulika go shop"),
		c.trust(),
		c.init(),
		c.pair(),
		c.install(),
		c.uninstall(),
		verb(c, work.Agent.Sync, "sync", "Commit the workspace, merge its upstream, and push", "ulika sync"),
		verb(c, work.Agent.Regen, "regen", "Rewrite OPEN.md, the block in NOW.md and the other views", "ulika regen"),
		verb(c, work.Agent.CloseSession, "close-session", "End a session: rewrite the views and commit them (always exits 0)",
			"ulika close-session"),
	}}
}

// optionalVerbs serve features that most users never set up, so the first screen of help has none of them.
func (c *cli) optionalVerbs() group {
	return group{title: "For those who have set them up", rare: []*cobra.Command{
		c.runs(),
		c.hear(),
		c.voice(),
		verb(c, work.Agent.Pull, "pull", "Turn other agents' files in inbox-directors/ into asks", "ulika pull"),
		verb(c, work.Agent.ScanSent, "scan-sent [--mark CHAT/ID P-0007|no]", "Find sent messages that sound like a promise",
			"ulika scan-sent", "ulika scan-sent --mark 555/19 P-0007"),
		verb(c, work.Agent.Opinion, "opinion TEXT", "Add one line with no digits to the evening card",
			`ulika opinion "The bakery is going cold."`),
		c.notice(),
		c.fact(),
	}}
}

func (c *cli) runs() *cobra.Command {
	const resumeExample = `ulika runs resume M-0142 "Try the other endpoint."`
	runs := verb(c, work.Agent.ListRuns, "runs", "List the sub-agent runs of an OpenCode server, or resume one",
		"ulika runs --status error", resumeExample)
	runs.AddCommand(
		verb(c, work.Agent.Resume, "resume KEY [TEXT]", "Continue the sub-agent session behind a key", resumeExample),
		verb(c, work.Agent.Rescan, "rescan", "Read the OpenCode server again", "ulika runs rescan"))
	return runs
}

// voiceFlags is a voice note as flags give it: in lists that go together.
type voiceFlags struct {
	File     string   `arg:"first"`
	Anchor   string   `flag:"anchor" help:"the message of the note, as the inbox shows it: msg:<chat>/<id>"`
	Quotes   []string `flag:"item" help:"a point of the note, quoted word for word; may be repeated"`
	Checks   []string `flag:"check" help:"what done means for that item"`
	Verifies []string `flag:"verify" help:"a command or url: for that item"`
}

func (c *cli) voice() *cobra.Command {
	do := func(a work.Agent, ctx context.Context, flags voiceFlags) (work.Result, error) {
		in, err := flags.input(c.stdin)
		if err != nil {
			return work.Result{}, err
		}
		return a.Voice(ctx, in)
	}
	return verb(c, do, "voice FILE --item QUOTE --check TEXT ...",
		"Store a voice note's transcript, and make a task of each point",
		`ulika voice note.txt --item "send the price list" --check 'the bakery has "prices"' `+
			`--item "upload the video" --check 'it is online'`)
}

// input pairs up the lists, and reads the transcript.
func (f voiceFlags) input(stdin io.Reader) (work.VoiceInput, error) {
	if len(f.Checks) != len(f.Quotes) || len(f.Verifies) != 0 && len(f.Verifies) != len(f.Quotes) {
		return work.VoiceInput{}, ledger.Refuse("each --item needs a --check of its own, " +
			"and --verify goes with every item ('' for none) or with no item")
	}
	var transcript []byte
	var err error
	if f.File == "-" {
		transcript, err = disk.ReadText("the input", stdin)
	} else {
		transcript, err = disk.Text(f.File)
	}
	if errors.Is(err, disk.ErrTooBig) {
		return work.VoiceInput{}, ledger.Refusal(err.Error())
	}
	if err != nil {
		return work.VoiceInput{}, err
	}
	in := work.VoiceInput{Transcript: string(transcript), Anchor: f.Anchor}
	for i, quote := range f.Quotes {
		item := work.VoiceItem{Quote: quote, Check: f.Checks[i]}
		if len(f.Verifies) > 0 {
			item.Verify = f.Verifies[i]
		}
		in.Items = append(in.Items, item)
	}
	return in, nil
}

func (c *cli) stats() *cobra.Command {
	var weeks int
	command := c.inWorkspace(c.usable, "stats", "Count proofs, defaults, promises, messages and tokens by week",
		"ulika stats --weeks 8", cobra.NoArgs,
		func(ctx context.Context, a *app.App, _ []string) (fmt.Stringer, error) {
			return a.Stats().Weeks(ctx, weeks)
		})
	command.Flags().IntVar(&weeks, "weeks", 4, "how many weeks")
	return command
}
