package testrunner

var (
	gotestsumTest = pattern("=== ", `=== (FAIL|SKIP): (\S+) (\S*)(?: \(re-run \d+\))? \((\d+\.\d+s|unknown)\)$`)
	gotestsumDone = pattern("DONE ", `DONE (?:\d+ runs, )?(\d+ tests?(?:, \d+ [a-z]+)*) in \d\S*s$`)
)

// gotestsum reads the closing summary, which names failures and skips.
type gotestsum struct {
	golang   *goTest // some formats pass on what go test printed, and that says more
	packages map[string]map[string]Result
	broken   bool
}

func (g *gotestsum) read(line string, t *tally) {
	if m := gotestsumTest(line); m != nil {
		g.broken = g.broken || m[3] == "" || m[4] == "unknown"
		if g.packages == nil {
			g.packages = map[string]map[string]Result{}
		}
		if g.packages[m[2]] == nil {
			g.packages[m[2]] = map[string]Result{}
		}
		if m[3] != "" {
			g.packages[m[2]][m[3]] = resultOf(m[1])
		}
	} else if m := gotestsumDone(line); m != nil {
		n := counts(m[1], ", ")
		failures := n["failure"] + n["failures"]
		if !g.golang.tested {
			for path, results := range g.packages {
				nameGoTests(path, results, t)
			}
			t.add(n["test"]+n["tests"]-n["skipped"]-failures, n["skipped"], failures > 0)
		}
		if g.broken || g.golang.current.panicked {
			t.addBroken()
		}
		*g.golang = goTest{}
		*g = gotestsum{golang: g.golang}
	}
}
