package hook

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/agents/sessions"
)

// An adapter is all that differs from one agent program to the next.
type adapter struct {
	kinds map[string]sessions.Kind // by the name of the event
	// refine, if set, corrects a fact by the fields that only this program has.
	refine func(Event, *sessions.Fact)
	// typed returns the part of a prompt that a person wrote.
	typed    func(prompt string) string
	provider func(env func(string) string) string
	logins   []string // the variables that choose an account
	// halt returns the answer that does most to stop the program at an event, and whether it then stands still.
	halt func(event, reason string) (_ answer, halted bool)
	// plainBriefing says that plain output at the start reaches the model.
	plainBriefing bool
}

func adapterOf(program sessions.Program) adapter {
	switch program {
	case sessions.Codex:
		return codex()
	case sessions.Gemini:
		return gemini()
	default:
		return claude()
	}
}

// Events returns the names of the events at which a program must run the hook.
func Events(program sessions.Program) []string {
	kinds := adapterOf(program).kinds
	names := slices.Sorted(maps.Keys(kinds))
	slices.SortStableFunc(names, func(a, b string) int { return int(kinds[a] - kinds[b]) })
	return names
}

// fact turns an event into what it says.
func (a adapter) fact(e Event, now time.Time) sessions.Fact {
	fact := sessions.Fact{Kind: a.kinds[e.Name], At: now, SubAgent: e.SubAgent}
	switch fact.Kind {
	case sessions.Calling, sessions.Asked:
		fact.Text = e.action()
	case sessions.Called:
		fact.Text, fact.Took = e.action(), e.took()
	case sessions.Stopped:
		fact.Text = e.text("last_assistant_message", "prompt_response")
	default:
	}
	if a.refine != nil {
		a.refine(e, &fact)
	}
	return fact
}

// account is a short hash of the login, so that one bad key does not pass for mended when another works.
func (a adapter) account(env func(string) string) string {
	sum := xxhash.New()
	for _, name := range a.logins {
		_, _ = sum.WriteString(env(name) + "\n") // it cannot fail
	}
	return fmt.Sprintf("%04x", uint16(sum.Sum64()))
}

// An answer is what a hook prints. Codex ignores one that has a field too many.
type answer struct {
	Continue   *bool     `json:"continue,omitzero"`
	StopReason string    `json:"stopReason,omitzero"`
	Decision   string    `json:"decision,omitzero"`
	Reason     string    `json:"reason,omitzero"`
	Specific   *specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event      string `json:"hookEventName"`
	Context    string `json:"additionalContext,omitzero"`
	Permission string `json:"permissionDecision,omitzero"`
	Why        string `json:"permissionDecisionReason,omitzero"`
}

// tell puts a text before the model.
func tell(event, text string) answer { return answer{Specific: &specific{Event: event, Context: text}} }

// quit ends the agent's run.
func quit(reason string) answer { return answer{Continue: new(false), StopReason: reason} }

// denyTool keeps the tool that is about to run from running.
func denyTool(reason string) *specific {
	return &specific{Event: "PreToolUse", Permission: "deny", Why: reason}
}
