package work

import (
	"context"
	"slices"

	"ulika/internal/sys/text"
	"ulika/internal/work/executor"
	"ulika/internal/work/projects"
	"ulika/internal/work/trust"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Grant returns what would trust a command, or url:ADDRESS, in the caller's project.
func (t Tasks) Grant(ctx context.Context, written string) (trust.Grant, error) {
	command := executor.HostGrant(written)
	if command == "" {
		p, err := proof.Parse(written)
		if err != nil {
			return trust.Grant{}, err
		}
		if p.Form != proof.Command {
			return trust.Grant{}, ledger.Refuse("only a command or url:ADDRESS needs trust")
		}
		command = p.Target
	}
	caller, err := t.Projects.Register(ctx, t.Caller)
	return t.Projects.Of(caller).Runner.Grant(command), err
}

// An Untrusted is a stored command that looks as if it needs trust.
type Untrusted struct{ Label, Command, Fix string }

// Untrusted returns those of the open items, and of the closures that are still re-verified.
func (t Tasks) Untrusted(ctx context.Context) (all []Untrusted, _ error) {
	state, err := t.Recent(ctx)
	if err != nil {
		return nil, err
	}
	add := func(it *ledger.Item, place projects.Place, command string) {
		fix := "cd " + text.Shell(place.Runner.Dir) + " && " + place.Runner.HowToTrust(command)
		listed := slices.ContainsFunc(all, func(u Untrusted) bool { return u.Fix == fix })
		if place.Missing == "" && !place.Runner.Trusts(command) && !listed {
			all = append(all, Untrusted{Label: it.Label, Command: text.Short(place.Runner.Grant(command).Command, 80), Fix: fix})
		}
	}
	for _, task := range append(state.Open(ledger.Task), proof.Pool(state, t.Now())...) {
		checked := task.Latest(ledger.EvChecked)
		refused := checked.WhyUnchecked() == ledger.NeedsTrust
		for _, p := range proof.Closing(task) {
			place := t.Projects.For(ctx, projects.Caller{}, task)
			switch {
			case p.Form == proof.URL && (refused || executor.NamesPrivateHost(p.Target)):
				add(task, place, executor.HostGrant("url:"+p.Target))
			case p.Form != proof.Command || task.Closed() && task.End.Sandboxed: // no command, or one that passed in the sandbox
			case refused || t.Trials.site(place.Runner, p).NeedsTrust():
				add(task, place, p.Target)
			}
		}
	}
	for _, ask := range state.All(ledger.Ask) {
		mayStillRun := ask.Open() || ask.Undoable() || ask.NextStep() != nil
		for _, command := range askCommands(ask.Origin()) {
			if mayStillRun && executor.NeedsTrust(command) {
				add(ask, t.Projects.AskedIn(ctx, ask), command)
			}
		}
	}
	return all, nil
}

func askCommands(ask *ledger.Event) []string {
	return slices.DeleteFunc([]string{ask.RunA, ask.RunB, ask.RunUndo, ask.CostCmd}, blank)
}

// sayRights tells the agent how the commands of a new ask will run, since it is not there when they do.
func (a Asks) sayRights(ctx context.Context, ask *ledger.Item, result *Result) {
	runner := a.Projects.AskedIn(ctx, ask).Runner
	commands := slices.DeleteFunc(askCommands(ask.Origin()), runner.Trusts)
	if len(commands) == 0 {
		return
	}
	if err := runner.Unavailable(ctx); err != nil {
		result.say("Its commands cannot run until they are trusted: %v.", err)
	} else {
		result.say("Its commands will run here, in ulika's sandbox: " +
			"no network, no logins, and no writing to .git or outside the checkout.")
	}
	result.say("A branch whose command fails becomes a task. If one needs more, the user can allow that now:")
	for _, command := range slices.Compact(commands) {
		result.say("  %s", runner.HowToTrust(command))
	}
}
