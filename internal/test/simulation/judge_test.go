package simulation

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"ulika/internal/chat/chatlog"
	"ulika/internal/sys/disk"
	"ulika/internal/work"
	"ulika/ledger"
)

// The promises that are judged. A failure begins with one of these names.
const (
	signedFor = "a default was taken that was not shown and unanswered"
	ranTwice  = "a command ran twice"
	eventLost = "an acknowledged event was lost"
	untold    = "something was never told"
	overLimit = "a card is over its limits"
	loudNight = "quiet hours were broken"
	flooded   = "messages flooded"
	ignored   = "a message of the owner's got no answer, task or card line"
	disturbed = "a card came, or a default was taken, while the owner was away"

	idReused     = "an id was issued twice"
	gitTook      = "git took an acknowledged event away"
	heldTwice    = "two agents hold one task"
	falseFall    = "a closure fell while its work holds"
	missedFall   = "a broken closure was re-verified, and did not fall"
	mergeUntold  = "work that is not merged was never told"
	mergeRetold  = "work was told twice as not merged"
	mergeMistold = "work was wrongly told as not merged"
	wroteInto    = "something was written into a project"
)

// Counts says how much happened, so that a run which tested nothing cannot pass.
type Counts struct {
	Days, Ticks, IdleMinutes, Messages, Crashes, Merges, Defaults, Commands, Absences, Broken, Fell, Dealt int
	// In a checkout: the times that git removed lines from the ledger.
	Stashes, Resets, AbortedMerges, OlderLedgers, AbsentLedgers int
	// In a home: what was done,
	Claims, RefusedTakes, TakenOver, Uncommitted, RemovedWorktrees, OldBranches int
	Merged, Squashed, Rebased, MergedOnForge                                    int
	HalfWayInWorktree, HalfWayInMain, NextTests, Flakes                         int
	// and what ulika made of it.
	NotMerged, Held, HeldOnRedMain, CheckedWithoutOrigin, FellWithTest, FellWithoutTest int
	// Under auto: the runs,
	WokenByWord, WokenCommands, WokenWithHooks, Resumed, LostRuns int
	// and what held more of them back.
	FullDays, TokensSpent, Limits, GaveUp, HeldByDraft int
}

// A judge keeps its own books, from what the actors did and the phone received.
type judge struct {
	Counts
	broken error

	serial       int
	asks         map[string]*question
	recent       []string
	acknowledged []ack
	remarks      []time.Time       // when the owner wrote words about nothing in particular
	dealt        map[string]string // how the message that tells of it begins, by the name in each request that an agent dealt with
	lastWrote    time.Time
	away         bool                 // from ulika's record of an absence to that of the return
	lastCopy     map[string]*received // of each card and alert
	resolved     map[string]bool
	issued       [2]map[string]string // the names behind the ids that each clone gave out
	judged       map[string]bool      // the uids of events, which come again when lines are put back
	final        *ledger.State

	tasks    map[string]string // the names of the crew's tasks, by id
	hasSuite map[string]bool   // by name: the task is checked by the test suite
	claims   []*claim
	closures []*closure
	seal     map[string]string // the projects' files as the actors left them

	autoBooks
}

type question struct {
	id                        string
	allowed                   time.Duration
	shown, answered           []time.Time
	reversals, branches, undo int
}

type ack struct{ name, ev string }

// An event is a ledger line as any other program would read it.
type event struct {
	Ev, ID, UID, Item, Title, What, By, Result, Red string
	Stale                                           bool
	TS, Due                                         time.Time
}

func newJudge() judge {
	return judge{
		asks: map[string]*question{}, lastCopy: map[string]*received{}, resolved: map[string]bool{},
		dealt: map[string]string{}, issued: [2]map[string]string{{}, {}}, judged: map[string]bool{}, tasks: map[string]string{},
		hasSuite: map[string]bool{}, autoBooks: newAutoBooks(),
	}
}

func nameIn(text string) string {
	if at := strings.Index(text, "#"); at >= 0 && len(text) >= at+6 {
		return text[at : at+6]
	}
	return ""
}

func (w *world) fail(promise, format string, args ...any) {
	if w.broken == nil {
		w.broken = fmt.Errorf("%s, at %s (the machine says %s): %s", promise, w.now.In(w.machine().Location()), w.machine(), fmt.Sprintf(format, args...))
	}
}

func (w *world) check(what string, err error) {
	if err != nil {
		w.fail("an error", "%s: %v", what, err)
	}
}

// upset excuses one repeat of every message, the end of every claim and usage limit, and the wait of all work:
// the clock has jumped, or data/ is gone.
func (w *world) upset() {
	clear(w.lastCopy)
	w.claims = nil
	w.lastTick = time.Time{}
	w.limitUntil = time.Time{}
}

// judgeVerb lets a verb refuse, but not fail.
func (w *world) judgeVerb(survived bool, err error) {
	if survived && !errors.As(err, new(ledger.Refusal)) && !errors.As(err, new(*work.Unproved)) {
		w.check("a verb", err)
	}
}

// created books an item whose making was acknowledged.
func (w *world) created(clone int, id string, made ack) {
	if first := w.issued[clone][id]; first != "" {
		state, err := w.inForce(clone).Read(ledger.Everything())
		if err == nil && !slices.ContainsFunc(state.All(""), func(it *ledger.Item) bool { return nameIn(it.Title) == first }) {
			w.fail(eventLost, "%s, so its id %s was free again", first, id)
		}
		w.fail(idReused, "%s went to %s, and before to %s", id, made.name, first)
	}
	w.issued[clone][id], w.acknowledged = made.name, append(w.acknowledged, made)
}

func (w *world) ran(what, name string) {
	ask := w.asks[name]
	if w.Commands++; what == "undo" {
		ask.undo++
	} else {
		ask.branches++
	}
	if ask.undo > ask.reversals || ask.branches > 1+ask.reversals {
		w.fail(ranTwice, "%s %s: %+v", what, name, *ask)
	}
}

func begins(text string, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(text, mark) })
}

func (w *world) judgeMessage(m *received) {
	w.Messages++
	lines := strings.Split(m.text, "\n")
	daily := begins(m.text, "☀️", "🕑", "🌙")
	card := daily || begins(m.text, "❓", "⚖️", "🗣")
	if (card || begins(m.text, "📋", "➕")) && (len(lines) > 12 || slices.ContainsFunc(lines, func(line string) bool { return len(utf16.Encode([]rune(line))) > 200 })) {
		w.fail(overLimit, "%s", m.text)
	}
	for i, line := range lines {
		if ask := w.asks[nameIn(line)]; ask != nil && strings.HasPrefix(line, "❓") && i+2 < len(lines) && strings.Contains(lines[i+2], "No answer by") {
			ask.shown = append(ask.shown, m.at)
		}
	}
	alerts := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !begins(line, "⚠️", "✅ Over") || begins(m.text, "📋", "➕") })
	if hour := m.machine.Hour(); hour >= 22 || hour < 8 {
		pale := slices.ContainsFunc(alerts, func(line string) bool {
			return !strings.HasPrefix(line, "⚠️ red-") && !begins(line, "⚠️ Broken promise", "⚠️ The command", "⚠️ The undo", "⚠️ Your message")
		})
		if card || pale || len(alerts) == 0 && m.at.Sub(w.lastWrote) > 4*24*time.Hour {
			w.fail(loudNight, "%s", m.text)
		}
	}
	if daily && w.away {
		w.fail(disturbed, "%s", m.text)
	}
	if w.judgeNotMerged(m); daily {
		w.judgeRepeat(lines[0], m, 24*time.Hour)
	}
	for _, line := range alerts {
		if key := strings.Fields(line)[1]; begins(key, "plain-", "red-") {
			w.judgeRepeat(key, m, 7*24*time.Hour)
		} else if strings.HasPrefix(line, "⚠️ Broken promise") {
			w.judgeRepeat(nameIn(line), m, 7*24*time.Hour)
		}
	}
	if n := len(w.phone); n > 30 && m.at.Sub(w.phone[n-30].at) < time.Hour && !w.calm {
		w.fail(flooded, "30 messages within an hour")
	}
}

// judgeRepeat allows a copy of a message only when the first may not have arrived.
func (w *world) judgeRepeat(key string, m *received, period time.Duration) {
	if last := w.lastCopy[key]; last != nil && !last.unsure && !w.resolved[key] && m.at.Sub(last.at) < period {
		w.fail(flooded, "%q repeats that of %s:\n%s", key, last.machine, m.text)
	}
	w.lastCopy[key], w.resolved[key] = m, false
}

// ledgerSizes measures the ledger and its copy, which alone is written during a merge.
func (w *world) ledgerSizes() [2]int64 {
	return [2]int64{disk.Size(w.ledgerPath(0)), disk.Size(w.copyPath())}
}

// judgeTick looks at the defaults and verdicts that a tick has appended.
func (w *world) judgeTick(from [2]int64) {
	for i, path := range []string{w.ledgerPath(0), w.copyPath()} {
		if from[i] == disk.Size(path) {
			continue
		}
		w.check("reading the ledger", disk.Records(path, from[i], func(e event, _ int64) error {
			if w.judged[e.UID] {
				return nil
			} else if w.judged[e.UID] = true; e.Ev == "decide" && e.By == "default" {
				w.Defaults++
				w.judgeDefault(e.ID)
			} else if e.Ev == "away" || e.Ev == "back" {
				w.away, w.Absences = e.Ev == "away", w.Absences+1
			}
			w.judgeVerdict(e)
			w.bookOrder(e)
			return nil
		}))
	}
}

// judgeDefault wants a showing that was followed by the whole time allowed, with
// no word from the owner in between, or after a first restart none for an hour. An earlier answer excuses it only if
// Telegram could have dropped that answer before the question was shown again.
func (w *world) judgeDefault(id string) {
	if w.away {
		w.fail(disturbed, "%s", id)
	}
	for name, ask := range w.asks {
		if ask.id != id {
			continue
		}
		if len(ask.shown) == 0 || w.now.Sub(ask.shown[0]) < ask.allowed-time.Minute {
			w.fail(signedFor, "%s %s was not shown for long enough: %+v", id, name, *ask)
			return
		}
		askedAgain := func(after time.Time) bool {
			return slices.ContainsFunc(ask.shown, func(at time.Time) bool {
				return at.Sub(after) >= 24*time.Hour && w.now.Sub(at) >= ask.allowed-time.Minute
			})
		}
		for _, at := range ask.answered {
			if !askedAgain(at) && !at.Before(ask.shown[0].Add(-time.Minute)) {
				w.fail(signedFor, "%s %s was answered at %s: %+v", id, name, at, *ask)
			}
		}
		for _, at := range w.remarks {
			owed := ask.allowed
			if w.wroteBetween(ask.shown[0].Add(-chatlog.Retention), at) { // that may have been its one restart
				owed = min(owed, time.Hour)
			}
			if at.After(ask.shown[len(ask.shown)-1]) && w.now.Sub(at) < owed-time.Minute {
				w.fail(signedFor, "%s %s: the owner wrote at %s: %+v", id, name, at, *ask)
			}
		}
		if hour := w.machine().Hour(); hour >= 22 || hour < 8 {
			w.fail(signedFor, "%s was taken in quiet hours", id)
		}
	}
}

// wroteBetween reports whether the owner wrote anything then that could be taken for words.
func (w *world) wroteBetween(from, to time.Time) bool {
	times := slices.Clone(w.remarks)
	for _, ask := range w.asks {
		times = append(times, ask.answered...)
	}
	return slices.ContainsFunc(times, func(at time.Time) bool { return at.After(from) && at.Before(to) })
}

// judgeLife reads the ledger as any other program would, and with ulika's own reader.
func (w *world) judgeLife() {
	if w.broken != nil {
		return
	}
	w.judgeRecord(w.everything(), eventLost, "in the end") // first, since a lost line also looks untold
	const brokenMark, defaultMark, fellMark = "🔴 Broken promise", "⚖️", "🔴 Broke again"
	told := map[string]bool{}
	for _, m := range w.phone {
		for line := range strings.Lines(m.text) {
			for _, mark := range []string{brokenMark, defaultMark, fellMark} {
				if begins(line, mark) {
					told[mark+nameIn(line)] = true
				}
			}
		}
	}
	var events []event
	names, due, kept := map[string]string{}, map[string]time.Time{}, map[string]time.Time{}
	w.check("reading the ledger", disk.Records(w.ledgerPath(0), 0, func(raw json.RawMessage, _ int64) error {
		var e event
		err := json.Unmarshal(raw, &e)
		events, names[e.UID], due[e.UID] = append(events, e), nameIn(e.Title+e.What), e.Due
		if first := kept[e.Item]; e.Ev == "keep" && (first.IsZero() || e.TS.Before(first)) {
			kept[e.Item] = e.TS
		}
		return err
	}))
	for _, e := range events {
		var mark string
		switch name := names[e.Item]; {
		case e.Ev == "broken" && (kept[e.Item].IsZero() || kept[e.Item].After(due[e.Item])): // a clock that ran ahead breaks nothing
			w.Broken, mark = w.Broken+1, brokenMark+name
		case e.Ev == "decide" && e.By == "default":
			mark = defaultMark + name
		case e.Ev == "checked" && e.Result == "fail":
			w.Fell, mark = w.Fell+1, fellMark+name
		case e.Ev == "promise" && kept[e.UID].IsZero() && w.now.Sub(e.Due) > 24*time.Hour:
			mark = brokenMark + names[e.UID]
		}
		if mark != "" && !told[mark] {
			w.fail(untold, "%s %+v", mark, e)
		}
	}
	if w.kind != auto { // there judgeWaiting asks for more
		w.judgeRequests()
	}
	if w.kind == home {
		w.judgeAllTold(25 * time.Hour) // until the next evening
		w.judgeUntouched()
	}
}

// everything reads the ledger file alone, so what git removed must be back in it.
func (w *world) everything() *ledger.State {
	if w.final == nil {
		var err error
		w.final, err = (&ledger.File{Path: w.ledgerPath(0), Zone: w.config[0].Zone, Cache: w.config[0].Data("cache")}).Read(ledger.Everything())
		w.check("reading the ledger", err)
	}
	return w.final
}

// judgeInForce reads the ledger just after git has removed lines, before any write could put them back.
func (w *world) judgeInForce(command string) {
	state, err := w.inForce(0).Read(ledger.Everything())
	if w.check("reading the ledger", err); err == nil {
		w.judgeRecord(state, gitTook, "after git "+command)
	}
}

func (w *world) judgeRecord(state *ledger.State, promise, when string) {
	recorded := map[ack]bool{}
	for _, it := range state.All("") {
		for _, e := range append([]*ledger.Event{it.Origin()}, it.History...) {
			recorded[ack{nameIn(it.Title), e.Ev}] = recorded[ack{nameIn(it.Title), e.Ev}] || it.Origin().Ask == ""
		}
	}
	for _, acknowledged := range w.acknowledged {
		if !recorded[acknowledged] {
			w.fail(promise, "%+v, %s", acknowledged, when)
		}
	}
}

// trace returns what the ledger and the phone have about the item with a name, and the phone's last messages.
func (w *world) trace(name string) (lines string) {
	const lastMessages = 12
	for _, it := range w.everything().All("") {
		for _, e := range append([]*ledger.Event{it.Origin()}, it.History...) {
			if line, _ := disk.Line(e); name != "" && nameIn(it.Title) == name {
				lines += string(line)
			}
		}
	}
	for i, m := range w.phone {
		if name != "" && strings.Contains(m.text, name) || i >= len(w.phone)-lastMessages {
			lines += fmt.Sprintf("received at %s: %.300q\n", m.machine, m.text)
		}
	}
	return lines
}
