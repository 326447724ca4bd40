package setup

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"ulika/internal/agents"
	"ulika/internal/agents/program"
	"ulika/internal/config"
)

// offerReader offers a second reader, once, to a person at the terminal. It spends tokens and sends diffs away, so --yes does not take it.
func (s *homeSetup) offerReader() error {
	installed := slices.DeleteFunc(agents.All(), func(p program.Program) bool { return s.app.Waker().Find(p.Name(), "") == "" })
	if s.app.Reader.IsSet() || len(installed) == 0 {
		return nil
	}
	chosen := installed[len(installed)-1] // with several, not the one that does the work by default
	question := "Have " + chosen.Title() + " read the diff of each ✅, to catch what no test can? " +
		"It spends your tokens, and its provider sees the diffs."
	if s.made && !s.Consent.Yes && s.Consent.Ask != nil && s.Consent.Ask(question, false) {
		s.say("%s is the second reader.", chosen.Title())
		return s.app.Set("reader", "program", strconv.Quote(chosen.Name()))
	}
	s.say("No second model reads the diffs. To have one, set [reader] program = %q in %s.", chosen.Name(), config.FileName)
	return nil
}

// reader says whether the timer could start the second reader.
func (d *doctor) reader(context.Context) string {
	settings := d.app.Reader
	if !settings.IsSet() {
		return "none is set"
	}
	name := cmp.Or(append([]string{settings.Program}, settings.Command...)...)
	if d.app.Waker().Find(name, d.app.Dir) == "" {
		d.found(red, "the timer cannot find the reader, "+name, "install it, and run `ulika install` from a shell that has it on PATH")
	}
	return name + " reads each ✅ that changed files"
}
