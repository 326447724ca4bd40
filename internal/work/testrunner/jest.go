package testrunner

import "strings"

var (
	jestSummary = pattern(" total", `(Tests|Test Suites): +((?:\d+ (?:failed|skipped|todo|passed), )*)(?:\d+ of )?\d+ total$`)
	jestNothing = pattern("No tests found", `No tests found(?:, exiting with code \d| related to files changed)`)
	jestCover   = pattern("Jest: ", `Jest: .*coverage threshold`)
	jestFile    = pattern(".", `(PASS|FAIL) (\S.*\.[cm]?[jt]sx?)(?: \(\d.*\))?$`)
	jestTest    = pattern("", `(✓|✕|○|✎) (.+?)(?: \([\d.]+ m?s\))?$`)
)

// jest names every test when it runs one file or has --verbose, and otherwise its failures.
type jest struct {
	file    string
	failed  bool
	listing bool // the lines under a file are its tests, until the first message
	suites  outline
}

func (j *jest) read(line string, t *tally) {
	if m := jestSummary(line); m != nil {
		// A file that does not load fails in the line for files alone.
		n := counts(m[2], ", ")
		t.note(n["failed"] > 0)
		if m[1] == "Tests" {
			t.add(n["passed"], n["skipped"]+n["todo"], false)
		}
		*j = jest{}
	} else if m := jestFile(line); m != nil {
		*j = jest{file: strings.TrimPrefix(m[2], "./"), failed: m[1] == "FAIL", listing: true}
	} else if jestNothing(line) != nil {
		t.note(false)
	} else if jestCover(line) != nil {
		t.note(true)
	} else if j.file != "" {
		j.entry(line, t)
	}
}

func (j *jest) entry(line string, t *tally) {
	if name, ok := strings.CutPrefix(line, "  ● "); ok {
		j.listing = false
		if name == "Test suite failed to run" {
			t.broken = true
		} else if j.failed && name != "Console" && !strings.HasPrefix(name, "Cannot log after tests are done") {
			t.name(join(j.file, name), Failed)
		}
		return
	}
	indent, text := indented(line)
	j.listing = j.listing && indent > 0
	if !j.listing {
		return
	}
	m := jestTest(text)
	if m == nil {
		j.suites.open(indent, text)
		return
	}
	title := m[2]
	if resultOf(m[1]) == Skipped {
		_, title, _ = strings.Cut(title, " ") // after "skipped" or "todo"
	}
	t.name(join(j.file, j.suites.name(indent, title)), resultOf(m[1]))
}
