package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"ulika/internal/text"
	"ulika/ledger"
)

// AskInput is a question for the owner, or a need for the owner's access or hands.
type AskInput struct {
	Title        string   `json:"title"`
	A            string   `json:"a,omitempty"`
	B            string   `json:"b,omitempty"`
	Default      string   `json:"default,omitempty" jsonschema:"a|b"`
	Undo         string   `json:"undo,omitempty"`
	Deadline     string   `json:"deadline,omitempty"`
	Need         string   `json:"need,omitempty" jsonschema:"access|hands"`
	Irreversible bool     `json:"irreversible,omitempty"`
	Cost         string   `json:"cost,omitempty"`
	CostCmd      string   `json:"cost_cmd,omitempty"`
	RunA         string   `json:"run_a,omitempty"`
	RunB         string   `json:"run_b,omitempty"`
	RunUndo      string   `json:"run_undo,omitempty"`
	Task         string   `json:"task,omitempty"`
	Now          bool     `json:"now,omitempty"`
	Tags         []string `json:"tags,omitempty"`
}

const errCapped = ledger.Refusal("three questions are already open")

// Ask records an ask, and says when it should be shown and expire.
func (a Agent) Ask(in AskInput) (result Result, err error) {
	ask, err := a.question(in, false)
	if err != nil {
		return result, err
	}
	ahead := 0
	written, err := a.Update(ledger.Scope{IDs: []string{in.Task}}, func(state *ledger.State) ([]ledger.Event, error) {
		ahead = len(slices.DeleteFunc(state.Open(ledger.Ask), func(it *ledger.Item) bool { return !it.Decision() || it.Shown != nil }))
		return put(state, ask)
	})
	if err != nil {
		return result, err
	}
	ask = written[0]
	result = Result{ID: ask.ID, Shown: a.showing(ask, ahead)}
	midday := a.Midday.Next(a.Now())
	sooner := ask.Need == "decision" && !midday.IsZero() && midday.Before(result.Shown)
	result.say("%s should be shown %s%s.", ask.ID, clock(result.Shown), map[bool]string{true: "; if a midday card goes out, it is shown and expires sooner"}[sooner])
	if ask.Default == "" {
		result.say("It has no default, and waits for the owner.")
	} else {
		result.Expires = (&ledger.Item{Made: &ask}).DeadlineFrom(result.Shown, a.Quiet)
		result.say("With no answer by %s it takes %s. Go on with other work; you will be told.", clock(result.Expires), ask.Default)
	}
	if a.Chat == nil && a.TickHost == "" {
		result.say("This workspace has no bot, so no clock starts until `ulika pair`.")
	}
	return result, nil
}

// showing estimates when an ask is shown: each card carries one new question.
func (a Agent) showing(ask ledger.Event, ahead int) time.Time {
	at := a.Now()
	switch {
	case ask.Now || len(a.SureCards()) == 0:
	case !a.Morning.Off() && ask.Need != "decision":
		at = a.Morning.Next(at)
	default:
		for range ahead + 1 {
			at = a.NextCard(at)
		}
		if morning := a.Morning.Next(a.Now()); ask.Irreversible && !morning.IsZero() && morning.Before(at) {
			at = morning
		}
	}
	return a.Quiet.Awake(at)
}

// put makes an ask, or over the cap records that it was turned away.
func put(state *ledger.State, ask ledger.Event) ([]ledger.Event, error) {
	if ask.Task != "" {
		task, err := state.Find(ask.Task)
		if err == nil {
			err = mustBeOpen(task, ledger.Task)
		}
		if err != nil {
			return nil, fmt.Errorf("--task: %w", err)
		}
		ask.Task, ask.Of = task.ID, task.Key()
	}
	if open := state.Questions(); ask.Need == "decision" && len(open) >= ledger.MaxQuestions {
		return []ledger.Event{{Ev: "ask-refused", Title: ask.Title, Anchor: ask.Anchor}},
			fmt.Errorf("%w (%s, %s, %s), and the evening card will say so; decide this one yourself, or withdraw one with `ulika drop ID --why TEXT`",
				errCapped, open[0].Label, open[1].Label, open[2].Label)
	}
	return []ledger.Event{state.Create(ask)}, nil
}

func (a Agent) question(in AskInput, pulled bool) (e ledger.Event, err error) {
	e = ledger.Event{
		Ev: "ask", Title: strings.TrimSpace(in.Title), Need: word(in.Need, "decision"), Task: strings.TrimSpace(in.Task), Tags: tags(in.Tags),
		Cost: in.Cost, CostCmd: in.CostCmd, Now: in.Now,
	}
	costless := blank(in.Cost) && blank(in.CostCmd) && !pulled
	const needsCost = "add --cost-cmd CMD, which prints what waiting has cost so far, or --cost TEXT"
	switch {
	case blank(e.Title):
		return e, ledger.Refuse("an ask needs a title: the question itself")
	case !slices.Contains([]string{"decision", "access", "hands"}, e.Need):
		return e, ledger.Refuse("--need is decision, access or hands")
	case e.Need != "decision" && costless:
		return e, ledger.Refuse("the owner must see what waiting costs; " + needsCost)
	case e.Need != "decision":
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
		return e, ledger.Refuse("a question with no default is homework; add %s (only money, publishing and legal matters may use --irreversible)", strings.Join(missing, ", "))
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
	if e.Deadline, err = a.when("deadline", in.Deadline); err == nil && !e.Deadline.After(a.Now()) {
		err = ledger.Refuse("--deadline %s has passed; give a length of time, such as 48h", clock(e.Deadline))
	}
	return e, err
}

// DecideInput is an answer that the owner gave in a sentence or by voice.
type DecideInput struct {
	ID     string `json:"id"`
	Choice string `json:"choice" jsonschema:"a|b"`
	Text   string `json:"text" jsonschema:"the owner's words"`
}

// Decide records a relayed answer. It is never the owner's own: the next tick
// echoes it, and the owner can undo it.
func (a Agent) Decide(in DecideInput) (Result, error) {
	choice := ledger.Letter(in.Choice)
	if choice == "" || blank(in.Text) {
		return Result{}, ledger.Refuse("give --choice a or b, and the owner's own words as --text QUOTE")
	}
	ask, written, err := a.change(in.ID, func(state *ledger.State, ask *ledger.Item) ([]ledger.Event, error) {
		switch err := mustBeOpen(ask, ledger.Ask); {
		case ask.Undoable():
			return nil, ledger.Refuse(`%s stands decided (%s); only the owner can reverse it, by replying "undo %s"`, ask.Label, ask.End.Choice, ask.Label)
		case err != nil:
			return nil, err
		case !ask.Decision():
			return nil, ledger.Refuse(`%s needs the owner's hands, and ends when the owner replies "done %s"`, ask.Label, ask.Label)
		case ask.Made.Irreversible:
			return nil, ledger.Refuse(`%s is irreversible, so nobody can relay its answer; ask the owner to reply "%s %s" to ulika`, ask.Label, choice, ask.Label)
		case ask.Chosen != nil:
			return nil, ledger.Refuse("%s already has an answer, %s, which holds once its undo has run; wait for the next tick", ask.Label, ask.Chosen.Choice)
		}
		return state.Decide(ask, ledger.Event{Choice: choice, By: ledger.ByRelay, Text: in.Text}), nil
	})
	if err != nil {
		return Result{}, err
	}
	result := said(ask, "is relayed as %s: %s. The next tick echoes it to the owner, who can undo it.", choice, text.Short(ask.Branch(choice), 100))
	if last := written[len(written)-1]; last.Ev == "new" {
		result.say("Carry it out as %s.", last.ID)
	} else if ask.Command(choice) != "" {
		result.say("The tick then runs its command; do not run it yourself.")
	}
	if err := a.RecordDecisions(); err != nil {
		result.say("DECISIONS.md is behind: %v", err)
	}
	return result, nil
}

// OpinionInput is the only free text on the evening card.
type OpinionInput struct {
	Text string `json:"text"`
}

// Opinion adds a line to the evening card.
func (a Agent) Opinion(in OpinionInput) (Result, error) {
	const longest = 190
	switch opinion := text.OneLine(in.Text); {
	case opinion == "":
		return Result{}, ledger.Refuse(`say it in one sentence: ulika opinion "The bakery is going cold."`)
	case strings.ContainsFunc(opinion, unicode.IsNumber):
		return Result{}, ledger.Refuse("an opinion has no digits, since figures come from the ledger; say it in words")
	case text.Width(opinion) > longest:
		return Result{}, ledger.Refuse("an opinion is one line of a card; shorten it to %d characters", longest)
	default:
		if err := a.Ledger.Append(a.Now(), ledger.Event{Ev: "opinion", Text: opinion}); err != nil {
			return Result{}, err
		}
		return Result{Text: "It goes into the evening card."}, nil
	}
}
