package testrunner

// tally gathers what the readers find. A reader names a run's tests and then adds the run.
type tally struct {
	seen    bool // a runner spoke
	ran     bool // some test ran, counted or not
	failed  bool
	broken  bool
	passed  int
	skipped int
	tests   map[string]Result
	named   int  // passes named since the last run was added
	unnamed bool // some test passed that has no name here
}

// name records a test. A line that looks like a test does not alone show that a runner spoke.
func (t *tally) name(name string, result Result) {
	if t.tests == nil {
		t.tests = map[string]Result{}
	}
	t.tests[name] = worse(t.tests[name], result)
	if result == Passed {
		t.named++
	}
}

// add records a run by the runner's own counts.
func (t *tally) add(passed, skipped int, failed bool) {
	t.note(failed)
	t.ran = t.ran || passed > 0
	t.passed += max(passed, 0)
	t.skipped += skipped
	t.unnamed = t.unnamed || t.named < passed
	t.named = 0
}

// note records that a runner spoke, without counts.
func (t *tally) note(failed bool) {
	t.seen = true
	t.failed = t.failed || failed
}

// addUncounted records a run whose passes are neither counted nor named.
func (t *tally) addUncounted(failed bool) {
	t.note(failed)
	t.ran = true
	t.unnamed = true
}

// addBroken records a failure outside any test.
func (t *tally) addBroken() {
	t.note(true)
	t.broken = true
}

func (t *tally) report() (Report, bool) {
	if !t.seen {
		return Report{}, false
	}
	failed := t.failed || t.broken
	return Report{
		Passed:      t.passed,
		Skipped:     t.skipped,
		Failed:      failed,
		None:        !failed && !t.ran,
		Broken:      t.broken,
		Tests:       t.tests,
		NamesPasses: !t.unnamed,
	}, true
}

func worse(a, b Result) Result {
	if a == Failed || a == Skipped && b != Failed {
		return a
	}
	return b
}
