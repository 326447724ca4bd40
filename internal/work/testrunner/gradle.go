package testrunner

var (
	gradleTest   = pattern("> Task ", `> Task \S*:(?:test|\w+Test)(?: (FAILED|NO-SOURCE|SKIPPED|UP-TO-DATE|FROM-CACHE))?$`)
	gradleBroken = pattern("> Task ", `> Task \S*:compile\w* FAILED$`)
	gradleTotal  = pattern(" completed, ", `(\d+) tests? completed, (\d+) failed(?:, (\d+) skipped)?$`)
)

// gradle counts tests only when one fails. The names are in its report files.
type gradle struct{}

func (gradle) read(line string, t *tally) {
	if gradleBroken(line) != nil {
		t.addBroken()
	} else if m := gradleTotal(line); m != nil {
		t.add(number(m[1])-number(m[2])-number(m[3]), number(m[3]), true)
	} else if m := gradleTest(line); m != nil {
		if m[1] == "NO-SOURCE" || m[1] == "SKIPPED" {
			t.note(false)
		} else {
			t.addUncounted(m[1] == "FAILED")
		}
	}
}
