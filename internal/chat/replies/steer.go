package replies

import (
	"strings"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
)

// parseSteering reads Later with a time and List or Go with a project. A word
// or two after the id count as a time even if they cannot be read; more than that is a sentence.
func parseSteering(text, bot string) (c Command, ok bool) {
	const longest = 100
	const marks = "\"'`«»“”„‘’.!,:-–— "
	words := strings.Fields(text)
	if len(words) < 2 || len(text) > longest || strings.Contains(text, "?") || parseWords(text, bot).Verb != Words {
		return c, false
	}
	c = parseWords(words[0], bot)
	if (c.Verb == List || c.Verb == Go) && len(words) == 2 {
		c.Project = strings.Trim(words[1], marks)
		return c, true
	}
	c = parseWords(words[0]+" "+words[1], bot)
	c.Until = strings.Trim(strings.Join(words[2:], " "), marks)
	_, err := schedule.ParseTime(c.Until, time.Unix(0, 0).UTC())
	return c, c.Verb == Later && (err == nil || len(words) <= 4)
}

func (r Reply) first(task *ledger.Item) Outcome {
	if task.Type != ledger.Task || !task.Open() {
		return r.unchanged(task)
	}
	data := wording.PutFirstData{Item: wording.Of(task), Waits: wording.ID(r.State.WaitsOn(task))}
	return answer(r, wording.PutFirst, data, task.Event(ledger.NewFirst(r.Msg)))
}

func (r Reply) later(task *ledger.Item) Outcome {
	if task.Type != ledger.Task || !task.Open() {
		return r.unchanged(task)
	}
	written := r.Date.In(r.Now.Location())
	until, ok := comesBack(r.Until, written)
	if !ok {
		return answer(r, wording.BadTime, wording.BadTimeData{ID: wording.ID(task), Text: r.Until, Past: !until.IsZero()})
	}
	data := wording.PutOffData{Item: wording.Of(task), Until: until}
	if latest := written.Add(ledger.MaxPutOff); until.After(latest) {
		data.Until = schedule.Midnight(latest)
		data.Capped = true
	}
	data.WholeDay = data.Until.Equal(schedule.Midnight(data.Until))
	data.PastDue = !task.Due.IsZero() && task.Due.Before(data.Until)
	return answer(r, wording.PutOff, data, task.Event(ledger.NewLater(r.Msg, data.Until)))
}

// comesBack returns when a task that is put off returns, and whether that is still to come.
// A day means its start, so that its morning card has the task. A text that is no time gives the zero time.
func comesBack(text string, now time.Time) (time.Time, bool) {
	if text == "" {
		return schedule.Midnight(now.AddDate(0, 0, 7)), true
	}
	t, err := schedule.ParseTime(text, now)
	if err != nil {
		return time.Time{}, false
	}
	if next := t.Add(time.Second); next.Equal(schedule.Midnight(next)) { // a day with no time
		if schedule.Midnight(t).Equal(schedule.Midnight(now)) { // "fri" on a Friday is the next one
			t, _ = schedule.ParseTime(text, next)
		}
		t = schedule.Midnight(t)
	}
	return t, t.After(now)
}

// endPromise keeps a promise on the owner's word, as of when they wrote it.
func (r Reply) endPromise(promise *ledger.Item) Outcome {
	keep := ledger.NewKeep(r.Msg)
	keep.By = ledger.ByOwner
	keep.Force = true
	keep.Date = r.Date
	return answer(r, wording.PromiseEnded, wording.Of(promise), promise.Event(keep))
}

// closeTask closes a task on the owner's word.
func (r Reply) closeTask(task *ledger.Item) Outcome {
	done := ledger.NewDone()
	done.By = ledger.ByOwner
	done.Msg = r.Msg
	done.Force = true
	done.Why = "the owner says that it is done"
	done.Evidence = string(proof.OwnersWord)
	return answer(r, wording.HandsDone, r.standing(task), append([]ledger.Event{task.Event(done)}, r.State.WithdrawDropRequests(task)...)...)
}
