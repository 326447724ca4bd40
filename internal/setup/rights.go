package setup

import (
	"fmt"
	"slices"
	"strings"

	"ulika/internal/disk"
	"ulika/internal/text"
)

// A right widens what an agent may do unasked, so it is given only with the user's consent.
type right struct {
	what    string // it follows "Let Codex" and "Codex may"
	changes []change
}

// Consent is how the user agrees to a right.
type Consent struct {
	Yes bool // to every right, given beforehand
	// Ask puts a question to a person. It is nil where there is nobody to ask.
	Ask func(question string) bool
}

const runsCommands = "ulika runs a task's verify command, so this allows any command"

// agentVerbs are the commands that an agent may be allowed in its shell. They are listed one by one, since
// a rule for all of ulika would cover go, setup and uninstall, and `ulika --json go` would pass a rule against those.
func agentVerbs() []string {
	return strings.Fields("open next list show inbox reply new take note done drop amend promise keep ask decide")
}

// shellNames are the ways in which an agent types ulika: as its messages do, and as the skill does.
func (s site) shellNames() []string { return slices.Compact([]string{"ulika", text.Shell(s.ulika)}) }

// shellCommands are the beginnings of the commands that may be allowed.
func (s site) shellCommands() (commands []string) {
	for _, name := range s.shellNames() {
		for _, verb := range agentVerbs() {
			commands = append(commands, name+" "+verb)
		}
	}
	return commands
}

func shellVerbsText() string { return "`ulika " + strings.Join(agentVerbs(), "|") + "`" }

// offerRights grants the rights that are missing and agreed to, and says each. It returns those that nobody was asked about.
func (s site) offerRights(files disk.Disk, consent Consent, log *Log) (unasked []string, err error) {
	for _, r := range s.agent().rights() {
		edits, err := plan(r.changes...)
		if err != nil {
			return unasked, err
		}
		offer := fmt.Sprintf("%s %s (in %s)", s.program.Title(), r.what, editedNames(edits))
		switch {
		case len(edits) == 0:
		case !consent.Yes && consent.Ask == nil:
			unasked = append(unasked, fmt.Sprintf("To let %s, run `%s` at a terminal, or with --yes.", offer, s.command()))
		case consent.Yes || consent.Ask("Let "+offer+"?"):
			if _, err := s.apply(files, r.changes); err != nil { // afresh, since the program may have written while the user thought
				return unasked, err
			}
			log.say("Granted: %s may %s (in %s).", s.program.Title(), r.what, editedNames(edits))
		default:
			log.say("Not granted: that %s may %s. `%s` asks again.", s.program.Title(), r.what, s.command())
		}
	}
	return unasked, nil
}
