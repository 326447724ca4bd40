package testrunner

var (
	// The line for a class goes on with its time, and the total does not.
	mavenTotal = pattern("Tests run: ",
		`(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$`)
	mavenNothing = pattern("[INFO] ", `\[INFO\] (?:No tests to run|Tests are skipped)\.$`)
	mavenBroken  = pattern("[ERROR] ",
		`\[ERROR\] (?:COMPILATION ERROR|.*The forked VM terminated|Failed to execute goal \S+-compiler-)`)
	mavenFailed = pattern("[ERROR] ", `\[ERROR\] Failed to execute goal `)
)

// maven reads Surefire's and Failsafe's totals. The names are in their report files.
type maven struct{}

func (maven) read(line string, t *tally) {
	if m := mavenTotal(line); m != nil {
		failed := number(m[2]) + number(m[3])
		t.add(number(m[1])-failed-number(m[4]), number(m[4]), failed > 0)
	} else if mavenNothing(line) != nil {
		t.note(false)
	} else if mavenBroken(line) != nil {
		t.addBroken()
	} else if t.seen && mavenFailed(line) != nil {
		t.note(true)
	}
}
