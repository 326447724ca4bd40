package evidence

import (
	"strings"
	"testing"
)

func TestWhetherTestsAreWeakened(t *testing.T) {
	const tax = "CHECK(tax(100) == 20);\n"
	const before = "#include \"a.h\"\nint main(void) {\nCHECK(is(\"http://a\"));\n" + tax + "return failed;\n}\n"
	for _, c := range []struct {
		name, old, with string
		want            bool
	}{
		{"another value", "100) == 20", "200) == 50", false},
		{"another string", "http://a", "/* b */", false},
		{"a rename", "tax", "duty", false},
		{"another argument", tax, "rate r = eu();\nCHECK(tax(100, r) == 20);\n", false},
		{"another import", "#include \"a.h\"\n", "", false},
		{"a new test that ends well", "int main", "int other(void) {\nreturn 0;\n}\nint main", false},
		{"removed", tax, "", true},
		{"replaced by another", tax, "CHECK(discount(200) == 180);\n", true},
		{"commented out", tax, "//" + tax, true},
		{"in a block comment", tax, "/*\n" + tax + "*/\n", true},
		{"turned off", tax, "#if 0\n" + tax + "#endif\n", true},
		{"behind a return", tax, "return 0;\n" + tax, true},
		{"it only logs", "CHECK(tax", "log(tax", true},
		{"its failure is dropped", "return failed", "return 0", true},
	} {
		code := readTestCode(testTexts{before, strings.Replace(before, c.old, c.with, 1)})
		if got := code.weakened(); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestWhetherATestWasRenamed(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"def old():\n  assert tax(100) == 20", "def new():\n  assert duty(100) == 20", true},
		{"def old():\n  assert tax(100) == 20", "def new():\n  assert discount(200) == 180", false},
		{"test('old', () => expect(shop.tax(100)).toBe(20))", "test('new', () => expect(shop.duty(100)).toBe(20))", true},
		{"test('old', () => expect(await my.shop.tax(1)).toBe(2))", "test('new', () => expect(await my.shop.off(3)).toBe(4))", false},
	} {
		if got := readTestCode(testTexts{c.before, c.after}).renamed("old", "new"); got != c.want {
			t.Errorf("%q to %q: got %t", c.before, c.after, got)
		}
	}
}

func TestWhatAChangeDoesToTheValuesOfTests(t *testing.T) {
	const before = "assert(total(a, 0) == 0);\n"
	for after, want := range map[string][3]bool{ // only renames, keeps the values, silenced
		"assert(sum(a, 0) == 0);\n":                          {true, true, false},
		"assert(sum(a, 0) == 0);\nassert(sum(a, 2) == 5);\n": {false, true, false},
		"assert(total(a, 2) == 5);\n":                        {false, false, false},
		"// " + before + "assert(total(a, 2) == 5);\n":       {false, false, true},
		"#if 0\n" + before + "#endif\n":                      {false, false, true},
	} {
		code := readTestCode(testTexts{before, after})
		if got := [3]bool{code.onlyRenames(), code.keepsValues(), code.silenced()}; got != want {
			t.Errorf("%q: got %v", after, got)
		}
	}
}
