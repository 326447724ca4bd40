package simulation

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"ulika/internal/app"
	"ulika/internal/chat/outbox"
	"ulika/internal/work"
	"ulika/ledger"
)

// live plays the days of a life, then lets things settle and judges the whole.
func (w *world) live() {
	days := lifeDays[w.kind]
	if w.server {
		days = serverDays
	}
	for end := w.now.AddDate(0, 0, days); w.now.Before(end) && w.broken == nil; {
		w.weather()
		if w.kind == auto {
			w.ownerSteers()
		} else {
			w.peopleAct()
		}
		w.withFlakes(w.tick)
		w.pass(w.gap())
	}
	w.calm, w.skew, w.outage = true, 0, time.Time{}
	w.userFinishes()
	if w.tick(); w.away {
		w.write("back")
	}
	w.check("merging", w.merge())
	for end := w.now.AddDate(0, 0, 4); w.now.Before(end) && w.broken == nil; {
		w.now = w.toNextSlot()
		for w.tick(); len(w.phone) > 0 && strings.Contains(w.phone[len(w.phone)-1].text, "did not fit") && len(w.queue) == 0 && w.broken == nil; w.tick() {
			w.now = w.now.Add(time.Minute)
			w.write("more")
		}
	}
	for _, r := range w.runs {
		r.unlock()
	}
	w.judgeLife()
	w.Days += days
}

// peopleAct is a moment in a life where people start the agents.
func (w *world) peopleAct() {
	if w.chance(0.55 / w.leisure) {
		w.agentActs()
	}
	if w.chance(0.15 / w.leisure) {
		w.ownerActs()
	}
	if w.kind != home && (w.Ticks-w.IdleMinutes)%16 == 0 { // a home's tasks are the crew's
		w.dealWithRequest()
	}
	w.gitHappens()
}

// gitHappens is what goes on in the repositories of a life that has some.
func (w *world) gitHappens() {
	switch {
	case w.kind == checkout && w.chance(0.3):
		w.userActs()
	case w.kind == home:
		for range w.random.IntN(7) {
			w.workerActs()
		}
		for range w.random.IntN(4) {
			w.maintainerActs()
		}
	}
}

// pass lets time go by in which nobody acts. Only a server ticks in it.
func (w *world) pass(gap time.Duration) {
	end := w.now.Add(gap)
	for w.server && end.Sub(w.now) > time.Minute && w.broken == nil {
		w.now = w.now.Add(time.Minute)
		w.IdleMinutes++
		w.tick()
	}
	w.now = end
}

// gap is the time until somebody may act again.
func (w *world) gap() time.Duration {
	if w.kind == auto {
		return w.gapUnderAuto()
	}
	switch p := w.random.Float64(); {
	case w.server:
		return time.Duration(1+w.random.IntN(2*60)) * time.Minute
	case w.kind == home && w.chance(0.4): // so that many closures are drawn
		return w.config[0].Reverify.Next(w.machine()).Sub(w.machine())
	case w.chance(0.02 * w.leisure * w.leisure): // asleep
		return time.Duration(1+w.random.IntN(7*24)) * time.Hour
	case p < 0.25:
		return time.Duration(1+w.random.IntN(3)) * time.Minute
	case p < 0.45:
		return time.Duration(1+w.random.IntN(12*60)) * time.Minute
	}
	return w.toNextSlot().Sub(w.now)
}

func (w *world) toNextSlot() time.Time {
	settings, now := w.config[0], w.machine()
	next := slices.MinFunc([]time.Time{settings.Morning.Next(now), settings.Midday.Next(now), settings.Evening.Next(now)}, time.Time.Compare)
	return w.now.Add(next.Sub(now))
}

// weather brings outages, clock jumps, merges and the loss of data/.
func (w *world) weather() {
	switch p := w.random.Float64(); {
	case p < 0.008:
		w.outage = w.now.Add(time.Duration(w.random.IntN(40*60)) * time.Minute)
	case p < 0.014:
		w.skew = time.Duration(w.random.IntN(2*72*60)-72*60) * time.Minute / time.Duration(1+w.random.IntN(20))
		w.upset()
	case p < 0.2 && w.skew != 0:
		w.skew = 0
		w.upset()
	case p < 0.016:
		w.check("deleting data/", os.RemoveAll(w.config[0].Data("")))
		w.upset()
	case p < 0.022:
		w.check("merging", w.merge())
	case p < 0.024:
		w.rush()
	case p < 0.07:
		w.shut()
	case p > 0.98:
		w.leap()
	}
}

// leap sets the machine's clock past the deadline of a question. A jump at random seldom lands there.
func (w *world) leap() {
	if ask := w.pick(0, ledger.Ask); w.skew == 0 && ask != nil && ask.Ticking() {
		w.skew = max(0, ask.Shown.Deadline.Sub(w.now)+time.Minute)
		w.upset()
	}
}

// shut has the owner answer a question whose clock runs, on a machine that then
// sleeps until Telegram has dropped the answer.
func (w *world) shut() {
	ask := w.pick(0, ledger.Ask)
	if w.server || ask == nil || !ask.Ticking() || w.asks[nameIn(ask.Title)].id == "" {
		return
	}
	w.answer("b", w.asks[nameIn(ask.Title)])
	w.now = w.now.Add(time.Duration(25+w.random.IntN(48)) * time.Hour)
	if w.chance(0.5) {
		w.remark()
	}
}

// rush breaks more promises than a card holds, and keeps them late, so that only being untold brings them back.
func (w *world) rush() {
	var ids []string
	for range 14 {
		w.serial++
		made, _ := w.act(0, func(a work.Agent) (work.Result, error) {
			return a.Promise(context.Background(), work.PromiseInput{To: "555", What: fmt.Sprintf("#%05d", w.serial), Due: "1h"})
		})
		ids = append(ids, made.ID)
	}
	w.pass(2 * time.Hour)
	w.tick()
	for _, id := range ids {
		w.act(0, func(a work.Agent) (work.Result, error) {
			return a.Keep(context.Background(), work.KeepInput{ID: id, Force: true, Why: "late"})
		})
	}
}

func (w *world) tick() {
	if w.kind == auto {
		w.underAuto(w.runTick)
	} else {
		w.runTick()
	}
}

func (w *world) runTick() {
	w.Ticks++
	sizes, outage := w.ledgerSizes(), w.now.Before(w.outage)
	if survived, err := w.process(0, func(a *app.App) error {
		_, err := a.RunTick(context.Background())
		return err
	}); err != nil && (strings.Contains(err.Error(), "a fault in ulika itself") || w.calm && survived && !outage && !strings.Contains(err.Error(), "waits until") && !strings.Contains(err.Error(), "as the chat service asked")) {
		w.check("the tick", err)
	}
	w.judgeTick(sizes)
}

type verb = func(work.Agent) (work.Result, error)

// act runs a verb, and reports whether it was acknowledged.
func (w *world) act(clone int, do verb) (result work.Result, acknowledged bool) {
	survived, err := w.process(clone, func(a *app.App) (err error) {
		result, err = do(a.Agent())
		return err
	})
	w.judgeVerb(survived, err)
	// A process that died after its append is held to its word too, unless its line may have missed the copy.
	return result, err == nil && (survived || *known != beforeCopy)
}

// pick returns one of the newest open items of a type in a clone, or nil.
func (w *world) pick(clone int, t ledger.Type) *ledger.Item {
	state, err := w.inForce(clone).Read(ledger.Scope{})
	if w.check("reading", err); err != nil || len(state.Open(t)) == 0 {
		return nil
	}
	return state.Open(t)[w.random.IntN(len(state.Open(t)))]
}

func (w *world) agentActs() {
	ctx, clone := context.Background(), 0
	if w.chance(0.1) && w.kind == plain {
		clone = 1
	}
	w.serial++
	name := fmt.Sprintf("#%05d", w.serial)
	title := name + strings.Repeat(" очень <b>длинное</b> 🚀", w.random.IntN(2)*w.random.IntN(20))
	switch p := w.random.Float64(); {
	case p < 0.47 && w.kind == home: // its tasks are the crew's
	case p < 0.17:
		if made, ok := w.act(clone, func(a work.Agent) (work.Result, error) {
			return a.New(context.Background(), work.NewInput{Title: title, Src: "self", Check: "state=green", Verify: "check " + name, Due: []string{"", "", "2h"}[w.random.IntN(3)]})
		}); ok {
			w.created(clone, made.ID, ack{name, "new"})
		}
	case p < 0.47:
		w.work(clone)
	case p < 0.55:
		if made, ok := w.act(clone, func(a work.Agent) (work.Result, error) {
			return a.Promise(context.Background(), work.PromiseInput{To: "555", What: title, Due: fmt.Sprint(1+w.random.IntN(72), "h")})
		}); ok {
			w.created(clone, made.ID, ack{name, "promise"})
		}
	case p < 0.67:
		if promise := w.pick(clone, ledger.Promise); promise != nil {
			if _, ok := w.act(clone, func(a work.Agent) (work.Result, error) {
				return a.Keep(ctx, work.KeepInput{ID: promise.Label, Force: true, Why: "said so"})
			}); ok {
				w.acknowledged = append(w.acknowledged, ack{nameIn(promise.Title), "keep"})
			}
		}
	case p < 0.82:
		w.ask(work.AskInput{Title: title}, func(do verb) (work.Result, bool) { return w.act(0, do) })
	case p < 0.86:
		if ask := w.pick(0, ledger.Ask); ask != nil && w.chance(0.5) {
			w.act(0, func(a work.Agent) (work.Result, error) {
				return a.Decide(context.Background(), work.DecideInput{ID: ask.Label, Choice: "b", Text: "do b"})
			})
		} else if ask != nil && ask.Default == "" {
			w.act(0, func(a work.Agent) (work.Result, error) {
				return a.Drop(context.Background(), work.DropInput{ID: ask.Label, Why: "stale"})
			})
		}
	case p < 0.9: // something that was closed breaks
		delete(w.holding, w.lastClosed)
	default:
		w.scriptActs()
	}
}

func (w *world) work(clone int) {
	task := w.pick(clone, ledger.Task)
	if task == nil {
		return
	}
	name, in := nameIn(task.Title), work.DoneInput{ID: task.Label, Proof: []string{"verify"}, Force: task.Verify == "", Why: "seen"}
	if w.holding[name] = w.chance(0.9); w.chance(0.15) {
		w.act(clone, func(a work.Agent) (work.Result, error) {
			return a.Take(context.Background(), work.TakeInput{ID: task.Label})
		})
	} else if _, ok := w.act(clone, func(a work.Agent) (work.Result, error) { return a.Done(context.Background(), in) }); ok && !in.Force {
		w.acknowledged, w.lastClosed = append(w.acknowledged, ack{name, "done"}), name
	}
}

// ask completes a question, and has an agent put it by way of act.
func (w *world) ask(in work.AskInput, act func(verb) (work.Result, bool)) {
	name := nameIn(in.Title)
	allowed := time.Duration(1+w.random.IntN(50)) * time.Hour
	in.A = "yes " + name
	in.B = "no " + name
	in.Default = "a"
	in.Undo = "back"
	in.Deadline = allowed.String()
	in.Now = w.chance(0.2)
	if w.chance(0.8) && w.kind != home && in.Task == "" { // only the stand-in knows these commands
		in.RunA, in.RunB, in.RunUndo = "a "+name, "b "+name, "undo "+name
	}
	w.asks[name] = &question{allowed: allowed}
	if result, ok := act(func(a work.Agent) (work.Result, error) { return a.Ask(context.Background(), in) }); ok {
		w.asks[name].id = result.ID
		w.created(0, result.ID, ack{name, "ask"})
		w.recent = append(w.recent[max(0, len(w.recent)-2):], name)
	}
}

func (w *world) scriptActs() {
	key := []string{"plain-disk", "plain-backup", "red-money"}[w.random.IntN(3)]
	alert := outbox.Alert{Key: key, What: fmt.Sprint(key, " is at ", w.serial), Risk: "risk", Fix: "fix", Tags: []string{strings.TrimPrefix(key, "red-")}}
	if w.chance(0.2) {
		delete(w.lastCopy, key)
		w.resolved[key] = true
		_, _ = w.process(0, func(a *app.App) error { _, err := a.Outbox().Resolve(context.Background(), key); return err })
		return
	}
	_, _ = w.process(0, func(a *app.App) error { _, err := a.Outbox().Alert(context.Background(), alert); return err }) // an outage fails it
}

func (w *world) ownerActs() {
	verb := []string{"a", "b", "undo", "undo", "hmm,", "words", "status", "more", "later"}[w.random.IntN(9)]
	switch {
	case verb == "later":
		if task := w.pick(0, ledger.Task); task != nil && w.kind != home { // the crew's judge would miss the end of a claim
			w.write("later " + task.Label + " 3d")
		}
	case w.away && w.chance(0.5):
		w.write("back")
	case w.chance(0.05):
		w.write([]string{"away", "away tomorrow"}[w.random.IntN(2)])
	case verb == "status" || verb == "more":
		w.write(verb)
	case verb == "words" || len(w.recent) == 0:
		w.remark()
	default:
		w.answer(verb, w.asks[w.recent[w.random.IntN(len(w.recent))]])
	}
}

func (w *world) answer(verb string, ask *question) {
	w.write(verb + " " + ask.id)
	if verb == "undo" || verb == "a" || verb == "b" {
		ask.reversals++
	}
	if verb != "undo" {
		ask.answered = append(ask.answered, w.now)
	}
}

func (w *world) remark() {
	w.serial++
	w.write(fmt.Sprintf("how is #%05d going", w.serial))
	w.remarks = append(w.remarks, w.now)
}
