package testrunner

var toxFailed = pattern(": ", `ERROR: +\S+: commands failed$|  \S+: FAIL code -?\d+ \(`)

// tox passes on what its runner prints, and adds that an environment failed.
type tox struct{}

func (tox) read(line string, t *tally) {
	if t.seen && toxFailed(line) != nil {
		t.note(true)
	}
}
