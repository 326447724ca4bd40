package testrunner

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite testdata/reports.golden")

// fixtures are real runs of the versions that docs/reference/runners.md lists. A hollow file has no test.
func fixtures(t testing.TB) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS("testdata"), "*.txt")
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".txt")
	}
	return names
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func describe(output string) string {
	report, ok := Read(output)
	if !ok {
		return "not read"
	}
	data, _ := json.Marshal(report)
	return strings.TrimSpace(string(data) + " " + FirstError(output))
}

func TestRealRuns(t *testing.T) {
	const golden = "testdata/reports.golden"
	var lines []string
	for _, name := range fixtures(t) {
		output := fixture(t, name)
		got := describe(output)
		if other := describe(strings.ReplaceAll(output, "\n", "\r\n")); other != got {
			t.Errorf("%s with CRLF: got %s; want %s", name, other, got)
		}
		lines = append(lines, name+" "+got+"\n")
	}
	if *update {
		if err := os.WriteFile(golden, []byte(strings.Join(lines, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range lines {
		if !strings.Contains(string(want), line) {
			t.Errorf("not in %s: %s", golden, line)
		}
	}
}

func TestCutOutputDoesNotNameEveryPass(t *testing.T) {
	for name, from := range map[string]string{
		"cargo-pass":     "\ntest result",
		"go-v-pass":      "    --- PASS: TestB/x",
		"jest-pass":      "    ✓ b",
		"node-tap-mixed": "# Subtest: lib.js",
		"pytest-named":   "PASSED test_m.py::T::test_p",
	} {
		output := fixture(t, name)
		if got, ok := Read(output[strings.Index(output, from):]); !ok || got.NamesPasses {
			t.Errorf("%s: got %+v, %v", name, got, ok)
		}
	}
}

func TestWhatTestsPrintIsNoResult(t *testing.T) {
	noise := "ERROR: connection (refused)\n    a_test.go:4: --- FAIL: TestX (0.00s)\nnot ok\n  1) first\n"
	for _, name := range []string{"go-v-pass", "pytest-v-some", "unittest-pass", "mocha-pass", "cargo-pass"} {
		got, _ := Read(noise + fixture(t, name))
		want, _ := Read(fixture(t, name))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v; want %+v", name, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct{ name, title, inSource string }{
		{"shop/cart › TestTotal/empty", "TestTotal/empty", "TestTotal"},
		{"test_m.py › T › test_x[1-2]", "test_x[1-2]", "test_x"},
		{"a.test.js › cart › adds a/b", "adds a/b", "adds a/b"},
		{"ShopTest › total(int)[1]", "total(int)[1]", "total"},
		{"demo › src/lib.rs › f (doc-test)", "f (doc-test)", ""},
	} {
		if Title(c.name) != c.title || InSource(c.name) != c.inSource {
			t.Errorf("%s: got %q, %q", c.name, Title(c.name), InSource(c.name))
		}
	}
}

func write(t *testing.T, file, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestReadFiles(t *testing.T) {
	written := time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)
	for file, want := range map[string]bool{
		"target/surefire-reports/TEST-a.xml":           true,
		"api/target/failsafe-reports/TEST-a.xml":       true,
		"libs/core/build/test-results/test/TEST-a.xml": true,
		"out/named.xml": true,
		"out/other.xml": false,
		"node_modules/x/target/surefire-reports/TEST-a.xml": false,
		"../outside.xml": false,
	} {
		dir := filepath.Join(t.TempDir(), "project")
		write(t, filepath.Join(dir, "pom.xml"), "<project/>")
		write(t, filepath.Join(dir, file), fixture(t, "junit-surefire"))
		if err := os.Chtimes(filepath.Join(dir, file), written, written); err != nil {
			t.Fatal(err)
		}
		named := []string{"./out/named.xml", "../outside.xml", "pom.xml"}
		if got, ok := ReadFiles(dir, written, named); ok != want || ok && got.Tests["ShopTest › b"] != Failed {
			t.Errorf("%s: got %+v, %v", file, got, ok)
		}
		if _, ok := ReadFiles(dir, written.Add(time.Second), named); ok {
			t.Errorf("%s: an old report was read", file)
		}
	}
}

func TestVerboseKeepsTheUsersOptions(t *testing.T) {
	stored := filepath.Join(t.TempDir(), "env")
	write(t, stored, "GOFLAGS=-mod=mod\n")
	for _, c := range []struct{ env, want []string }{
		{nil, []string{"GOFLAGS=-test.v", "PYTEST_ADDOPTS=-rfEp"}},
		{[]string{"GOENV=" + stored, "PYTEST_ADDOPTS=-x"}, []string{"GOFLAGS=-mod=mod -test.v", "PYTEST_ADDOPTS=-x -rfEp"}},
		{[]string{"GOENV=" + stored, "GOFLAGS=-race"}, []string{"GOFLAGS=-race -test.v", "PYTEST_ADDOPTS=-rfEp"}},
	} {
		if got := Verbose(c.env); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %q", c.env, got)
		}
	}
}

func TestSeveralRunsAddUp(t *testing.T) {
	for names, want := range map[string]Report{
		"go-v-pass go-v-pass":                      {Passed: 6},
		"go-unmatched go-pass":                     {},
		"go-empty pytest-empty jest-skipped":       {None: true},
		"pytest-qq-pass pytest-pass pytest-q-pass": {Passed: 6},
		"cargo-pass unittest-skipped":              {Passed: 2},
		"node-tap-hollow node-spec-pass":           {Passed: 2},
		"jest-fail vitest-pass":                    {Passed: 3, Failed: true},
	} {
		var output strings.Builder
		for name := range strings.FieldsSeq(names) {
			output.WriteString(fixture(t, name))
		}
		if got, ok := Read(output.String()); !ok || got.Passed != want.Passed || got.Failed != want.Failed ||
			got.None != want.None {
			t.Errorf("%s: got %+v, %v; want %+v", names, got, ok, want)
		}
	}
}

func TestOrdinaryOutput(t *testing.T) {
	for _, output := range []string{
		"", "ok", "OK", "PASS", "FAIL", "state=green", "3 passed the exam", "3 passed", "ok server 0.2s",
		"Ran 3 tests in 0.1s", "# pass 3", "Tests: fine", "No tests found", "✖ lint (3ms)",
		`{"Action":"pass"}`, `{"Action":"install","Package":"curl"}`,
	} {
		if got, ok := Read(output + "\n"); ok || got.Tests != nil {
			t.Errorf("%q read as %+v", output, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range fixtures(f) {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, output string) {
		r, ok := Read(output)
		if r.Passed < 0 || r.None && (r.Failed || r.Passed > 0) || !ok && r.Tests != nil {
			t.Errorf("got %+v, %v", r, ok)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, piece := range map[string]string{
		"lines": "    --- PASS: TestA/b (0.00s)\n", "short": "x\n", "spaces": " ", "digits": "1",
	} {
		output := strings.Repeat(piece, 16<<20/len(piece)) + "x"
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Read(output)
			}
		})
	}
}

func TestTheErrorOfACProgram(t *testing.T) {
	const echo = "cc -o build/t cart.c test.c\n"
	for line, want := range map[string]string{
		"t: test.c:8: main: Assertion `total(a) == 5' failed.": "t: test.c:8: main: Assertion `total(a) == 5' failed.",
		"test.c:(.text+0x4a): undefined reference to `tax'":    "undefined reference to `tax'",
		"make: *** [Makefile:3: test] Segmentation fault":      "make: *** [Makefile:3: test] Segmentation fault",
	} {
		if got := FirstError(echo + line + "\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
