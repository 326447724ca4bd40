package proof

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatIsKeptOfALongOutput(t *testing.T) {
	numbers := func(from, to int) (lines string) {
		for n := from; n <= to; n++ {
			lines += fmt.Sprintln(n)
		}
		return lines
	}
	around := func(line string) string { return numbers(1, 99) + line + "\n" + numbers(101, 200) }
	kept := func(line string) string {
		return numbers(1, 5) + "…\n98\n99\n" + line + "\n101\n102\n…\n" + numbers(171, 200)
	}
	payOK, wide := Expected{Name: "pay", Value: "ok"}, strings.Repeat("ok ", 200)+strings.Repeat("я", 100)+" "
	for name, c := range map[string]struct {
		finding Finding
		want    string
	}{
		"a short one":       {Finding{Outcome: OK, Expected: Expected{Value: "9"}, Output: numbers(1, 40)}, numbers(1, 40)},
		"by exit code":      {Finding{Outcome: OK, Output: numbers(1, 200)}, numbers(1, 20) + "…\n" + numbers(181, 200)},
		"what was expected": {Finding{Outcome: OK, Expected: payOK, Output: around("pay: ok")}, kept("pay: ok")},
		"a failure":         {Finding{Outcome: Fail, Expected: payOK, Output: around("TypeError: no cart")}, kept("TypeError: no cart")},
		"far along a line": {
			Finding{Outcome: OK, Expected: payOK, Output: wide + "pay=ok end"}, "…" + strings.Repeat("я", 47) + " pay=ok end\n",
		},
	} {
		if got := strings.Join(excerpt(c.finding, strings.Clone), "\n") + "\n"; got != c.want {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}
