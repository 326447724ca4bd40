package setup

import (
	"errors"
	"fmt"
	"strings"

	"ulika/internal/agents/settings"
	"ulika/internal/sys/disk"
)

// Consent is how the user agrees to a right.
type Consent struct {
	Yes bool // to every right, given beforehand
	// Ask puts a question to a person, and says what Enter means. It is nil where there is nobody to ask.
	Ask func(question string, onEnter bool) bool
}

// rightsLimits says how far the rights go. It stands under every list of them.
func rightsLimits() string {
	return "The shell verbs are " + strings.Join(settings.AgentVerbs(), ", ") + ".\n" +
		"A command that an agent gives ulika runs in a sandbox, unless you allow it with `ulika trust`."
}

// An offer is a right that a program lacks.
type offer struct {
	site
	settings.Right
	files string // those that granting it changes
}

func (o offer) String() string {
	return fmt.Sprintf("%s may %s (in %s)", o.program.Title(), o.What, o.files)
}

// missingRights returns the rights that the program has not been granted.
func (s site) missingRights() (offers []offer, err error) {
	for _, r := range s.installer().Rights() {
		edits, err := settings.Plan(r.Changes...)
		if err != nil {
			return nil, err
		}
		if len(edits) > 0 {
			offers = append(offers, offer{s, r, edits.Paths()})
		}
	}
	return offers, nil
}

// offerRights asks one question about all the offers, and grants all or none.
// If there is nobody to ask, it returns what the user is left to do.
func offerRights(files disk.Disk, offers []offer, consent Consent, log *Log) (left []string, err error) {
	if len(offers) == 0 {
		return nil, nil
	}
	var list strings.Builder
	for _, o := range offers {
		fmt.Fprintf(&list, "\n  %s.", o)
	}
	command := offers[0].command()
	switch {
	case consent.Yes:
	case consent.Ask == nil:
		return []string{fmt.Sprintf("To grant these rights, run `%s` at a terminal, or with --yes:%s", command, &list)}, nil
	case !consent.Ask(fmt.Sprintf("Your agents need these rights:%s\n%s\nGrant them?", &list, rightsLimits()), true):
		log.say("No right was granted. `%s` asks again.", command)
		return nil, nil
	}
	for _, o := range offers {
		// The changes are worked out afresh, since the program may have written while the user thought.
		if _, failed := o.apply(files, o.Changes); failed != nil {
			err = errors.Join(err, failed)
		} else {
			log.say("Granted: %s.", o)
		}
	}
	if consent.Yes {
		log.say("%s", rightsLimits())
	}
	return nil, err
}
