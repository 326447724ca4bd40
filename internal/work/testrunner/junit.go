package testrunner

import (
	"encoding/xml"
	"strings"
)

type junitSuite struct {
	Suites []junitSuite `xml:"testsuite"`
	Cases  []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
}

// readPrintedJUnit reads the reports in a text, up to the first that is damaged.
// whole is false if there is such a one.
func readPrintedJUnit(text string, t *tally) (whole bool) {
	for {
		start := strings.Index(text, "<testsuite")
		if start < 0 {
			return true
		}
		decoder := xml.NewDecoder(strings.NewReader(text[start:]))
		var suite junitSuite
		if decoder.Decode(&suite) != nil {
			return false
		}
		suite.add(t)
		text = text[start+int(decoder.InputOffset()):]
	}
}

func (s junitSuite) add(t *tally) {
	for _, inner := range s.Suites {
		inner.add(t)
	}
	n := map[Result]int{}
	for _, c := range s.Cases {
		result := c.result()
		if result == Failed && c.isNoTest() {
			t.addBroken()
			continue
		}
		n[result]++
		t.name(join(c.Class, c.Name), result)
	}
	t.add(n[Passed], n[Skipped], n[Failed] > 0)
}

func (c junitCase) result() Result {
	switch {
	case c.Failure != nil || c.Error != nil:
		return Failed
	case c.Skipped != nil:
		return Skipped
	}
	return Passed
}

// isNoTest knows the entries that stand for a class or module that could not be set up.
func (c junitCase) isNoTest() bool {
	switch c.Name {
	case "", "initializationError", "classMethod":
		return true
	}
	return c.Error != nil && (c.Name == c.Class || c.Error.Message == "collection failure")
}
