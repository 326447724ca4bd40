package testrunner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fixtures are real runs of Go 1.26, pytest 9.1, Python 3.11 and 3.12, Jest 30,
// Vitest 3.2, Node 20, cargo 1.95, Mocha 12 and tape 5. A hollow file has no test.
var fixtures = map[string]Report{
	"cargo-broken":         {Failed: true},
	"cargo-crash":          {Failed: true},
	"cargo-empty":          {None: true},
	"cargo-fail":           {Passed: 1, Failed: true},
	"cargo-pass":           {Passed: 2},
	"cargo-q-pass":         {Passed: 2},
	"cargo-skipped":        {None: true},
	"cargo-unmatched":      {None: true},
	"go-broken":            {Failed: true},
	"go-cached":            {},
	"go-cover-empty":       {None: true},
	"go-empty":             {None: true},
	"go-fail":              {Failed: true},
	"go-here-unmatched":    {None: true},
	"go-json-broken":       {Failed: true},
	"go-json-empty":        {None: true},
	"go-json-fail":         {Passed: 1, Failed: true},
	"go-json-pass":         {Passed: 3},
	"go-json-skipped":      {None: true},
	"go-json-unmatched":    {None: true},
	"go-missing":           {Failed: true},
	"go-no-packages":       {None: true},
	"go-pass":              {},
	"go-skipped":           {}, // plain go test does not show skips
	"go-unmatched":         {None: true},
	"go-v-fail":            {Passed: 1, Failed: true},
	"go-v-pass":            {Passed: 3},
	"go-v-skipped":         {None: true},
	"go-v-unmatched":       {None: true},
	"jest-broken":          {Failed: true},
	"jest-empty":           {None: true},
	"jest-fail":            {Passed: 1, Failed: true},
	"jest-hollow":          {Failed: true},
	"jest-pass":            {Passed: 2},
	"jest-skipped":         {None: true},
	"jest-some":            {Passed: 1},
	"jest-unmatched":       {None: true},
	"mocha-fail":           {Passed: 1, Failed: true},
	"mocha-pass":           {Passed: 2},
	"mocha-skipped":        {None: true},
	"node-spec-broken":     {Failed: true},
	"node-spec-fail":       {Passed: 1, Failed: true},
	"node-spec-hollow":     {None: true},
	"node-spec-hook":       {Passed: 1, Failed: true},
	"node-spec-mixed":      {Passed: 3, Failed: true},
	"node-spec-pass":       {Passed: 2},
	"node-spec-skipped":    {None: true},
	"node-spec-some":       {Passed: 1},
	"node-spec-todo":       {Passed: 1},
	"node-spec-unmatched":  {None: true},
	"node-tap-broken":      {Failed: true},
	"node-tap-empty":       {None: true},
	"node-tap-fail":        {Passed: 1, Failed: true},
	"node-tap-hollow":      {None: true},
	"node-tap-hook":        {Passed: 1, Failed: true},
	"node-tap-mixed":       {Passed: 3, Failed: true},
	"node-tap-pass":        {Passed: 2},
	"node-tap-skipped":     {None: true},
	"node-tap-some":        {Passed: 1},
	"node-tap-todo":        {Passed: 1},
	"node-tap-unmatched":   {None: true},
	"pytest-broken":        {Failed: true},
	"pytest-collect":       {None: true},
	"pytest-conftest":      {Failed: true},
	"pytest-empty":         {None: true},
	"pytest-fail":          {Passed: 1, Failed: true},
	"pytest-missing":       {Failed: true},
	"pytest-pass":          {Passed: 2},
	"pytest-q-broken":      {Failed: true},
	"pytest-q-fail":        {Passed: 1, Failed: true},
	"pytest-q-pass":        {Passed: 2},
	"pytest-q-skipped":     {None: true},
	"pytest-q-some":        {Passed: 1},
	"pytest-qq-fail":       {Passed: 1, Failed: true},
	"pytest-qq-pass":       {Passed: 2},
	"pytest-skipped":       {None: true},
	"pytest-some":          {Passed: 1},
	"pytest-unmatched":     {None: true},
	"pytest-usage":         {Failed: true},
	"pytest-v-some":        {Passed: 1},
	"tape-fail":            {Passed: 1, Failed: true},
	"tape-pass":            {Passed: 2},
	"unittest-312-empty":   {None: true},
	"unittest-312-skipped": {None: true},
	"unittest-broken":      {Failed: true},
	"unittest-class":       {Passed: 1},
	"unittest-empty":       {None: true},
	"unittest-fail":        {Passed: 1, Failed: true},
	"unittest-pass":        {Passed: 2},
	"unittest-skipped":     {None: true},
	"unittest-some":        {Passed: 1},
	"unittest-unmatched":   {None: true},
	"unittest-v-class":     {Passed: 1},
	"vitest-broken":        {Failed: true},
	"vitest-empty":         {None: true},
	"vitest-fail":          {Passed: 1, Failed: true},
	"vitest-hollow":        {Failed: true},
	"vitest-pass":          {Passed: 2},
	"vitest-skipped":       {None: true},
	"vitest-some":          {Passed: 1},
	"vitest-unhandled":     {Passed: 1, Failed: true},
	"vitest-unmatched":     {None: true},
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRealRuns(t *testing.T) {
	for name, want := range fixtures {
		t.Run(name, func(t *testing.T) {
			output := fixture(t, name)
			for _, output := range []string{output, strings.ReplaceAll(output, "\n", "\r\n")} {
				if got, ok := Read(output); !ok || got.Passed != want.Passed || got.Failed != want.Failed || got.None != want.None {
					t.Fatalf("got %+v, %v; want %+v", got, ok, want)
				}
			}
		})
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
		if got, ok := Read(output.String()); !ok || got.Passed != want.Passed || got.Failed != want.Failed || got.None != want.None {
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
	for name := range fixtures {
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
		output := strings.Repeat(piece, 2<<20/len(piece)) + "x"
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Read(output)
			}
		})
	}
}
