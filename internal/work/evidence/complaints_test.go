package evidence

import (
	"testing"

	"ulika/internal/work/check"
	"ulika/ledger"
	"ulika/ledger/proof"
)

func TestWhatAFailedRunLacks(t *testing.T) {
	for _, c := range []struct{ command, output, want string }{
		{"pytest", "E   ModuleNotFoundError: No module named 'numpy'", ledger.NotInstalled},
		{"pytest", "SKIPPED [1] test_plot.py:3: No module named 'numpy'\nFAILED test_cart.py::test_two", ""},
		{"python3 gen.py", "OSError: Read-only file system", ledger.NotInCopy},
		{"python3 gen.py 2>/dev/null", "", ledger.NotInCopy},
		{"test -f report.txt", "", ""},
	} {
		inFolder := recheck{Site: Site{Check: check.Parse(c.command)}}
		if got := inFolder.lackOf(t.Context(), proof.Finding{Code: 1, Output: c.output, Sandboxed: true}); got != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.command, c.output, got, c.want)
		}
	}
}

func TestACopyIsIncompleteIfARunnerMissesWhatWasBuilt(t *testing.T) {
	withoutDist := copier{Site: Site{Check: check.Parse("pytest")}, lacksBuilt: []string{"dist"}}
	for output, want := range map[string]bool{
		"FileNotFoundError: [Errno 2] No such file or directory: 'dist/app.js'": true,
		"wrote dist/app.js\nNo such file or directory: 'prices.csv'":            false,
	} {
		if got := withoutDist.incomplete(output); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}
