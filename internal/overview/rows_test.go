package overview

import (
	"strings"
	"testing"

	"ulika/cards"
	"ulika/internal/test/ledgertest"
	"ulika/internal/tick"
	"ulika/internal/tick/jobs"
	"ulika/templates"
)

func viewOf(t *testing.T, events string) view {
	t.Helper()
	now := ledgertest.Noon()
	return view{
		Source: Source{Cards: tick.Cards{Memory: &jobs.Memory{}}},
		Input:  cards.Input{State: ledgertest.Read(t, events), Now: now},
		write:  templates.Load("en", "").At(now),
	}
}

func marksAndIDs(rows []Row) string {
	var all []string
	for _, row := range rows {
		all = append(all, row.Mark+row.ID)
	}
	return strings.Join(all, " ")
}

func TestARowSaysOneStatus(t *testing.T) {
	const ask = "; -1h ask A-1 task=M-1 a=x b=y"
	for history, want := range map[string]string{
		"-2h note M-1":                         "",
		"-2h take M-1":                         "in work",
		"-25h take M-1":                        "stalled",
		"-2h take M-1" + ask:                   "waits on",
		"-30h take M-1; -2h stalled M-1" + ask: "waits on",
		"-2h later M-1 due=24h" + ask:          "put off",
	} {
		rows, _, _ := viewOf(t, "-40h new M-1 title=Fix;"+history).queue(Query{Limit: DefaultLimit})
		why := rows[len(rows)-1].Why
		for _, status := range []string{"in work", "stalled", "waits on", "put off"} {
			if strings.Contains(why, status) != (status == want) {
				t.Errorf("after %s the row says %q, want the status %q", history, why, want)
			}
		}
	}
}

func TestWhatAQueryShowsOfTheQueue(t *testing.T) {
	v := viewOf(t, `-9h new M-1 title=Ёлка project=shop; -8h new M-2 title=Logo project=site; -7h new M-3 title=Logo
		-6h promise P-1 due=-1h project=site; -5h promise P-2 due=30m; -4h promise P-3 due=9h project=site
		-3h ask A-1 a=x b=y; -2h ask A-2 need=hands project=site`)
	const pinned = "❓A-0001 🙌A-0002 💔P-0001 🔥P-0002 🤝P-0003 "
	for name, c := range map[string]struct {
		query  Query
		want   string
		hidden int
	}{
		"everything":             {Query{Limit: 9}, pinned + "M-0001 M-0002 M-0003", 0},
		"a page":                 {Query{Limit: 1, Offset: 1}, pinned + "M-0002", 2},
		"past the end":           {Query{Limit: 2, Offset: 8}, pinned + "M-0003", 2},
		"a word":                 {Query{Limit: 9, Search: "елка"}, pinned + "M-0001", 0},
		"a word and a project":   {Query{Limit: 9, Search: "logo site"}, pinned + "M-0002", 0},
		"an id as people type":   {Query{Limit: 9, Search: "m3"}, pinned + "M-0003", 0},
		"limited to one project": {Query{Limit: 9, Project: "shop"}, "❓A-0001 🔥P-0002 M-0001 M-0003", 0},
		"all projects":           {Query{Limit: 9, Project: "all"}, pinned + "M-0001 M-0002 M-0003", 0},
	} {
		rows, _, hidden := v.queue(c.query)
		if got := marksAndIDs(rows); got != c.want || hidden != c.hidden {
			t.Errorf("%s: got %s and %d hidden, want %s and %d", name, got, hidden, c.want, c.hidden)
		}
	}
}

func TestWhichDecisionsAreShownAsTakenWithoutTheOwner(t *testing.T) {
	for history, want := range map[string]string{
		"-47h decide A-1 choice=a by=default":                   "⚖️A-0001",
		"-48h decide A-1 choice=a by=default":                   "",
		"-1h decide A-1 choice=a by=relayed":                    "🗣A-0001",
		"-1h decide A-1 choice=a by=owner":                      "",
		"-2h decide A-1 choice=a by=default; -1h confirmed A-1": "",
		"-2h decide A-1 choice=a by=default; -1h undone A-1":    "",
	} {
		if got := marksAndIDs(viewOf(t, "-60h ask A-1 a=x b=y;"+history).decidedWithoutOwner(Query{})); got != want {
			t.Errorf("%s: got %q, want %q", history, got, want)
		}
	}
}

func TestWhichTasksAreInTrouble(t *testing.T) {
	for history, want := range map[string]string{
		"-2h done M-1; -1h checked M-1 result=fail":       "🔴M-0001",
		"-6h promise P-1 due=-1h; -5h promise P-2 due=1h": "💔P-0001",
		"-2h done M-1; -1h undone M-1":                    "",
		"-47h done M-1 commit=abc":                        "",
		"-48h done M-1 commit=abc":                        "🌿M-0001",
		"-48h done M-1 commit=abc; -1h landed M-1":        "",
	} {
		if got := marksAndIDs(viewOf(t, "-60h new M-1;"+history).trouble(Query{}, nil).Rows); got != want {
			t.Errorf("%s: got %q, want %q", history, got, want)
		}
	}
}

func TestWhichQueriesAreRefused(t *testing.T) {
	for q, refused := range map[Query]bool{
		{Limit: 1}: false, {Limit: maxLimit}: false, {Limit: 0}: true, {Limit: maxLimit + 1}: true,
		{Limit: 1, Offset: -1}: true, {Limit: 1, Older: -1}: true, {Limit: 1, Search: strings.Repeat("x", 1001)}: true,
	} {
		if err := q.check(); (err != nil) != refused {
			t.Errorf("%+v: %v", q, err)
		}
	}
}
