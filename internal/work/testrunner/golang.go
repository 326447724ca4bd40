package testrunner

import (
	"encoding/json"
	"maps"
	"strings"
)

var (
	goResult  = pattern("--- ", `(?: *|\S.*)--- (PASS|FAIL|SKIP): (\S+) \(\d+\.\d+s\)$`)
	goPassed  = pattern("ok  \t", `ok  \t(\S+)\t(?:\d+\.\d+s|\(cached\))`)
	goFailed  = pattern("FAIL\t", `FAIL\t(\S+)(?:\t\d+\.\d+s| (\[\w+ failed\]))`)
	goNothing = pattern("", `\?   \t\S+\t\[no test files\]$|\t\S+\t\tcoverage: 0\.0% of statements|no packages to test$`)
)

// goTest reads go test, plain, with -v or with -json.
type goTest struct {
	current goPackage             // plain output comes one package at a time
	open    map[string]*goPackage // JSON events of packages interleave
	tested  bool                  // some package's tests have been added
}

type goPackage struct {
	results  map[string]Result // only failures, unless go was asked to name every test
	started  int
	finished int
	unbuilt  bool
	panicked bool
	empty    bool // no test ran, though a parent may pass when -run matched none of its subtests
}

func (g *goTest) read(line string, t *tally) {
	if strings.HasPrefix(line, `{"`) {
		g.event(line, t)
		return
	}
	g.current.notice(line)
	if strings.HasPrefix(line, "=== RUN   ") {
		g.current.started++
	} else if m := goResult(line); m != nil {
		g.current.result(m[2], resultOf(m[1]))
		if strings.HasPrefix(line, "--- FAIL") {
			t.note(true)
		}
	} else if m := goPassed(line); m != nil {
		g.tested = true
		g.current.end(m[1], false, t)
	} else if m := goFailed(line); m != nil {
		g.current.unbuilt = m[2] != ""
		g.tested = g.tested || len(g.current.results) > 0
		g.current.end(m[1], true, t)
	} else if strings.ContainsAny(line[:1], "?\tn") && goNothing(line) != nil {
		t.note(false)
	}
}

func (g *goTest) event(line string, t *tally) {
	var e struct{ Action, Package, Test, Output string }
	if !strings.Contains(line, `"Action":`) || json.Unmarshal([]byte(line), &e) != nil || e.Package == "" {
		return
	}
	if g.open == nil {
		g.open = map[string]*goPackage{}
	}
	p := g.open[e.Package]
	if p == nil {
		p = &goPackage{}
		g.open[e.Package] = p
	}
	switch e.Action {
	case "run":
		p.started++
	case "output":
		p.notice(strings.TrimSuffix(e.Output, "\n"))
	case "pass", "fail", "skip":
		if e.Test != "" {
			p.result(e.Test, resultOf(e.Action))
			t.failed = t.failed || e.Action == "fail"
			return
		}
		// Events name every test, so a package without any ran none.
		p.empty = p.empty || len(p.results) == 0
		p.end(e.Package, e.Action == "fail", t)
	}
}

func (p *goPackage) notice(line string) {
	p.empty = p.empty || line == "testing: warning: no tests to run" || strings.HasSuffix(line, " [no tests to run]")
	p.panicked = p.panicked || strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

func (p *goPackage) result(name string, result Result) {
	if p.results == nil {
		p.results = map[string]Result{}
	}
	p.results[name] = worse(p.results[name], result)
	p.finished++
}

func (p *goPackage) end(path string, failed bool, t *tally) {
	if p.empty {
		clear(p.results)
	}
	if !failed { // so a line that says otherwise was printed by a test
		maps.DeleteFunc(p.results, func(_ string, result Result) bool { return result == Failed })
	}
	n := nameGoTests(path, p.results, t)
	t.add(n[Passed], n[Skipped], failed)
	if failed && (p.panicked || n[Failed] == 0 || p.started > p.finished) {
		t.addBroken()
	}
	// Without -v no test is seen to start, and in output that was cut not all are.
	if !p.empty && !p.unbuilt && (p.started == 0 || p.started != p.finished) {
		t.unnamed = true
		t.ran = t.ran || len(p.results) == 0
	}
	*p = goPackage{}
}

// nameGoTests names a package's tests and counts them. It counts no parent that
// passed, since go passes one even when all its subtests were skipped.
func nameGoTests(path string, results map[string]Result, t *tally) map[Result]int {
	type subtests struct{ passed, failed bool }
	below := map[string]subtests{}
	for name, result := range results {
		for _, parent := range goParents(name) {
			s := below[parent]
			s.failed = s.failed || result == Failed
			below[parent] = s
		}
	}
	for name, result := range results {
		if _, isParent := below[name]; !isParent && result == Passed {
			for _, parent := range goParents(name) {
				below[parent] = subtests{passed: true, failed: below[parent].failed}
			}
		}
	}
	n := map[Result]int{}
	for name, result := range results {
		s, isParent := below[name]
		switch {
		case s.failed:
			continue
		case !isParent || result == Failed:
			n[result]++
		case !s.passed:
			result = Skipped
		}
		t.name(join(path, name), result)
	}
	return n
}

func goParents(name string) []string {
	// The limit keeps a name that is all slashes from costing its length squared.
	const deepest = 16
	var parents []string
	for i := 0; i < len(name) && len(parents) < deepest; i++ {
		if name[i] == '/' {
			parents = append(parents, name[:i])
		}
	}
	return parents
}
