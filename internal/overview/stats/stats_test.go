package stats

import (
	"fmt"
	"testing"
	"time"

	"ulika/internal/test/ledgertest"
	"ulika/ledger/proof"
)

func TestWhichWeekATimeCountsIn(t *testing.T) {
	counted := newTally(2, ledgertest.Noon(), proof.Files{}) // a Tuesday
	for offset, want := range map[string]string{
		"0h": "2026-08-03", "-36h": "2026-08-03", "-36h1s": "2026-07-27", "-204h": "2026-07-27",
		"-204h1s": "0001-01-01", "1s": "0001-01-01",
	} {
		if got := counted.weekOf(ledgertest.At(offset)).Start.Format(time.DateOnly); got != want {
			t.Errorf("%s is in the week of %s, want %s", offset, got, want)
		}
	}
}

func TestWhatIsCounted(t *testing.T) {
	const task, promise, ask = "-9h new M-1;", "-9h promise P-1 due=-2h;", "-9h ask A-1 a=x b=y;"
	for events, want := range map[string]Week{
		task:                                     {},
		task + "-1h done M-1":                    {Closed: 1},
		task + "-2h done M-1; -1h undone M-1":    {},
		task + "-1h drop M-1":                    {},
		"-90h new M-1; -80h done M-1":            {},
		promise:                                  {PromisesBroken: 1},
		promise + "-3h keep P-1":                 {PromisesKept: 1},
		promise + "-1h keep P-1":                 {PromisesBroken: 1},
		promise + "-3h drop P-1":                 {},
		ask + "-2h decide A-1 choice=a by=owner": {Settled: 1},
		ask + "-2h decide A-1 choice=a by=default; -1h undone A-1": {Settled: 1, Defaults: 1, Undone: 1},
		ask + "-2h decide A-1 choice=a by=relayed; -1h undone A-1": {Settled: 1},
	} {
		counted := newTally(1, ledgertest.Noon(), proof.Files{})
		for _, it := range ledgertest.Read(t, events).All("") {
			counted.countItem(it)
		}
		got := counted.Weeks[0]
		want.Start = got.Start
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s:\n got %+v\nwant %+v", events, got, want)
		}
	}
}
