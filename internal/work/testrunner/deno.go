package testrunner

import "strings"

var (
	denoFile    = pattern("running ", `running \d+ tests? from (.+)$`)
	denoTest    = pattern(" ...", `( *)(.+?) \.\.\.(?: (ok|FAILED|ignored|cancelled)( \(due to .*?\))?(?: \(\d[\wµ.]+\))?)?$`)
	denoSummary = pattern(" | ", `(ok|FAILED) \| (\d+ passed.*) \(\d[\wµ.]+\)$`)
)

// deno reads deno test.
type deno struct {
	file  string
	steps outline
}

func (d *deno) read(line string, t *tally) {
	if m := denoFile(line); m != nil {
		*d = deno{file: strings.TrimPrefix(m[1], "./")}
	} else if m := denoSummary(line); m != nil {
		n := counts(m[2], " | ")
		t.add(n["passed"], n["ignored"], m[1] == "FAILED")
		*d = deno{}
	} else if line == "error: No test modules found" {
		t.note(false)
	} else if strings.HasPrefix(line, "Uncaught error from ") && strings.HasSuffix(line, " FAILED") {
		t.broken = true
	} else if m := denoTest(line); m != nil && d.file != "" {
		switch {
		case m[3] == "":
			d.steps.open(len(m[1]), m[2])
		case m[4] == "":
			t.name(join(d.file, d.steps.name(len(m[1]), m[2])), resultOf(m[3]))
		}
	}
}
