package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"ulika/internal/config"
	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
)

// Asks has the verbs by which an agent turns to the owner.
type Asks struct {
	store.Store
	Here
	Workspace *config.Workspace           // for the times of the cards, and other agents' escalations
	Paired    bool                        // some machine can show a question
	Decisions func(context.Context) error // brings DECISIONS.md up to date
}

// AskInput is a question for the owner, or a need for the owner's access or hands.
type AskInput struct {
	Title        string   `json:"title" arg:"rest" help:"the question, if not given as an argument"`
	A            string   `json:"a,omitempty" help:"the first branch"`
	B            string   `json:"b,omitempty" help:"the second branch"`
	Default      string   `json:"default,omitempty" jsonschema:"a|b" help:"a or b: the cheapest branch that can be undone"`
	Undo         string   `json:"undo,omitempty" help:"how the default is undone"`
	Deadline     string   `json:"deadline,omitempty" help:"the {time} allowed, counted from delivery"`
	Need         string   `json:"need,omitempty" jsonschema:"access|hands" default:"decision" help:"decision, access or hands"`
	Irreversible bool     `json:"irreversible,omitempty" help:"money, publishing or legal: no default, and it waits"`
	Cost         string   `json:"cost,omitempty" help:"what waiting costs, by your estimate"`
	CostCmd      string   `json:"cost_cmd,omitempty" help:"a {command} whose first line says what waiting has cost"`
	RunA         string   `json:"run_a,omitempty" help:"a {command} that the tick runs for a (default: a task for you)"`
	RunB         string   `json:"run_b,omitempty" help:"likewise for b"`
	RunUndo      string   `json:"run_undo,omitempty" help:"likewise for an undo"`
	Task         string   `json:"task,omitempty" help:"the task that waits on the answer"`
	Now          bool     `json:"now,omitempty" help:"send it at the next tick outside quiet hours, not with a card"`
	Tags         []string `json:"tags,omitempty" flag:"tag" help:"a {tag}; may be repeated"`
}

const errCapped = ledger.Refusal("three questions are already open")

// Ask records an ask, and says when it should be shown and expire.
func (a Asks) Ask(ctx context.Context, in AskInput) (result Result, err error) {
	ask, err := a.question(in, false)
	if err != nil {
		return result, err
	}
	if why := a.Caller.Foreign(a.Projects.Of(a.Caller)); why != "" && len(askCommands(&ask)) > 0 {
		return result, ledger.Refuse("a command of this question cannot be taken: %s; ask from there, or leave the commands out", why)
	}
	ahead, back := 0, time.Time{}
	written, err := a.create(ctx, []ledger.Event{ask}, func(placed []ledger.Event) ([]ledger.Event, error) {
		return a.Update(ctx, ledger.Scope{IDs: []string{in.Task}}, func(state *ledger.State) ([]ledger.Event, error) {
			ahead = len(slices.DeleteFunc(state.Open(ledger.Ask), func(it *ledger.Item) bool { return !it.Decision() || it.Shown != nil }))
			_, back = state.Absence()
			return createAsk(state, placed[0])
		})
	})
	if err != nil {
		return result, err
	}
	ask = written[0]
	result = Result{ID: ask.ID, Shown: a.whenShown(ask, ahead)}
	if back.After(result.Shown) {
		result.Shown = a.Workspace.Quiet.Awake(back)
		result.say("%s", awayNote(back))
	}
	midday := a.Workspace.Midday.Next(a.Now())
	sooner := back.IsZero() && ask.Need == ledger.NeedDecision && !midday.IsZero() && midday.Before(result.Shown)
	result.say("%s should be shown %s%s.", ask.ID, clock(result.Shown),
		text.If(sooner, "; if a midday card goes out, it is shown and expires sooner"))
	if ask.Default == "" {
		result.say("It has no default, and waits for the owner.")
	} else if _, created, err := a.Find(ctx, ask.ID); err == nil { // it is on record either way
		result.Expires = created.DeadlineFrom(result.Shown, a.Workspace.Quiet)
		result.say("With no answer by %s it takes %s. Go on with other work; you will be told.", clock(result.Expires), ask.Default)
	}
	if _, created, err := a.Find(ctx, ask.ID); err == nil {
		a.sayRights(ctx, created, &result)
	}
	if !a.Paired {
		result.say("This workspace has no bot, so no clock starts until `ulika pair`.")
	}
	return result, nil
}

// whenShown estimates when an ask is shown: each card carries one new question.
func (a Asks) whenShown(ask ledger.Event, ahead int) time.Time {
	at := a.Now()
	switch {
	case ask.Now || len(a.Workspace.SureCards()) == 0:
	case !a.Workspace.Morning.Off() && ask.Need != ledger.NeedDecision:
		at = a.Workspace.Morning.Next(at)
	default:
		for range ahead + 1 {
			at = a.Workspace.NextCard(at)
		}
		if morning := a.Workspace.Morning.Next(a.Now()); ask.Irreversible && !morning.IsZero() && morning.Before(at) {
			at = morning
		}
	}
	return a.Workspace.Quiet.Awake(at)
}

// createAsk makes an ask, or over the cap records that it was turned away.
func createAsk(state *ledger.State, ask ledger.Event) ([]ledger.Event, error) {
	if ask.Task != "" {
		task, err := state.Find(ask.Task)
		if err == nil {
			err = mustBeOpen(task, ledger.Task)
		}
		if err != nil {
			return nil, fmt.Errorf("--task: %w", err)
		}
		ask.Task, ask.Of, ask.Project = task.ID, task.Key(), cmp.Or(task.Project(), ask.Project)
	}
	if open := state.Questions(); ask.Need == ledger.NeedDecision && len(open) >= ledger.MaxQuestions {
		return []ledger.Event{ledger.NewAskRefused(ask.Title, ask.Anchor)},
			fmt.Errorf("%w (%s, %s, %s), and the evening card will say so; decide this one yourself, or withdraw one with `ulika drop ID --why TEXT`",
				errCapped, open[0].Label, open[1].Label, open[2].Label)
	}
	return []ledger.Event{state.Create(ask)}, nil
}

func (a Asks) question(in AskInput, pulled bool) (e ledger.Event, err error) {
	e = ledger.NewAsk(strings.TrimSpace(in.Title), keyword(in.Need, ledger.NeedDecision))
	e.Task, e.Tags, e.Cost, e.CostCmd, e.Now = strings.TrimSpace(in.Task), text.Tags(in.Tags), in.Cost, in.CostCmd, in.Now
	costless := blank(in.Cost) && blank(in.CostCmd) && !pulled
	const needsCost = "add --cost-cmd CMD, which prints what waiting has cost so far, or --cost TEXT"
	switch {
	case blank(e.Title):
		return e, ledger.Refuse("an ask needs a title: the question itself")
	case !isNeed(e.Need):
		return e, ledger.Refuse("--need is decision, access or hands")
	case e.Need != ledger.NeedDecision && costless:
		return e, ledger.Refuse("the owner must see what waiting costs; " + needsCost)
	case e.Need != ledger.NeedDecision:
		return e, nil
	}
	e.A, e.B, e.RunA, e.RunB, e.Irreversible = in.A, in.B, in.RunA, in.RunB, in.Irreversible
	required := [][2]string{{"a", in.A}, {"b", in.B}, {"default", in.Default}, {"undo", in.Undo}, {"deadline", in.Deadline}}
	if in.Irreversible {
		required = required[:2]
	}
	var missing []string
	for _, flag := range required {
		if blank(flag[1]) {
			missing = append(missing, "--"+flag[0])
		}
	}
	switch {
	case len(missing) > 0:
		return e, ledger.Refuse("a question with no default is homework; add %s "+
			"(only money, publishing and legal matters may use --irreversible)", strings.Join(missing, ", "))
	case in.Irreversible && in.Default+in.Deadline+in.RunUndo != "":
		return e, ledger.Refuse("an irreversible question has no default and never expires; leave out --default, --deadline and --run-undo")
	case in.Irreversible && costless:
		return e, ledger.Refuse("an irreversible question waits, so the owner must see what that costs; " + needsCost)
	case in.Irreversible:
		return e, nil
	case ledger.Letter(in.Default) == "":
		return e, ledger.Refuse("--default is a or b: the cheapest branch that can be undone")
	}
	e.Default, e.Undo, e.RunUndo = ledger.Letter(in.Default), in.Undo, in.RunUndo
	if e.Deadline, err = parseTime("deadline", in.Deadline, a.Now()); err == nil && !e.Deadline.After(a.Now()) {
		err = ledger.Refuse("--deadline %s has passed; give a length of time, such as 48h", clock(e.Deadline))
	}
	return e, err
}

// DecideInput is an answer that the owner gave in a sentence or by voice.
type DecideInput struct {
	ID     string `json:"id" arg:"first"`
	Choice string `json:"choice" jsonschema:"a|b" help:"a or b"`
	Text   string `json:"text" jsonschema:"the owner's words" help:"the owner's own words"`
	By     string `json:"-" flag:"by" default:"relayed"` // task.py had this flag; any other value is refused with the reason
}

// Decide records a relayed answer. It is never the owner's own: the next tick
// echoes it, and the owner can undo it.
func (a Asks) Decide(ctx context.Context, in DecideInput) (Result, error) {
	choice := ledger.Letter(in.Choice)
	if cmp.Or(in.By, ledger.ByRelay) != ledger.ByRelay {
		return Result{}, ledger.Refuse("only the owner's own reply is by the owner, and only the tick takes a default; leave out --by")
	} else if choice == "" || blank(in.Text) {
		return Result{}, ledger.Refuse("give --choice a or b, and the owner's own words as --text QUOTE")
	}
	ask, written, err := a.Change(ctx, in.ID, func(state *ledger.State, ask *ledger.Item) ([]ledger.Event, error) {
		switch err := mustBeOpen(ask, ledger.Ask); {
		case ask.Undoable():
			return nil, ledger.Refuse(`%s stands decided (%s); only the owner can reverse it, by replying "undo %s"`,
				ask.Label, ask.End.Choice, ask.Label)
		case err != nil:
			return nil, err
		case !ask.Decision():
			return nil, ledger.Refuse(`%s needs the owner's hands, and ends when the owner replies "done %s"`, ask.Label, ask.Label)
		case ask.Origin().Irreversible:
			return nil, ledger.Refuse(`%s is irreversible, so nobody can relay its answer; ask the owner to reply "%s %s" to ulika`,
				ask.Label, choice, ask.Label)
		case ask.Chosen != nil:
			return nil, ledger.Refuse("%s already has an answer, %s, which holds once its undo has run; wait for the next tick",
				ask.Label, ask.Chosen.Choice)
		}
		return state.Decide(ask, ledger.NewDecide(choice, ledger.ByRelay, "", in.Text)), nil
	})
	if err != nil {
		return Result{}, err
	}
	result := resultFor(ask, "is relayed as %s: %s. The next tick echoes it to the owner, who can undo it.",
		choice, text.Short(ask.Branch(choice), 100))
	if last := written[len(written)-1]; last.Is(ledger.EvNew) {
		result.say("Carry it out as %s.", last.ID)
	} else if ask.Command(choice) != "" {
		result.say("The tick then runs its command; do not run it yourself.")
	}
	if err := a.Decisions(ctx); err != nil {
		result.say("DECISIONS.md is behind: %v", err)
	}
	return result, nil
}

// OpinionInput is the only free text on the evening card.
type OpinionInput struct {
	Text string `json:"text" arg:"rest"`
}

// Opinion adds a line to the evening card.
func (a Asks) Opinion(ctx context.Context, in OpinionInput) (Result, error) {
	const longest = 190
	switch opinion := text.OneLine(in.Text); {
	case opinion == "":
		return Result{}, ledger.Refuse(`say it in one sentence: ulika opinion "The bakery is going cold."`)
	case strings.ContainsFunc(opinion, unicode.IsNumber):
		return Result{}, ledger.Refuse("an opinion has no digits, since figures come from the ledger; say it in words")
	case text.Width(opinion) > longest:
		return Result{}, ledger.Refuse("an opinion is one line of a card; shorten it to %d characters", longest)
	default:
		if err := a.Append(ctx, ledger.NewOpinion(opinion)); err != nil {
			return Result{}, err
		}
		return Result{Text: "It goes into the evening card."}, nil
	}
}

func isNeed(need string) bool {
	return slices.Contains([]string{ledger.NeedDecision, ledger.NeedAccess, ledger.NeedHands}, need)
}
