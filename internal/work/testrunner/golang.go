package testrunner

import (
	"encoding/json"
	"strings"
)

var (
	goResult  = pattern(` *--- (PASS|FAIL|SKIP): (\S+) \(\d+\.\d+s\)$`)
	goPassed  = pattern(`ok  \t\S+\t(?:\d+\.\d+s|\(cached\))`)
	goFailed  = pattern(`FAIL\t\S+(?:\t\d+\.\d+s| \[\w+ failed\])|--- FAIL: \S+ \(\d+\.\d+s\)$`)
	goNothing = pattern(`\?   \t\S+\t\[no test files\]$|\t\S+\t\tcoverage: 0\.0% of statements|no packages to test$`)
)

// goTest reads go test, plain, with -v or with -json.
type goTest struct {
	current goPackage             // plain output comes one package at a time
	open    map[string]*goPackage // JSON events of packages interleave
}

type goPackage struct {
	passed  map[string]bool // by test; empty unless go was asked to name them
	parents map[string]bool
	empty   bool // no test ran, though a parent may pass when -run matched none of its subtests
}

func (g *goTest) read(line string, t *tally) {
	if strings.HasPrefix(line, `{"`) {
		g.event(line, t)
		return
	}
	if m := goResult(line); m != nil {
		g.current.result(m[2], m[1] == "PASS")
	}
	g.current.notice(line)
	switch {
	case goPassed(line) != nil:
		g.current.end(false, t)
	case goFailed(line) != nil:
		t.add(0, true)
		if strings.HasPrefix(line, "FAIL") {
			g.current.end(true, t)
		}
	case goNothing(line) != nil:
		t.add(0, false)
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
	case "output":
		p.notice(strings.TrimSuffix(e.Output, "\n"))
	case "pass", "fail", "skip":
		if e.Test != "" {
			p.result(e.Test, e.Action == "pass")
			t.failed = t.failed || e.Action == "fail"
			return
		}
		// Events name every test, so a package without any ran none.
		p.empty = p.empty || len(p.passed) == 0
		p.end(e.Action == "fail", t)
	}
}

func (p *goPackage) notice(line string) {
	if line == "testing: warning: no tests to run" || strings.HasSuffix(line, " [no tests to run]") {
		p.empty = true
	}
}

func (p *goPackage) result(name string, passed bool) {
	if p.passed == nil {
		p.passed, p.parents = map[string]bool{}, map[string]bool{}
	}
	p.passed[name] = passed
	// The limit keeps a name that is all slashes from costing its length squared.
	const deepest = 16
	for i, depth := 0, 0; i < len(name) && depth < deepest; i++ {
		if name[i] == '/' {
			p.parents[name[:i]] = true
			depth++
		}
	}
}

// end counts only tests without subtests: go passes a parent even when all its
// subtests were skipped.
func (p *goPackage) end(failed bool, t *tally) {
	n := 0
	for name, passed := range p.passed {
		if passed && !p.parents[name] && !p.empty {
			n++
		}
	}
	t.add(n, failed)
	t.ran = t.ran || len(p.passed) == 0 && !p.empty
	*p = goPackage{}
}
