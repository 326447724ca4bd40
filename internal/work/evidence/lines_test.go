package evidence

import (
	"slices"
	"strings"
	"testing"
)

func split(text string) []string { return slices.Collect(strings.Lines(text)) }

func TestWhetherAChangeOnlyAddsTests(t *testing.T) {
	const python = "import unittest\n\nclass T:\n    def test_a(self):\n        check(1)\n"
	const rust = "mod tests {\n    #[test]\n    fn a() {\n        check(1);\n    }\n}\n"
	for _, c := range []struct {
		name, before, old, with string
		want                    bool
	}{
		{"a test at the end", python, "check(1)\n", "check(1)\n\n    def test_b(self):\n        check(2)\n", true},
		{"an import", python, "import unittest\n", "import os\nimport unittest\n", true},
		{"a test before another", rust, "    #[test]\n", "    #[test]\n    fn b() {\n    }\n\n    #[test]\n", true},
		{"a test after another", rust, "    }\n}\n", "    }\n\n    #[test]\n    fn b() {\n        check(2);\n    }\n}\n", true},
		{"a changed line", python, "check(1)", "check(2)", false},
		{"an early return", python, "        check(1)", "        return\n        check(1)", false},
		{"a skip", python, "    def test_a", "    @unittest.skip('no')\n    def test_a", false},
		{"a skip after a new test", python, "    def test_a", "    def test_b(self):\n        pass\n    @unittest.skip('no')\n    def test_a", false},
		{"an ignore", rust, "    fn a", "    #[ignore]\n    fn a", false},
		{"a second test of the same name", python, "check(1)\n", "check(1)\n    def test_a(self):\n        pass\n", false},
	} {
		if got := onlyAddsTests(split(c.before), split(strings.Replace(c.before, c.old, c.with, 1))); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestRustTestsAreSwappedAndTheWorkStays(t *testing.T) {
	source := func(example, body, tests string) string {
		return "/// Adds.\n/// ```\n/// " + example + "\n/// ```\npub fn total() -> &'static str {\n    " + body + "\n}\n" + tests
	}
	module := func(assertion string) string {
		return "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        " + assertion + " // }\n    }\n}\n"
	}
	for _, c := range []struct{ name, code, tests, want string }{
		{"a changed test", source("e", `"{"`, module("old")), source("e", "new", module("new")), source("e", `"{"`, module("new"))},
		{"a new module", source("e", "old", ""), source("e", "new", module("new")), source("e", "old", module("new"))},
		{"a removed module", source("e", "old", module("old")), source("e", "new", ""), source("e", "old", "")},
		{"an example", source("old", "old", ""), source("new", "new", ""), source("new", "old", "")},
		{"work after the module", module("old") + "fn f() { old }\n", module("new") + "fn f() { new }\n", module("new") + "fn f() { old }\n"},
	} {
		if got := splitRust(split(c.code)).withTestsOf(splitRust(split(c.tests))); got != c.want {
			t.Errorf("%s: got\n%s", c.name, got)
		}
	}
}
