package replies

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ulika/internal/test/ledgertest"
	"ulika/ledger"
	"ulika/templates"
)

// Pieces of ledgers. Both questions were shown, and their clocks run.
const (
	unseen1  = "-3h ask A-0001 title=Q1 a=Yes b=No undo=Back default=a deadline=+1h"
	q1       = unseen1 + ";-3h delivered A-0001 deadline=+1h"
	q2       = ";-3h ask A-0002 title=Q2 a=Up b=Down default=a deadline=+2h;-3h delivered A-0002 deadline=+2h"
	default1 = q1 + ";-2h decide A-0001 choice=a by=default"
	told1    = default1 + ";-1h told - card=morning events=A-0001:#3"
	default2 = q2 + ";-2h decide A-0002 choice=a by=default"
	hands    = "-3h ask A-0003 title=Key need=hands"
	task     = "-3h new M-0001 title=T1"
	closed   = task + ";-2h done M-0001 force"
)

// reply is a message written ten minutes ago, in answer to one that had some ids.
func reply(t *testing.T, events, text string, replied ...string) Reply {
	return Reply{
		Command: Parse(text, ""), Msg: "7", Date: ledgertest.At("-10m"), Text: text, Replied: replied,
		State: ledgertest.Read(t, events), Now: ledgertest.Noon(), Write: templates.Load("en", "").At(ledgertest.Noon()),
	}
}

func TestWhichItemIsMeant(t *testing.T) {
	for _, c := range []struct{ name, events, text, replied, want string }{
		{"an id", q1 + q2, "a A-0002", "A-0001", "A-0002"},
		{"the only question", q1 + ";" + hands, "a", "", "A-0001"},
		{"two questions", q1 + q2, "b", "", "A-0001 A-0002"},
		{"the one in the message it answers", q1 + q2, "a", "A-0002", "A-0002"},
		{"a message with no ask does not narrow it", q1 + ";" + task, "a", "M-0001", "A-0001"},
		{"not a question that was never shown", unseen1, "a", "", ""},
		{"nor one shown after it was written", unseen1 + ";-5m delivered A-0001", "a", "", ""},
		{"an old card's settled question, not today's", q1 + ";-1h decide A-0001 choice=a by=owner" + q2, "a", "A-0001",
			"A-0001"},
		{"none of several settled ones", q1 + ";-1h drop A-0001" + q2 + ";-1h drop A-0002", "a", "A-0001 A-0002", ""},
		{"an untold default still looks open", default1 + q2, "a", "", "A-0001 A-0002"},
		{"a told default does not", told1 + q2, "a", "", "A-0002"},
		{"unless nothing else is", told1, "b", "", "A-0001"},
		{"a letter said twice", q1 + ";-5m decide A-0001 choice=a by=owner" + q2, "a", "", "A-0001 A-0002"},
		{"the default that was told", told1 + default2, "undo", "", "A-0001"},
		{"with none told, those of the week", default1 + default2, "undo", "", "A-0001 A-0002"},
		{"not an older one", "-200h ask A-0001 a=Yes b=No;-169h decide A-0001 choice=a by=default", "undo", "", ""},
		{"not a confirmed one", told1 + ";-30m confirmed A-0001", "undo", "", ""},
		{"not one taken after it was written", q1 + ";-5m decide A-0001 choice=a by=default", "undo", "", ""},
		{"an undo said twice", told1 + ";-5m undone A-0001" + default2, "undo", "", "A-0001"},
		{"a default or the closure it answers", told1 + ";" + closed, "undo", "M-0001", "A-0001 M-0001"},
		{"never a closure alone", closed, "undo", "M-0001", ""},
		{"a need for hands", q1 + ";" + hands, "done", "", "A-0003"},
		{"not one made after it was written", "-5m ask A-0003 title=Key need=hands", "done", "", ""},
		{"drop needs an id", q1, "drop", "A-0001", ""},
	} {
		r := reply(t, c.events, c.text, strings.Fields(c.replied)...)
		var got []string
		for _, it := range r.candidates(words()[r.Verb]) {
			got = append(got, it.Label)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %v, want %s", c.name, got, c.want)
		}
	}
}

func effect(events []ledger.Event) string {
	var parts []string
	for _, e := range events {
		parts = append(parts, strings.Join(strings.Fields(e.Ev+" "+e.ID+" "+e.Choice+" "+e.By+" "+e.Msg), " "))
	}
	return strings.Join(parts, "; ")
}

func TestWhatEachWordDoes(t *testing.T) {
	ran := strings.Replace(default1, "undo=Back", "undo=Back run_a=x run_undo=y", 1)
	const finished = ";-1h running A-0001 what=a;-1h ran A-0001 what=a result=ok"
	const reopened = "The question is open again, with no default · A-0001[[a · Yes · A-0001 b · No · A-0001]]"
	for _, c := range []struct{ events, text, effect, answer string }{
		{q1, "b", "decide A-0001 b owner 7; new M-0001", "👍 No (Q1) · A-0001[[wake]]"},
		{told1, "a", "confirmed A-0001 a 7", "👍 Confirmed: Yes (Q1) · A-0001"},
		{
			told1, "b", "undone A-0001 a 7; new M-0001; decide A-0001 b owner 7; new M-0002",
			"↩️ Undone: Yes (Q1). The agent has a task to roll it back. Next: No · A-0001[[wake]]",
		},
		{told1, "undo", "undone A-0001 a 7; new M-0001",
			"↩️ Undone: Yes (Q1). The agent has a task to roll it back. " + strings.TrimSuffix(reopened, "]") + " [wake]]"},
		{ran, "undo", "undone A-0001 a 7", "↩️ Undone: Yes (Q1). " + reopened},
		{ran + finished, "undo", "undone A-0001 a 7", "↩️ Undone: Yes (Q1). The rollback runs now. " + reopened},
		{
			ran + finished + ";-30m undone A-0001", "b",
			"chosen A-0001 b owner 7", "👍 No (Q1), once the undo has worked · A-0001",
		},
		{closed, "undo M-0001", "undone M-0001 7", "↩️ Open again: T1 · M-0001[[wake]]"},
		{task, "drop M-0001", "drop M-0001 owner 7", "🗑 Cancelled: T1 · M-0001"},
		{"-1h promise P-0001 what=P1 auto", "drop P-0001", "drop P-0001 owner 7", "🗑 Cancelled: P1 · P-0001"},
		{hands, "готово", "decide A-0003 done owner 7", "👍 Done: Key · A-0003"},

		{"-1h promise P-0001 what=P1", "drop P-0001", "",
			"Nothing has changed: P1 · open. A promise ends when its message is sent, or reply \"done P-0001\". · P-0001"},
		{closed, "drop M-0001", "", "Nothing has changed: T1 · closed on word, no machine check. · M-0001"},
		{q1, "undo A-0001", "", `Nothing has changed: Q1 · open. Reply "a A-0001" or "b A-0001". · A-0001`},
		{q1, "done A-0001", "", `Nothing has changed: Q1 · open. Reply "a A-0001" or "b A-0001". · A-0001`},
		{hands, "a A-0003", "", `Nothing has changed: Key · open. Reply "done A-0003" when it is done. · A-0003`},
		{q1 + q2, "a", "", "Which one? Nothing has changed. Q1 · A-0001; Q2 · A-0002[[a · Yes · A-0001] [a · Up · " +
			"A-0002]] unsure"},
		{default1 + default2, "undo", "",
			"Which one? Nothing has changed. Q1 · A-0001; Q2 · A-0002[[undo A-0001] [undo A-0002]]"},
		{"", "M-0009", "", "There is no M-0009. Nothing has changed."},
		{"", "a", "", "No question is waiting for that answer."},
		{"", "undo", "", "There is nothing to undo."},
		{"", "done", "", "Nothing is waiting for you to do it."},
		{task, "drop", "", `Say what to cancel, as in "drop M-0142". Nothing has changed.`},
		{q1 + ";-1m decide A-0001 choice=a by=owner msg=7", "a", "", "👍 Your message of 11:50 is on record · A-0001"},
		{"-1m said - msg=7 text=hello", "hello", "", "👍 Your message of 11:50 is on record"},
		{
			task + " check=Works;-2h drop M-0001 why=Moot", "M-0001", "",
			"T1 · M-0001\nNow: cancelled\nDone means: Works\n04.08 09:00 recorded\n04.08 10:00 cancelled: Moot",
		},

		{q1 + q2, "why A-0001?", "said 7; no-default A-0001 7",
			"📝 Noted. No agent seems to be running, so this waits for the next one. No default now for A-0001: it waits " +
				"for your a or b.[[a · Yes · A-0001 b · No · A-0001]]"},
		{told1, "why A-0001?", "said 7",
			`📝 Noted. No agent seems to be running, so this waits for the next one. ` +
				`A-0001 is already decided: Yes. Reply "undo A-0001" to reverse it.`},
		{q1, "hello", "said 7; paused A-0001 7", "📝 Noted. No agent seems to be running, so this waits for the next one."},
	} {
		out := reply(t, c.events, c.text).Act()
		answer := out.Answer.Plain()
		if out.Buttons != nil {
			answer += fmt.Sprint(out.Buttons)
		}
		if out.Unsure {
			answer += " unsure"
		}
		if diff := cmp.Diff([]string{c.effect, c.answer}, []string{effect(out.Events), answer}); diff != "" {
			t.Errorf("%q on %s: %s", c.text, c.events, diff)
		}
	}
}

func TestWordsRestartAClockUnlessAReplyMayBeLost(t *testing.T) {
	r := reply(t, q1, "hello")
	out := r.Act()
	if len(out.Restarts) != 1 || !out.Restarts[0].Deadline.Equal(ledgertest.Noon().Add(4*time.Hour)) ||
		out.RestartAnswer.Plain() != "📝 Noted. No agent seems to be running, so this waits for the next one. More time to "+
			"answer: A-0001 until 16:00." {
		t.Errorf("%+v", out)
	}
	r.ReadSince = ledgertest.At("-1h")
	if out = r.Act(); out.Restarts != nil || effect(out.Events) != "said 7; paused A-0001" || out.Events[1].Why != "gap" {
		t.Errorf("%+v", out)
	}
}

func TestALetterNeverAnswersAQuestionOfUnknownArrival(t *testing.T) {
	r := reply(t, unseen1, "a")
	r.Unconfirmed = []string{"A-0001"}
	if out := r.Act(); out.Events != nil || !out.Unsure || out.Answer.Plain() != "Which one? Nothing has changed. Q1 · A-0001" {
		t.Errorf("%+v", out)
	}
}

func TestEvidenceLeavesOutUlikasOwnLines(t *testing.T) {
	for file, want := range map[string]string{
		"M-0001: T1\ntime: now\nresult: ok\n\n$ make\nok: exit 0\n| built\n": "$ make,built",
		"written\nby hand\n":      "written,by hand",
		strings.Repeat("x\n", 13): strings.Repeat("x,", 12) + "…",
	} {
		if got := strings.Join(evidence(file), ","); got != want {
			t.Errorf("%q gives %q", file, got)
		}
	}
}
