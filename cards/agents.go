package cards

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// An Agent is one session of an agent program.
type Agent struct {
	Key       string // tells it from the others
	Program   string
	Project   string
	Name      string // under which it takes tasks
	State     string // working, waiting, silent, idle, cut-off, halted or ended
	Since     time.Time
	WaitsFor  string // the permission
	Cause     string // of its being cut off: login, credit, disabled, limit or passing
	LastWords string
	Question  string         // on which those end
	Tasks     []*ledger.Item // in hand
	HalfWay   []*ledger.Item // those that it has left
	Worked    time.Time      // when its model last did
	Past      bool           // it is here only for what it has left
}

// NeedsOwner reports whether it cannot go on by itself.
func (a Agent) NeedsOwner() bool { return a.State == "waiting" || a.State == "cut-off" }

// ShortName returns what its name adds to its project's, if anything.
func (a Agent) ShortName() string {
	if a.Name == a.Project {
		return ""
	}
	return strings.TrimPrefix(a.Name, a.Project+"/")
}

// Doing says what it is doing, and since when.
func (a Agent) Doing(write templates.Writer) templates.Text {
	return wording.AgentState.Line(write, a.doing())
}

func (a Agent) doing() wording.Doing {
	return wording.Doing{
		Program: templates.Verbatim(a.Program), State: templates.Verbatim(a.State), Cause: templates.Verbatim(a.Cause),
		Since: a.Since, WaitsFor: a.WaitsFor,
	}
}

func (a Agent) data() wording.AgentData {
	data := wording.AgentData{Doing: a.doing(), Project: a.Project, Name: a.ShortName()}
	for _, task := range a.Tasks {
		data.Tasks = append(data.Tasks, wording.Of(task))
	}
	return data
}

// agents lists each agent.
func (b *builder) agents() {
	for _, agent := range b.Agents {
		e := entry{key: "agent:" + agent.Key, rank: rankNotice}
		if agent.NeedsOwner() {
			e.rank = rankRed
		}
		if !agent.Past {
			b.add(e, lineOf(wording.Agent, agent.data()))
		}
	}
}

// halfWay tells the tasks that agents have left, once for each time that they did.
func (b *builder) halfWay() {
	if !slices.ContainsFunc(b.Agents, func(a Agent) bool { return len(a.HalfWay) > 0 }) {
		return
	}
	told := b.State.Told()
	for _, agent := range b.Agents {
		for _, task := range agent.HalfWay {
			key := fmt.Sprint("left-", task.Key(), "-", task.Touched.Unix(), "-", agent.Worked.Unix())
			if told[key] {
				continue
			}
			if b.projects != nil {
				b.projects[key] = task.Project()
			}
			data := wording.HalfWayData{Item: b.item(task), Doing: agent.doing(), LastWords: agent.LastWords}
			e := entry{key: key, rank: rankWaiting, tells: []string{key}, buttons: b.wakeButton(task)}
			e.quotes = Question{task.Project(), agent.Question}
			b.add(e, lineOf(wording.HalfWay, data))
		}
	}
}

func (b *builder) auto() {
	if b.Auto != nil {
		data := *b.Auto
		data.Failed = b.RunsFailed
		b.add(entry{key: "auto", rank: rankNotice}, lineOf(wording.AutoState, data))
	}
}

// stopLine returns the line that every card has while the owner's stop is in force, or none.
func (b *builder) stopLine() []templates.Text {
	stops := b.State.Stops()
	if len(stops) == 0 {
		return nil
	}
	return []templates.Text{wording.StopInForce.Line(b.write, wording.Stopped(stops))}
}
