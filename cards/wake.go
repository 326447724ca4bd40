package cards

import (
	"slices"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
)

// wakeButton returns the button for a task that waits only for an agent, or none. A task that is stuck has its own,
// and the others share their project's. It is there under auto too: what still waits for a card is held by something.
func (b *builder) wakeButton(task *ledger.Item) []string {
	status := b.State.Status(task, b.Now)
	stuck := b.left[task] || status == ledger.StatusStalled || task.Reopened.Is(ledger.EvChecked)
	switch {
	case !b.left[task] && status != ledger.StatusOpen && status != ledger.StatusStalled, !b.canWake(task.Project()):
		return nil
	case stuck || task.PlainFolder() != "":
		return b.buttons(task, "wake")
	}
	return b.wakeButtonIn(task.Project())
}

// wakeButtonIn returns the button for a project's waiting work, or none. With no project it is the bare word,
// and any agent that is at work would be handed that work.
func (b *builder) wakeButtonIn(project string) []string {
	if !b.canWake(project) || project == "" && slices.ContainsFunc(b.Agents, Agent.isAtWork) {
		return nil
	}
	return []string{wording.Say(b.write, "wake", project, text.If(b.Group, b.Bot))}
}

// canWake reports whether the owner's word would start an agent: no stop holds the project, and none is there.
func (b *builder) canWake(project string) bool {
	isThere := func(a Agent) bool { return a.Project == project && a.isAtWork() }
	return !b.State.Stopped(project) && !slices.ContainsFunc(b.Agents, isThere)
}

func (a Agent) isAtWork() bool { return a.State == "working" || a.State == "waiting" }
