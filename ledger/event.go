// Package ledger is the append-only record of tasks, promises and asks: its
// events, the state that they fold into, and the rules for adding to it.
//
// Read gives a State. Update is the one write path: under the lock it hands the
// State to a function that returns events or a Refusal, and appends them.
package ledger

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"ulika/internal/sys/advice"
)

// An Event is one line of the ledger. docs/ledger.md says which fields each
// kind of event has.
type Event struct {
	TS time.Time `json:"ts"`
	Ev string    `json:"ev"`
	ID string    `json:"id,omitzero"`

	Title  string    `json:"title,omitzero"`
	Check  string    `json:"check,omitzero"`
	Src    string    `json:"src,omitzero"`
	Kind   string    `json:"kind,omitzero"`
	Verify string    `json:"verify,omitzero"`
	Expect string    `json:"expect,omitzero"`
	Who    string    `json:"who,omitzero"`
	ChatID string    `json:"chat_id,omitzero"`
	Anchor string    `json:"anchor,omitzero"`
	What   string    `json:"what,omitzero"` // its meaning depends on the kind, so read it through what.go
	Due    time.Time `json:"due,omitzero"`
	Bleed  string    `json:"bleed,omitzero"`
	Tags   []string  `json:"tags,omitzero"`

	Need     string    `json:"need,omitzero"`
	A        string    `json:"a,omitzero"`
	B        string    `json:"b,omitzero"`
	Default  string    `json:"default,omitzero"`
	Undo     string    `json:"undo,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
	Task     string    `json:"task,omitzero"`
	Cost     string    `json:"cost,omitzero"`
	CostCmd  string    `json:"cost_cmd,omitzero"`
	RunA     string    `json:"run_a,omitzero"`
	RunB     string    `json:"run_b,omitzero"`
	RunUndo  string    `json:"run_undo,omitzero"`
	Ask      string    `json:"ask,omitzero"`

	Choice      string    `json:"choice,omitzero"`
	By          string    `json:"by,omitzero"`
	Text        string    `json:"text,omitzero"`
	Why         string    `json:"why,omitzero"`
	Msg         string    `json:"msg,omitzero"`
	Date        time.Time `json:"date,omitzero"` // of Msg, by the chat service's clock
	Proof       string    `json:"proof,omitzero"`
	Proofs      []string  `json:"proofs,omitzero"` // those after the first
	ProofResult string    `json:"proof_result,omitzero"`
	ProofFile   string    `json:"proof_file,omitzero"`
	Result      string    `json:"result,omitzero"`
	Detail      string    `json:"detail,omitzero"`
	Card        string    `json:"card,omitzero"`
	Events      []string  `json:"events,omitzero"`
	Minutes     int       `json:"minutes,omitzero"`
	Tokens      int       `json:"tokens,omitzero"`
	Pool        int       `json:"pool,omitzero"`

	Paid         bool `json:"paid,omitzero"`
	Once         bool `json:"once,omitzero"`
	Auto         bool `json:"auto,omitzero"`
	Force        bool `json:"force,omitzero"`
	Irreversible bool `json:"irreversible,omitzero"`
	Now          bool `json:"now,omitzero"`
	Drops        bool `json:"drops,omitzero"`

	// Of is the Key of the event that this one follows from.
	Of string `json:"of,omitzero"`
	// Item is the Key of the event that created the item, which keeps two items
	// with one ID apart after a merge.
	Item string `json:"item,omitzero"`
	// Seq and After keep an item's events in order whatever the clock says.
	Seq   int       `json:"seq,omitzero"`
	After time.Time `json:"after,omitzero"`
	UID   string    `json:"uid,omitzero"`

	// The fields from here on are read only from ulika's own lines. Another
	// program's ledger may use their names for something else.
	Project string `json:"project,omitzero"`
	Folder  string `json:"folder,omitzero"` // where a task's proofs run: from the top of a checkout, or a whole path outside git
	Said    string `json:"said,omitzero"`   // what the owner typed to an agent
	Heard   bool   `json:"heard,omitzero"`  // a hook saw it typed
	Woken   bool   `json:"woken,omitzero"`  // an agent that ulika started wrote it
	Agent   string `json:"agent,omitzero"`
	Over    string `json:"over,omitzero"` // the agent that a task was taken from
	Branch  string `json:"branch,omitzero"`
	Commit  string `json:"commit,omitzero"`
	Dirty   bool   `json:"dirty,omitzero"` // the checkout had uncommitted changes

	Evidence string `json:"evidence,omitzero"` // what the runs of a closure's check showed; see package proof
	Suite    bool   `json:"suite,omitzero"`    // the check is a test runner
	Tests    int    `json:"tests,omitzero"`    // that it counted
	Seconds  int    `json:"seconds,omitzero"`  // that a task's proofs may take, or at done took
	Work     string `json:"work,omitzero"`     // a hash of what a closure rests on
	// Names are the tests that earned a closure its mark, or that cost it.
	Names    []string `json:"names,omitzero"`
	Added    int      `json:"added,omitzero"` // lines of a closure's work
	Removed  int      `json:"removed,omitzero"`
	Selected bool     `json:"selected,omitzero"` // its check picked tests out, and the others were not run
	Outside  bool     `json:"outside,omitzero"`  // its check is of the outside world, so no commit is its control
	Red      string   `json:"red,omitzero"`      // what a re-verification saw failing on the main line, for no fault of its task
	Stale    bool     `json:"stale,omitzero"`    // origin could not be reached, and Date is when it last was
	// Files are sent to the owner, Shows are a closure's file: proofs, and Patch is its diff. Each names a copy in package kept.
	Files        []string `json:"files,omitzero"`
	Shows        []string `json:"shows,omitzero"`
	Patch        string   `json:"patch,omitzero"`
	Changed      []string `json:"changed,omitzero"` // the first of the files that a closure's work changed
	ChangedCount int      `json:"changed_count,omitzero"`
	Link         string   `json:"link,omitzero"` // to a closure's pull request
	// Sandboxed says that the check ran in the sandbox. Runs with different rights are never compared.
	Sandboxed bool `json:"sandboxed,omitzero"`

	role   role
	ref    ref
	hash   uint64 // equal for two copies of one event
	offset int64
	line   string
}

// Type returns the kind of the event.
func (e *Event) Type() EventType { return EventType(e.Ev) }

// Is reports whether the event is of one of the kinds. A nil event is of none.
func (e *Event) Is(types ...EventType) bool { return e != nil && slices.Contains(types, e.Type()) }

// Own reports whether ulika wrote the event. Any other line is called foreign.
func (e *Event) Own() bool { return len(e.UID) == 16 && !strings.ContainsFunc(e.UID, notHex) }

// Key identifies the event in any clone: its uid, or the hash of a foreign line.
func (e *Event) Key() string {
	if e.Own() {
		return e.UID
	}
	return "h" + strconv.FormatUint(e.hash, 16)
}

// routine reports whether the event is an agent's everyday work or a receipt, and so is news to no agent.
func (e *Event) routine() bool {
	return e.Is(EvNew, EvNote, EvTried, EvRefused, EvLinked, EvReplied, EvSent, EvTold) ||
		e.Is(EvTake) && e.Over == "" || e.Is(EvDone) && !e.ClosedByOwner()
}

// ClosedByOwner reports whether the event is a done that the owner wrote.
func (e *Event) ClosedByOwner() bool { return e.Is(EvDone) && e.By == ByOwner && e.Msg != "" }

// order is the time by which the event is sorted in its item's history.
func (e *Event) order() time.Time { return later(e.TS, e.After) }

// refs returns the ids whose history the event belongs to; zero is no id.
func (e *Event) refs() []ref {
	refs := []ref{e.ref}
	for _, told := range e.Events {
		id, _, _ := strings.Cut(told, ":")
		if r := parseRef(id); r != 0 && e.Is(EvTold) {
			refs = append(refs, r)
		}
	}
	return refs
}

// A Refusal is a rule saying no. Its text ends with what to do instead.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refuse returns an error in which errors.As finds a Refusal.
func Refuse(format string, args ...any) error {
	message := advice.Say(format, args...)
	return &advice.Error{Text: message, Kind: Refusal(message.String())}
}
