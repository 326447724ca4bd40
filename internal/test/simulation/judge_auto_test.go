package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/wake"
	"ulika/ledger"
)

// The promises of auto.
const (
	twoRuns     = "two woken agents ran in one project"
	unasked     = "an agent was started without the owner's word"
	nightRun    = "an agent was started in quiet hours or on a day off"
	overBudget  = "an agent was started past the budget, or at a usage limit"
	choreRun    = "an agent was started with no work of the owner's"
	thirdTry    = "an agent was started a third time for work that nothing came of"
	overDraft   = "an agent was started on the owner's uncommitted changes"
	workIgnored = "the owner's work waited a day with neither a start nor a word"
)

// longestNight is more than any gap between the ticks of a machine that is awake.
const longestNight = 12 * time.Hour

// autoBooks are the judge's books of a life under auto.
type autoBooks struct {
	autoUntil  time.Time // by the machine's clock, as is limitUntil
	limitUntil time.Time
	stopped    bool
	ordered    int             // how many times the owner wrote "wake" with no start for it yet
	chores     map[string]bool // by name: the tasks that agents found for themselves
	hopeless   map[string]bool // by name: the requests that no agent deals with
	starts     map[string]int  // by the machine's date, as are tokens
	tokens     map[string]int
	toldSpent  map[string]bool   // a date can come twice, after the clock has jumped
	pieces     map[string]*piece // by the message, or the id of the task
	lastTick   time.Time
}

// A piece is work of the owner's or a client's that an agent could do.
type piece struct {
	name, project string
	began         time.Time
	since         time.Time // it has had no start and no word since then, and ulika could have given one
	told          bool      // the owner has read why it waits, and nothing has started there since
	givenUp       bool      // the owner has read that auto tries no more
	idleRuns      int       // in a row
}

func newAutoBooks() autoBooks {
	return autoBooks{
		chores: map[string]bool{}, hopeless: map[string]bool{}, starts: map[string]int{}, tokens: map[string]int{},
		pieces: map[string]*piece{}, toldSpent: map[string]bool{},
	}
}

func (w *world) today() string { return w.machine().Format(time.DateOnly) }

func (w *world) recentState() *ledger.State {
	state, err := w.inForce(0).Read(ledger.Recent(w.machine()))
	w.check("reading the ledger", err)
	return state
}

func (w *world) isChore(task *ledger.Item) bool { return w.chores[task.Title] }

// bookOrder notes the owner's words that ulika has recorded.
func (w *world) bookOrder(e event) {
	switch e.Ev {
	case "auto":
		w.autoUntil = e.Due
	case "stop", "go":
		w.stopped = e.Ev == "stop"
	}
}

// bookPieces finds out what waits. Work that comes back, as after a rejection, is a new piece.
func (w *world) bookPieces() {
	state, before := w.recentState(), w.pieces
	w.pieces = map[string]*piece{}
	add := func(key, title, project string) {
		w.pieces[key] = before[key]
		if before[key] == nil {
			w.pieces[key] = &piece{name: nameIn(title), project: project, began: w.now, since: w.now}
		}
	}
	for _, request := range state.Inbox() {
		add(request.Msg, request.Said.Text, request.Said.Project)
	}
	for _, task := range state.Open(ledger.Task) {
		if !w.isChore(task) && state.Status(task, w.machine()).Queued() {
			add(task.Label+resumption(task), task.Title, task.Project())
		}
	}
}

// resumption tells apart the times that a task was free again, since it can be held up and freed within one tick.
func resumption(task *ledger.Item) string {
	if resumed := task.Latest(ledger.EvResumed); resumed != nil {
		return resumed.Key()
	}
	return ""
}

func (w *world) piecesIn(project string) []*piece {
	return slices.DeleteFunc(slices.Collect(maps.Values(w.pieces)), func(p *piece) bool { return p.project != project })
}

// underAuto plays the woken agents up to a tick, and judges what that tick starts and says.
func (w *world) underAuto(tick func()) {
	w.runsGoOn()
	w.bookPieces()
	read := len(w.phone)
	tick()
	w.bookPieces()
	for _, r := range w.launched {
		w.judgeStart(r)
		w.runs = append(w.runs, r)
	}
	w.launched = nil
	for _, m := range w.phone[read:] {
		w.bookWord(m)
	}
	w.judgeWaiting()
}

func (w *world) judgeStart(r *run) {
	r.pieces = w.piecesIn(r.Project)
	switch {
	case w.runIn(r.Project) != nil:
		w.fail(twoRuns, "%+v beside %+v", r.Run, w.runIn(r.Project).Run)
	case w.stopped:
		w.fail(unasked, "under the stop: %+v", r.Run)
	case r.ByOwner():
		w.WokenByWord++
		if w.ordered--; w.ordered < 0 {
			w.fail(unasked, "%+v", r.Run)
		}
	default:
		w.judgeAutoStart(r)
	}
	w.starts[w.today()]++
	if r.Resumes != "" {
		w.Resumed++
	}
	if w.starts[w.today()] == startsPerDay {
		w.FullDays++
	}
	for _, p := range r.pieces {
		p.told = false
	}
	// Work that came in this very tick may have come after the start, as by a default.
	r.pieces = slices.DeleteFunc(r.pieces, func(p *piece) bool { return p.began.Equal(w.now) })
}

func (w *world) judgeAutoStart(r *run) {
	now := w.machine()
	switch {
	case !now.Before(w.autoUntil):
		w.fail(unasked, "auto ended at %s: %+v", w.autoUntil, r.Run)
	case now.Hour() >= 22 || now.Hour() < 8 || now.Weekday() == dayOff:
		w.fail(nightRun, "%+v", r.Run)
	case w.starts[w.today()] >= startsPerDay || w.tokens[w.today()] >= dailyTokens:
		w.fail(overBudget, "after %d starts and %d tokens: %+v", w.starts[w.today()], w.tokens[w.today()], r.Run)
	case r.session != "" && now.Before(w.limitUntil):
		w.fail(overBudget, "the limit lasts until %s: %+v", w.limitUntil, r.Run)
	case len(r.pieces) == 0:
		w.fail(choreRun, "%+v", r.Run)
	case !slices.ContainsFunc(r.pieces, func(p *piece) bool { return p.idleRuns < 2 }):
		w.fail(thirdTry, "%+v: %+v", *r.pieces[0], r.Run)
	case w.hasDraft(r.Project, ownersDraft):
		w.fail(overDraft, "%+v", r.Run)
	case r.session == "":
		w.WokenCommands++
	default:
		w.WokenWithHooks++
	}
}

// judgeEnd counts the runs with nothing to show. After two, only a run at the owner's word gives the work new tries.
func (w *world) judgeEnd(r *run, cause wake.Cause) {
	for _, p := range r.pieces {
		switch {
		case r.showed && (p.idleRuns < 2 && !p.givenUp || r.ByOwner()):
			p.idleRuns = 0
			p.givenUp = false
		case !r.showed && cause != wake.Stopped:
			p.idleRuns++
		}
	}
}

// bookWord notes the work of which a message says why it waits. A line that merely lists it is no such word.
func (w *world) bookWord(m *received) {
	message := m.text
	held := strings.Contains(message, "🚧 Auto")
	gaveUp := held && strings.Contains(message, "nothing to show")
	var used int
	if _, line, found := strings.Cut(message, "Auto is on until"); found {
		_, count, _ := strings.Cut(line, ": ")
		_, _ = fmt.Sscan(count, &used) // with no number, it is no word
	}
	spent := used >= startsPerDay || strings.Contains(message, "passed the budget")
	switch {
	case gaveUp:
		w.GaveUp++
		w.judgeGivingUp(m)
	case held && strings.Contains(message, "uncommitted"):
		w.HeldByDraft++
	case strings.Contains(message, "passed the budget"):
		w.TokensSpent++
		w.toldSpent[w.today()] = true
	}
	for _, p := range w.pieces {
		switch {
		case p.project == "" && strings.Contains(message, "Which project"), p.project != "" && held && strings.Contains(message, p.project):
			p.told = true
			// ulika may count one more than the judge: a start that a crash cut off before the launch.
			p.givenUp = p.givenUp || gaveUp && p.idleRuns > 0
		case spent:
			p.since = w.now
		}
	}
}

// judgeGivingUp wants the owner told once of each work that is given up.
func (w *world) judgeGivingUp(m *received) {
	for key, p := range w.pieces {
		if p.name != "" && p.name == nameIn(m.text) {
			w.judgeRepeat(fmt.Sprint("gave up ", key, p.began, w.WokenByWord), m, 30*24*time.Hour)
		}
	}
}

// judgeWaiting leaves out the time in which ulika may start nothing, or can say nothing.
func (w *world) judgeWaiting() {
	now := w.machine()
	excused := w.stopped || !now.Before(w.autoUntil) || now.Weekday() == dayOff || w.toldSpent[w.today()] ||
		w.lastTick.Before(w.outage) || w.now.Sub(w.lastTick) > longestNight
	w.lastTick = w.now
	for key, p := range w.pieces {
		if excused || p.told || p.givenUp || w.runIn(p.project) != nil {
			p.since = w.now
		}
		if w.now.Sub(p.since) > 24*time.Hour {
			w.fail(workIgnored, "%s in %q, %s, since %s", p.name, p.project, key, p.since.In(now.Location()))
		}
	}
}
