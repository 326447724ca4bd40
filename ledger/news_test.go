package ledger

import (
	"strings"
	"testing"
	"time"
)

// topics lists the news, with ! after what is urgent.
func topics(news []News) string {
	var all []string
	for _, n := range news {
		all = append(all, string(n.Topic)+flags("!", n.Urgent()))
	}
	return strings.Join(all, " ")
}

func TestWhatIsNews(t *testing.T) {
	promise := Event{Ev: "promise", ID: "P-1", Due: at(day)}
	for _, c := range []struct {
		origin  Event
		history []Event
		want    string
	}{
		{task("M-1"), []Event{NewTake(), NewNote(""), {Ev: "amend", Due: noon()}, NewDrop("", "")}, ""},
		{task("M-1"), []Event{{Ev: "note", ProofFile: "f"}, {Ev: "note", Result: "fail"}}, "attempt attempt"},
		{task("M-1"), []Event{NewDone(), NewDone(), NewChecked("ok", "", "")}, "closure rechecked"},
		{task("M-1"), []Event{NewDone(), NewChecked("fail", "", "")}, "fell!"},
		{promise, []Event{NewAmend(""), NewKeep("1/2")}, ""},
		{promise, []Event{{Ev: "amend", Due: at(2 * day)}, NewDrop("", "")}, "due-moved"},
		{promise, []Event{NewKeep("")}, "kept-on-word"},
		{promise, []Event{{Ev: "keep", Msg: "1/2", Force: true}}, "kept-on-word"},
		{promise, []Event{NewBroken("ill")}, "broken!"},
		{question(), []Event{decided("a", ByOwner), ran("a", "ok")}, ""},
		{question(), []Event{decided("a", ByDefault), ran("a", "unknown")}, "defaulted! command-failed"},
		{question(), []Event{decided("a", ByRelay)}, "relayed!"},
		{question(), []Event{NewDrop("", "")}, "withdrawn"},
		{question(), []Event{NewDrop(ByOwner, "")}, ""},
		{question(), []Event{NewDrop(ByUlika, "")}, ""},
		{question(), []Event{NewOpinion("o"), when(-2*time.Hour, NewAskRefused("t", "")), NewSent("1/2")}, "not-asked opinion"},
		{question(), []Event{NewOpinion("o"), NewTold("", "", []string{uid(2)})}, ""},
	} {
		s, _ := itemOf(t, c.origin, c.history...)
		equal(t, brief(c.history), topics(s.News(noon())), c.want)
	}
}

func TestHowLongNewsLasts(t *testing.T) {
	const longAgo = -Memory - time.Second
	own := func(d time.Duration) []Event { return []Event{when(d, task("M-1")), when(d, on("M-1", NewDone()))} }
	closed := func(d time.Duration) []Event { return []Event{foreign(own(d)[0]), foreign(own(d)[1])} }
	byDefault := on("A-1", decided("a", ByDefault))
	told := func(card string) Event { return NewTold("", card, []string{"A-0001:" + uid(2)}) }
	evening := func(d time.Duration) Event { return when(d, NewTold("", "evening", nil)) }
	broken := when(-50*day, Event{Ev: "promise", ID: "P-1", Due: at(longAgo)})
	keep := on("P-1", NewKeep("1/2"))
	for name, c := range map[string]struct {
		events []Event
		want   string
	}{
		"a day before any card":        {closed(-day), "closure"},
		"longer before":                {closed(-day - time.Second), ""},
		"a day before the first card":  {append(closed(-5*day), evening(-day), evening(-4*day)), "closure"},
		"before a morning card":        {append(closed(-5*day), when(-4*day, NewTold("", "morning", nil))), "closure"},
		"before a card that failed":    {append(closed(-5*day), when(-4*day, NewSessionClosed())), "closure"},
		"long before one":              {append(closed(-6*day), when(-4*day, NewSessionClosed())), ""},
		"closed by ulika, no card yet": {own(-5 * day), "closure"},
		"the first card is ahead":      {append(closed(-day), evening(day)), "closure"},
		"within memory":                {append(closed(-Memory), evening(-40*day)), "closure"},
		"beyond memory":                {append(closed(longAgo), evening(-40*day)), ""},
		"an untold default":            {[]Event{question(), when(longAgo, byDefault)}, "defaulted!"},
		"a foreign one":                {[]Event{question(), when(longAgo, foreign(byDefault))}, ""},
		"told, and old":                {[]Event{question(), when(longAgo, byDefault), told("")}, ""},
		"told, and recent":             {[]Event{question(), when(-9*day, byDefault), told("")}, "defaulted"},
		"told in the evening":          {[]Event{question(), byDefault, told("evening"), told("")}, ""},
		"broken and open":              {[]Event{broken}, "broken!"},
		"broken and kept":              {[]Event{broken, keep}, "broken!"},
		"in another's history":         {[]Event{broken, foreign(on("P-1", NewBroken(""))), foreign(keep)}, ""},
		"seen by ulika":                {[]Event{broken, on("P-1", NewBroken("")), foreign(keep)}, "broken!"},
	} {
		equal(t, name, topics(stateOf(t, c.events...).News(noon())), c.want)
	}
}

func TestWhenTheOwnerWasTold(t *testing.T) {
	told := func(d time.Duration) Event { return when(d, NewTold("", "", []string{"A-0001:" + uid(2), "M-0001:x"})) }
	s, ask := itemOf(t, question(), decided("a", ByDefault), told(-2*day), told(-day), told(-3*day), told(-36*time.Hour))
	equal(t, "first", ask.ToldAt(ask.End), at(-3*day))
	equal(t, "a day after the last", ask.ToldLongAgo(noon()), true)
	equal(t, "sooner", ask.ToldLongAgo(at(-1)), false)
	equal(t, "delivered", s.Delivered(), true)
	equal(t, "oldest first", s.Standalone(EvTold)[0].TS, at(-3*day))
	s, ask = itemOf(t, question(), decided("a", ByDefault), foreign(NewTold("", "", nil)))
	equal(t, "never", flags("told", !ask.ToldAt(ask.End).IsZero(), "long ago", ask.ToldLongAgo(noon()), "delivered",
		s.Delivered()), "")
}
