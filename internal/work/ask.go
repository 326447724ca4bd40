package work

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ulika/internal/config"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
)

// Asks has the verbs by which an agent turns to the owner.
type Asks struct {
	store.Store
	Here
	Attacher  Attacher
	Workspace *config.Workspace           // for the times of the cards, and other agents' escalations
	Paired    bool                        // some machine can show a question
	Decisions func(context.Context) error // brings DECISIONS.md up to date
}

// AskInput is a question for the owner, or a need for the owner's access or hands.
type AskInput struct {
	Title        string   `json:"title" jsonschema:"the question" arg:"rest" help:"the question, if not given as an argument"`
	A            string   `json:"a,omitempty" jsonschema:"an option" help:"the first branch"`
	B            string   `json:"b,omitempty" jsonschema:"the other" help:"the second branch"`
	Default      string   `json:"default,omitempty" jsonschema:"a|b" help:"a or b: the cheapest branch that can be undone"`
	Undo         string   `json:"undo,omitempty" jsonschema:"how to undo it" help:"how the default is undone"`
	Deadline     string   `json:"deadline,omitempty" jsonschema:"48h" help:"the {time} allowed, counted from delivery"`
	Need         string   `json:"need,omitempty" jsonschema:"access|hands: no options" default:"decision" help:"decision, access or hands"`
	Irreversible bool     `json:"irreversible,omitempty" jsonschema:"money, publishing, legal" help:"money, publishing or legal: no default, and it waits"`
	Cost         string   `json:"cost,omitempty" jsonschema:"of waiting" help:"what waiting costs, by your estimate"`
	CostCmd      string   `json:"cost_cmd,omitempty" jsonschema:"prints the cost" help:"a {command} whose first line says what waiting has cost"`
	RunA         string   `json:"run_a,omitempty" jsonschema:"command for a" help:"a {command} that the tick runs for a (default: a task for you)"`
	RunB         string   `json:"run_b,omitempty" jsonschema:"for b" help:"likewise for b"`
	RunUndo      string   `json:"run_undo,omitempty" jsonschema:"for undo" help:"likewise for an undo"`
	Task         string   `json:"task,omitempty" jsonschema:"that waits" help:"the task that waits on the answer, so that it is sent at once"`
	File         []string `json:"file,omitempty" jsonschema:"paths to show" help:"a {path} in your checkout that goes with it, such as the draft; may be repeated"`
	Now          bool     `json:"now,omitempty" jsonschema:"skip the card" help:"send it at the next tick outside quiet hours, not with a card"`
	Tags         []string `json:"tags,omitempty" jsonschema:"labels" flag:"tag" help:"a {tag}; may be repeated"`
}

// tooManyQuestions is the refusal of a question beyond ledger.MaxQuestions.
type tooManyQuestions struct{ error }

func (t tooManyQuestions) Unwrap() error { return t.error }

func (t tooManyQuestions) Word(style advice.Style) string { return advice.Word(t.error, style) }

// Ask records an ask, and says when it should be shown and expire.
func (a Asks) Ask(ctx context.Context, in AskInput) (Result, error) {
	ask, err := newAsk(in, true, a.Now())
	if err != nil {
		return Result{}, err
	}
	if why := a.Caller.Foreign(a.Projects.Of(a.Caller)); why != "" && len(askCommands(&ask)) > 0 {
		return Result{}, ledger.Refuse("a command of this question cannot be taken: %s; ask from there, or leave the commands out", why)
	}
	files, err := a.Attacher.read(in.File)
	if err != nil {
		return Result{}, err
	}
	var ahead int
	var ownerBack time.Time
	var written []ledger.Event
	write := func(placed []ledger.Event) ([]ledger.Event, error) {
		return a.Update(ctx, ledger.Scope{IDs: []string{in.Task}}, func(state *ledger.State) ([]ledger.Event, error) {
			ahead = unshownQuestions(state)
			_, ownerBack = state.Absence()
			return createAsk(state, placed[0])
		})
	}
	err = a.Attacher.sendWith(files, func(refs []string) (err error) {
		ask.Files = refs
		written, err = a.create(ctx, []ledger.Event{ask}, write)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return a.describeAsk(ctx, written[0], ahead, ownerBack), nil
}

func unshownQuestions(state *ledger.State) int {
	count := 0
	for _, ask := range state.Open(ledger.Ask) {
		if ask.Decision() && ask.Shown == nil {
			count++
		}
	}
	return count
}

// describeAsk says what becomes of a new ask that has some questions ahead of it.
func (a Asks) describeAsk(ctx context.Context, ask ledger.Event, ahead int, ownerBack time.Time) Result {
	result := Result{ID: ask.ID, Shown: a.whenShown(ask, ahead)}
	if ownerBack.After(result.Shown) {
		result.Shown = a.Workspace.Quiet.Awake(ownerBack)
		result.say("%s", awayNote(ownerBack))
	}
	midday := a.Workspace.Midday.Next(a.Now())
	if ownerBack.IsZero() && ask.Need == ledger.NeedDecision && !midday.IsZero() && midday.Before(result.Shown) {
		result.say("%s should be shown %s; if a midday card goes out, it is shown and expires sooner.",
			ask.ID, clock(result.Shown))
	} else {
		result.say("%s should be shown %s.", ask.ID, clock(result.Shown))
	}
	if ask.Default == "" {
		result.say("It has no default, and waits for the owner.")
	}
	if _, created, err := a.Find(ctx, ask.ID); err == nil { // it is on record either way
		if ask.Default != "" {
			result.Expires = created.DeadlineFrom(result.Shown, a.Workspace.Quiet)
			result.say("With no answer by %s it takes %s. Go on with other work; you will be told.",
				clock(result.Expires), ask.Default)
		}
		a.sayRights(ctx, created, &result)
	}
	if !a.Paired {
		result.say("This workspace has no bot, so no clock starts until %s.", advice.Run("pair"))
	}
	return result
}

// whenShown estimates when an ask is shown: each card carries one new question.
func (a Asks) whenShown(ask ledger.Event, ahead int) time.Time {
	at := a.Now()
	switch {
	case ask.CannotWait() || len(a.Workspace.SureCards()) == 0: // it waits for no card
	case !a.Workspace.Morning.Off() && ask.Need != ledger.NeedDecision:
		at = a.Workspace.Morning.Next(at)
	default:
		for range ahead + 1 {
			at = a.Workspace.NextCard(at)
		}
		morning := a.Workspace.Morning.Next(a.Now())
		if ask.Irreversible && !morning.IsZero() && morning.Before(at) {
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
			return nil, ledger.Refuse("%s: %v", advice.Flag("task"), err)
		}
		ask.Task = task.ID
		ask.Of = task.Key()
		ask.Project = cmp.Or(task.Project(), ask.Project)
	}
	open := state.Questions()
	if ask.Need == ledger.NeedDecision && len(open) >= ledger.MaxQuestions {
		refusal := ledger.Refuse("three questions are already open (%s, %s, %s), and the evening card will say so; "+
			"decide this one yourself, or withdraw one with %s",
			open[0].Label, open[1].Label, open[2].Label, advice.Run("drop", advice.ID("ID"), whyFlag()))
		return []ledger.Event{ledger.NewAskRefused(ask.Title, ask.Anchor)}, tooManyQuestions{refusal}
	}
	return []ledger.Event{state.Create(ask)}, nil
}

// newAsk returns the event that makes an ask, or a refusal. With needsCost, one that never expires must say what waiting costs.
func newAsk(in AskInput, needsCost bool, now time.Time) (ledger.Event, error) {
	e := ledger.NewAsk(strings.TrimSpace(in.Title), keyword(in.Need, ledger.NeedDecision))
	e.Task = strings.TrimSpace(in.Task)
	e.Tags = text.Tags(in.Tags)
	e.Cost, e.CostCmd = in.Cost, in.CostCmd
	e.Now = in.Now
	if !isNeed(e.Need) {
		return e, ledger.Refuse("%s is decision, access or hands", advice.Flag("need"))
	}
	if err := checkAsk(in, e.Need == ledger.NeedDecision, needsCost); err != nil || e.Need != ledger.NeedDecision {
		return e, err
	}
	e.A, e.B = in.A, in.B
	e.RunA, e.RunB = in.RunA, in.RunB
	e.Irreversible = in.Irreversible
	if in.Irreversible {
		return e, nil
	}
	deadline, err := parseTime("deadline", in.Deadline, now)
	if err != nil {
		return e, err
	}
	if !deadline.After(now) {
		return e, ledger.Refuse("%s %s has passed; give a length of time, such as 48h", advice.Flag("deadline"), clock(deadline))
	}
	e.Default = ledger.Letter(in.Default)
	e.Undo, e.RunUndo = in.Undo, in.RunUndo
	e.Deadline = deadline
	return e, nil
}

// checkAsk refuses an ask that lacks something, and names all that it does.
func checkAsk(in AskInput, isQuestion, needsCost bool) error {
	expires := isQuestion && !in.Irreversible
	var lacks needs
	lacks.add(blank(in.Title), advice.Operand("title", "TITLE"), "the question itself")
	lacks.add(isQuestion && blank(in.A), advice.Flag("a", "TEXT"), "one option")
	lacks.add(isQuestion && blank(in.B), advice.Flag("b", "TEXT"), "the other")
	lacks.add(expires && ledger.Letter(in.Default) == "", advice.Flag("default", "a"), "a or b: the cheapest that can be undone")
	lacks.add(expires && blank(in.Undo), advice.Flag("undo", "TEXT"), "how")
	lacks.add(expires && blank(in.Deadline), advice.Flag("deadline", "48h"), "when the default is taken")
	lacks.add(!expires && needsCost && blank(in.Cost) && blank(in.CostCmd), advice.Flag("cost", "TEXT"), "what waiting costs")
	switch {
	case expires && blank(in.Default):
		return ledger.Refuse("%v. Only money, publishing and legal matters have no default: %s %s. What only the owner can do: %s",
			lacks.refuse("a question"), advice.Switch("irreversible"), advice.Flag("cost", "TEXT"), advice.Flag("need", "hands"))
	case len(lacks) > 0:
		return lacks.refuse("this ask")
	case isQuestion && in.Irreversible && (in.Default != "" || in.Deadline != "" || in.RunUndo != ""):
		return ledger.Refuse("an irreversible question has no default and never expires; leave out %s, %s and %s",
			advice.Flag("default"), advice.Flag("deadline"), advice.Flag("run_undo"))
	}
	return nil
}

func isNeed(need string) bool {
	return slices.Contains([]string{ledger.NeedDecision, ledger.NeedAccess, ledger.NeedHands}, need)
}
