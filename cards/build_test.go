package cards

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ulika/internal/test/ledgertest"
	"ulika/ledger"
	"ulika/templates"
)

// Pieces of ledgers. A question was asked 3 hours ago and given 4.
const (
	q1        = "-3h ask A-0001 title=Q1 a=Yes b=No default=a deadline=+1h"
	q2        = "-2h ask A-0002 title=Q2 a=Up b=Down default=b deadline=+4h"
	shown1    = ";-3h delivered A-0001 deadline=+1h"
	default1  = q1 + shown1 + ";-1h decide A-0001 choice=a by=default"
	relayed1  = q1 + ";-1h decide A-0001 choice=b by=relayed text=nope"
	task1     = "-5h new M-0001 title=T1 verify=true expect=x"
	proved1   = task1 + ";-4h done M-0001 proof_result=ok proof_file=ok.txt detail=fine"
	broken1   = "-5h promise P-0001 what=P1 who=Ann due=-1h"
	toldTask  = ";-3h told - card=evening events=M-0001:#2"
	nothing   = "Nothing is planned for today."
	noClosure = "No task was closed."
)

func input(t *testing.T, words *templates.Set, events string) Input {
	in := Input{State: ledgertest.Read(t, events), Now: ledgertest.Noon(), Words: words, RedTags: []string{"money"}}
	in.Proofs.Dir = "testdata"
	return in
}

// show returns a card's lines below its heading, and the buttons but for "status".
func show(card Card) string {
	lines := strings.Split(card.Text().Plain(), "\n")
	if card.Kind != Alone {
		lines = lines[1:]
	}
	for _, row := range card.Buttons {
		if len(row) > 1 || row[0] != "status" {
			lines = append(lines, "["+strings.Join(row, "|")+"]")
		}
	}
	return strings.Join(lines, "\n")
}

func TestWhatGoesOnEachCard(t *testing.T) {
	const (
		askQ1   = "❓ Q1 · A-0001\n   a: Yes · b: No\n   "
		ab1     = "\n[a · Yes · A-0001|b · No · A-0001]"
		undo1   = "\n[undo A-0001]"
		byDef   = "⚖️ You did not answer, so the default was chosen: Yes (Q1). Asked 04.08 09:00. "
		undoIt  = `Reply "undo" to reverse it · A-0001`
		relayed = `⚖️ The agent says you chose: No (Q1), quoting "nope". ` + undoIt
		broken  = "🔴 Broken promise: P1 for Ann, promised by 11:00"
	)
	noCards := func(in *Input) { in.NoCards = true }
	alerts := func(in *Input) {
		in.Alerts = []Alert{
			{Key: "live", What: "Down", Since: ledgertest.At("-1h")},
			{Key: "new", What: "Blip", Since: ledgertest.At("-23h"), End: ledgertest.At("-22h"), Times: 1},
			{Key: "old", What: "Flaps", Since: ledgertest.At("-24h"), End: ledgertest.At("-2h"), Times: 3},
		}
	}
	const lapsed = "▫️ Came and went, 13:00-14:00: Blip\n▫️ Came and went 3 times within 12:00-10:00 from 03.08: Flaps"
	words := templates.Load("en", "")
	for _, c := range []struct {
		name   string
		kind   Kind
		events string
		change func(*Input)
		want   string
	}{
		{"an empty ledger", Morning, "", nil, "The ledger is empty: no agent has recorded anything."},
		{"a day without work", Morning, "-24h opinion - text=x", nil, "🔴 No agent has shown any progress for 24 h\n" + nothing},
		{"ended alerts", Morning, proved1, alerts, nothing + "\n" + lapsed},
		{
			"promises that are broken, burning or due today, each once", Morning,
			broken1 + ";-4h promise P-0002 what=P2 due=+1h;-3h promise P-0003 what=P3 due=+11h59m;-2h promise P-0004 " +
				"what=P4 due=+12h" +
				";-1h promise P-0005 what=Guess due=+2h auto", nil,
			broken + " · P-0001\n🔴 The agent promised by 13:00, not yet kept: P2 · P-0002\n▫️ The agent promised by 23:59, not yet kept: P3 · P-0003\n" + nothing,
		},
		{"a broken promise that was told", Morning, broken1 + ";-1m told - card=evening events=P-0001:#1", nil,
			broken + " · P-0001\n" + nothing},
		{
			"red and overdue work, the build, three moves, and what waits", Morning,
			`-9h new M-0001 title=Bleeds bleed=$5;-9h new M-0002 title=Paid paid;-9h new M-0003 title=Today due=+2h
			-8h new M-0004 title=Late due=0h;-8h new M-0005 title=Red tags=money;-8h new M-0006 title=Left
			-7h new M-0007 title=Big kind=build;-7h new M-0008 title=Held;-6h ask A-0001 title=Key need=hands task=M-0008
			-5h new M-0009 title=Do ask=A-0009 what=a;-5h new M-0010 title=Back ask=A-0009 what=undo`, nil,
			`🔴 Late, overdue since 12:00 · M-0004
🔴 Red · M-0005
▫️ Do, waits for an agent to carry it out · M-0009
▫️ Back, undone, not yet rolled back · M-0010
▫️ Big · M-0007
▫️ Bleeds, losing $5 · M-0001
▫️ Paid, paid for · M-0002
▫️ Today, due by 14:00 · M-0003
🚧 Held, waits for your answer to A-0001 · M-0008
❓ Key: waiting since 06:00. When you have done it, reply "done A-0001"
[wake]
[done A-0001]`,
		},
		{
			"a closure that fell", Morning, proved1 + ";-1h checked M-0001 result=fail detail=gone", nil,
			"🔴 Broke again: T1. Its check now fails: gone. The task is open again · M-0001\n▫️ T1, open again: its check now fails · M-0001\n" +
				"[wake M-0001]",
		},
		{"a rejected closure", Morning, proved1 + ";-1h undone M-0001", nil, "▫️ T1, open again: you rejected it · M-0001\n[wake]"},
		{
			"the oldest new question, with a deadline from now", Morning, q1 + ";" + q2, nil,
			nothing + "\n" + askQ1 + "Reply a or b. No answer by 16:00 means a, which can be undone." + ab1,
		},
		{
			"the question nearest to expire is repeated", Morning,
			"-4h ask A-0002 title=Q2 a=Up b=Down default=b deadline=+4h;-4h delivered A-0002 deadline=+2h;" + q1 + shown1, nil,
			nothing + "\n" + askQ1 + `Reply "a A-0001" or "b A-0001". No answer by 13:00 means a, which can be undone.` + ab1,
		},
		{
			"asks that only the owner can end", Morning,
			`-1h note M-0009;-50h ask A-0001 title=Q1 a=Yes b=No;-49h ask A-0002 title=Q2 a=Up b=Down irreversible cost=$1
			-24h ask A-0003 title=Q3 a=x b=y cost_cmd=c;-23h ask A-0004 title=Q4 a=x b=y
			-22h ask A-0005 title=Q5 a=x b=y cost_cmd=c;-21h delivered A-0005`,
			func(in *Input) { in.Costs = map[string]string{ledgertest.UID(6): "$9"} },
			nothing + "\n" + askQ1 + `Reply "a A-0001" or "b A-0001". There is no default: it waits for you.
❓ Q2 (waiting 2 days; the cost of waiting, by the agent's estimate: $1) · A-0002
   a: Up · b: Down. Reply "a A-0002" or "b A-0002".
❓ Q5 (waiting since 03.08 14:00, $9) · A-0005
   a: x · b: y. Reply "a A-0005" or "b A-0005".
❓ Not yet put to you: Q3 · waiting 1 day, cost not checked · A-0003` + ab1 +
				"\n[a · Up · A-0002|b · Down · A-0002]\n[a · x · A-0005|b · y · A-0005]",
		},
		{"a default", Morning, default1, nil, byDef + undoIt + "\n" + nothing + undo1},
		{"a confirmed default", Morning, default1 + ";-1m confirmed A-0001", nil,
			byDef + "You confirmed it · A-0001\n" + nothing},
		{
			"two decisions need ids", Alone, default1 + ";" + q2 + ";-1h decide A-0002 choice=b by=default", noCards,
			byDef + `Reply "undo A-0001" to reverse it · A-0001` + "\n" +
				`⚖️ You did not answer, so the default was chosen: Down (Q2). Reply "undo A-0002" to reverse it · A-0002` + undo1 + "\n[undo A-0002]",
		},
		{
			"a default with a task left", Alone, default1 + ";-1h new M-0001 title=Do ask=A-0001 of=#1", noCards,
			byDef + "Not carried out yet. " + undoIt + undo1,
		},
		{
			"a default with a command left", Alone, strings.Replace(default1, "a=Yes", "a=Yes run_a=x", 1), noCards,
			byDef + "Not carried out yet. " + undoIt + undo1,
		},
		{"an undone default", Alone, default1 + ";-1m undone A-0001", noCards, byDef + "Undone since · A-0001"},

		{"silence", Midday, default1 + ";" + q2, nil, ""},
		{"a closure on word is no news", Midday, task1 + ";-4h done M-0001 force", nil, ""},
		{"a closure before the last card", Midday, proved1 + ";-3h told - card=morning", nil, ""},
		{"one after last night's card", Midday, "-14h told - card=evening;" + proved1 + ";-3h told - card=morning", nil, "✅ T1: fine · M-0001"},
		{"a closure before the last printed card", Midday, proved1, func(in *Input) { in.LastCard = ledgertest.At("-3h") }, ""},
		{"a promise broken before the last card", Midday, broken1 + ";-1m told - card=morning", nil, ""},
		{
			"only a daily card is the last card", Midday,
			proved1 + ";-5h told - card=morning;-3h told - card=alone;-3h told - card=morning what=more;+1h told - " +
				"card=evening", nil,
			"✅ T1: fine · M-0001",
		},
		{"with no card, since midnight", Midday, "-13h new M-0001 title=Old tags=money;-11h new M-0002 title=New tags=money",
			nil, "🔴 New (money) · M-0002"},
		{"a broken promise brings the rest", Midday, broken1 + " tags=money;" + default1, alerts,
			broken + " · P-0001\n" + byDef + undoIt + "\n" + lapsed + undo1},
		{"a fall", Midday, proved1 + toldTask + ";-1h checked M-0001 result=fail", nil,
			"🔴 Broke again: T1. The task is open again · M-0001"},

		{"nothing", Evening, "", nil, "No agent ran today, as far as ulika saw."},
		{"a closure", Evening, proved1, nil, "✅ T1: fine · M-0001\n🔁 Re-verified 0 of 1 closed task: none was re-run today"},
		{"a closure on word", Evening, "-5h new M-0001 title=T1;-4h done M-0001 force", nil,
			"☑️ T1: on the agent's word, no machine check · M-0001"},
		{"a promise kept late", Evening, broken1 + ";-1m keep P-0001 msg=1 date=-30m", nil,
			broken + ", kept late at 11:30 · P-0001\n" + noClosure},
		{
			"a promise kept late on word", Evening, broken1 + ";-1m keep P-0001", nil,
			broken + ", kept late at 11:59, on the agent's word · P-0001\n" + noClosure,
		},
		{"a broken promise, dropped", Evening, broken1 + ";-1m drop P-0001", nil, broken + " · P-0001\n" + noClosure},
		{
			"the lesser news, in order", Evening,
			`-9h opinion - text=Hm;-9h ask-refused - title=Fourth;` + q1 + `;-2h drop A-0001;-5h promise P-0001 what=P1 due=+1h
			-4h amend P-0001 due=+2h;-5h new M-0001 title=Big kind=build;-4h note M-0001 text=One result=fail
			-3h note M-0001 text=Two proof_file=ok.txt;` + q2 +
				`;-1h decide A-0002 choice=a by=owner;-1h ran A-0002 what=a result=fail`, nil,
			`🔴 The command failed: Up (Q2) · A-0002
🔴 The agent promised by 14:00, not yet kept: P1 · P-0001
No task was closed.
🚧 An attempt failed: Big: One · no evidence on file · M-0001
🚧 An attempt failed: Big: Two · M-0001
▫️ Promise moved to 14:00: P1 · P-0001
▫️ Withdrawn by the agent: Q1 · A-0001
▫️ Not asked, three questions are already open: Fourth
🤖 Hm
[wake]`,
		},
		{
			"a build in work since yesterday, and a question that was shown", Evening,
			"-15h new M-0001 title=Big kind=build;-14h take M-0001;" + q1 + shown1, nil,
			"Nothing to report: no closures, no failures, no broken promises.",
		},
		{
			"each closure is re-verified once, and a fall sticks", Evening,
			`-9h new M-0001 title=T1;-8h done M-0001;-9h new M-0002 title=T2;-8h done M-0002
			-9h new M-0003 title=T3;-8h done M-0003
			-7h told - card=evening events=M-0001:#2;-7h told - card=evening events=M-0002:#4
			-7h told - card=evening events=M-0003:#6
			-6h checked M-0001 result=fail;-5h checked M-0001 result=ok;-6h checked M-0002 result=unknown
			-6h checked M-0003 result=unknown;-5h checked M-0003 result=ok pool=7`, nil,
			"🔴 Broke again: T1. The task is open again · M-0001\n" + noClosure +
				"\n🔁 Re-verified 3 of 7 closed tasks: fell 1 (no longer passing): T1, M-0001 · not checked 1: T2, M-0002",
		},

		{
			"counts, live alerts and every ask", Status, task1 + ";" + q1 + shown1 + ";-1h ask A-0002 title=Key need=hands",
			alerts,
			`Open: 1 task, 0 promises, 2 waiting for you.
🔴 Down · since 11:00
❓ Q1 a: Yes · b: No · a by default at 13:00 · A-0001
❓ Key: waiting since 11:00. When you have done it, reply "done A-0002"
▫️ T1 · M-0001` + ab1 + "\n[done A-0002]\n[wake]",
		},

		{"what can wait", Alone, default1 + ";" + q2 + ";" + broken1, alerts, ""},
		{"a relayed answer", Alone, relayed1, nil, relayed + undo1},
		{"a relayed answer that was told", Alone, relayed1 + ";-1m told - card=alone events=A-0001:#2", nil, ""},
		{"an urgent need for hands", Alone, q1 + ";-1h ask A-0002 title=Key need=hands now", nil,
			"❓ Key: waiting since 11:00. When you have done it, reply \"done A-0002\"\n[done A-0002]"},
		{"an urgent ask that was shown", Alone, q1 + " now" + shown1, nil, ""},
		{
			"a question after a gap", Alone, q1 + shown1 + ";-1h paused A-0001 why=gap", nil,
			"❓ Q1 (asked again: a reply may have been lost) · A-0001\n   a: Yes · b: No\n" +
				"   Reply a or b. No answer by 16:00 means a, which can be undone." + ab1,
		},
		{
			"with no daily cards, in a shared chat", Alone, q1,
			func(in *Input) { alerts(in); in.NoCards, in.Shared, in.Bot = true, true, "bot" },
			lapsed + "\n" + askQ1 + `Reply "a A-0001" or "b A-0001". No answer by 16:00 means a, which can be undone.` +
				ab1 + "\n[/status@bot]",
		},
	} {
		t.Run(string(c.kind)+"/"+c.name, func(t *testing.T) {
			in := input(t, words, c.events)
			if c.change != nil {
				c.change(&in)
			}
			if diff := cmp.Diff(c.want, show(Build(c.kind, in))); diff != "" {
				t.Error(diff)
			}
			if got := Urgent(in.State, in.Now, in.NoCards); c.kind == Alone && got != (c.want != "") {
				t.Errorf("Urgent is %v", got)
			}
		})
	}
}

func TestAClosureLinksToItsPageOrElseToTheBot(t *testing.T) {
	for _, c := range []struct{ proof, bot, want string }{
		{"", "", ""},
		{"", "bot", "https://t.me/bot?start=M-0001"},
		{" proof=url:https://shop.example/a", "bot", "https://shop.example/a"},
		{" proof=url:http://localhost/a", "bot", "https://t.me/bot?start=M-0001"},
	} {
		in := input(t, nil, proved1+c.proof)
		in.Bot = c.bot
		_, link, _ := strings.Cut(Build(Evening, in).Text().HTML(), `href="`)
		if link, _, _ = strings.Cut(link, `"`); link != c.want {
			t.Errorf("%+v: %q", c, link)
		}
	}
}

func TestReceiptsRecordOnlyWhatWasShown(t *testing.T) {
	receipts := func(card Card, state *ledger.State) (got []string) {
		for _, e := range card.Receipts(state, "7", ledgertest.Noon()) {
			got = append(got, strings.Join(strings.Fields(fmt.Sprint(e.Ev, " ", e.ID, " ", e.Msg, " ", e.Card, " ", e.What,
				" ", e.Events)), " "))
			if !e.Deadline.IsZero() {
				got = append(got, e.Deadline.Format("until 15:04"))
			}
		}
		return got
	}
	in := input(t, nil, default1+";"+q2+";-1h ask A-0003 title=Key need=hands")
	morning, told := Build(Morning, in), "told 7 morning [A-0001:"+ledgertest.UID(3)+"]"
	checked := input(t, nil, proved1+toldTask+";-1h checked M-0001 result=ok")
	for name, c := range map[string]struct{ got, want []string }{
		"a card": {receipts(morning, in.State),
			[]string{told, "delivered A-0002 7 []", "until 18:00", "delivered A-0003 7 []"}},
		"asks that ended since": {receipts(morning, ledgertest.Read(t, default1+";"+q2+";-1m drop A-0002")), []string{told}},
		"the rest of a card": {receipts(More(Morning, in, []string{ledgertest.UID(3)}), in.State),
			[]string{"told 7 morning more []", "delivered A-0003 7 []"}},
		"a status": {receipts(Build(Status, in), in.State), nil},
		"a check": {receipts(Build(Evening, checked), checked.State),
			[]string{"told 7 evening [M-0001:" + ledgertest.UID(4) + "]"}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMoreBringsWhatWasHidden(t *testing.T) {
	events := "-9h new M-0001 title=T1;-9h new M-0002 title=T2"
	for n := 1; n <= 12; n++ {
		events += fmt.Sprintf(";-5h promise P-%04d what=P due=-1h", n)
	}
	in := input(t, nil, events)
	in.Alerts = []Alert{{Key: "blip", What: "Blip", Since: ledgertest.At("-2h"), End: ledgertest.At("-1h")}}
	first := Build(Morning, in)
	if len(first.Lines) != MaxLines || len(first.Shown) != 10 || first.Hidden != 5 || first.Lapsed != nil ||
		!strings.HasSuffix(show(first), "P-0010\n… 5 more did not fit. Reply \"more\".\n[more|status]") {
		t.Errorf("%+v", first)
	}
	rest := More(Morning, in, first.Shown)
	want := `… Continued
🔴 Broken promise: P, promised by 11:00 · P-0011
🔴 Broken promise: P, promised by 11:00 · P-0012
▫️ T1 · M-0001
▫️ T2 · M-0002
▫️ Came and went, 10:00-11:00: Blip`
	if diff := cmp.Diff(want, rest.Text().Plain()); diff != "" || rest.Hidden != 0 || !cmp.Equal(rest.Lapsed, []string{"blip"}) {
		t.Error(diff, rest.Hidden, rest.Lapsed)
	}
	if last := More(Morning, in, append(first.Shown, rest.Shown...)); last.Lines != nil {
		t.Error(last.Lines)
	}
}

func TestMoreAddsNoQuestionAndNoFiller(t *testing.T) {
	for _, kind := range Daily() {
		if card := More(kind, input(t, nil,
			q2+";-1h new M-0001 title=T1 verify=true;-1h done M-0001;-1m told - card=evening events=M-0001:#3"),
			nil); card.Lines != nil {
			t.Errorf("%s: %s", kind, show(card))
		}
	}
	// The midday card that is being continued is not the last card.
	in := input(t, nil, proved1+";-1m told - card=midday")
	if got := show(More(Midday, in, nil)); got != "✅ T1: fine · M-0001" || Build(Midday, in).Lines != nil {
		t.Error(got)
	}
}

func TestABrokenOverrideIsToldOnDailyCardsOnly(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(dir+"/en", 0o700); err != nil {
		t.Fatal(err)
	} else if err := os.WriteFile(dir+"/en/task.tmpl", []byte("{{.Typo}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	in := input(t, templates.Load("en", dir), task1)
	if got := show(Build(Morning, in)); !strings.HasPrefix(got, "▫️ T1 · M-0001\n🔴 Your template task.tmpl is broken") {
		t.Error(got)
	}
	if got := show(Build(Status, in)) + show(More(Morning, in, nil)); strings.Contains(got, "🔴") {
		t.Error(got)
	}
}

func TestALongLineFitsWithItsIndent(t *testing.T) {
	card := Build(Alone, input(t, nil, "-1h ask A-0001 now b=No title="+strings.Repeat("t", 300)+" a="+strings.Repeat("a", 300)))
	if card.Lines[0].Width() != templates.LineWidth || card.Lines[1].Width() != templates.LineWidth {
		t.Error(card.Lines)
	}
}

func TestZeroValuesAreSilent(t *testing.T) {
	for _, kind := range append(Daily(), Status, Alone, "") {
		if card := Build(kind, Input{}); card.Kind != kind || card.Text() != "" || More(kind, Input{}, nil).Lines != nil {
			t.Errorf("%+v", card)
		}
	}
	if Urgent(nil, time.Time{}, true) || Button(templates.Writer{}, "more", "", true) != "more" ||
		len(Card{}.Receipts(nil, "1", ledgertest.Noon())) != 1 {
		t.Error("a zero value is not silent")
	}
}

func TestACommitIsProgress(t *testing.T) {
	for progress, want := range map[string]string{"-13h": "", "-30h": "for 30 h", "-90h": "for 49 h"} {
		in := input(t, templates.Load("en", ""), "-49h new M-0001 title=T1")
		in.Progress = ledgertest.At(progress)
		_, got, _ := strings.Cut(show(Build(Morning, in)), "any progress ")
		if got, _, _ = strings.Cut(got, "\n"); got != want {
			t.Errorf("with a commit at %s: got %q, want %q", progress, got, want)
		}
	}
}

func TestWorkThatWaitsForAnAgentHasAWakeButton(t *testing.T) {
	const two, taken = "-5h new M-0001 title=T1;-5h new M-0002 title=T2", "-5h new M-0001 title=T1;-1h take M-0001"
	for _, c := range []struct{ name, events, agent, want string }{
		{"two tasks share one", two, "", "[[wake] [status]]"},
		{"an agent is there", two, "working", "[[status]]"},
		{"a stop", two + ";-1h stop -", "", "[[status]]"},
		{"in work", taken, "", "[[status]]"},
		{"left half way", taken, "ended", "[[wake M-0001] [status]]"},
	} {
		for _, kind := range []Kind{Morning, Status, List} {
			in := input(t, nil, c.events)
			in.Agents = []Agent{{State: c.agent}}
			if c.agent == "ended" {
				in.Agents[0].HalfWay = in.State.Open(ledger.Task)
			}
			if got := fmt.Sprint(Build(kind, in).Buttons); got != c.want {
				t.Errorf("%s, %s: got %s, want %s", c.name, kind, got, c.want)
			}
		}
	}
}
