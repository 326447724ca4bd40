package shell

import (
	"strings"
	"testing"
)

// Each call is shown as its assignments in brackets and its words parted by commas.
func TestCalls(t *testing.T) {
	for script, want := range map[string]string{
		``:                                     ``,
		`# go test`:                            ``,
		`go test -run 'A B' "./x y" a\ b`:      `go,test,-run,A B,./x y,a b`,
		`A=1 B="x y" C= make`:                  `[A=1][B=x y][C=]make`,
		`echo "$HOME/a\"b\n" ${X:-y} *.go ""`:  `echo,$HOME/a"b\n,${X:-y},*.go,`,
		`cd web && (npm test | tee log); true`: `cd,web; npm,test; tee,log; true`,
		`x=$(curl -s host)`:                    `[x=$(curl -s host)]; curl,-s,host`,
		`if a; then b >out 2>&1; fi`:           `a; b`,
		`export A="b c" D`:                     `export,A=b c,D`,
		`sh -c 'a; b' name`:                    `sh,-c,a; b,name; a; b`,
		`env bash -eo pipefail -lc "a 'b c'"`:  `env,bash,-eo,pipefail,-lc,a 'b c'; a,b c`,
		`sh script.sh -c x`:                    `sh,script.sh,-c,x`,
		`sh -c 'a "'`:                          `sh,-c,a "`,
		"cat <<END\ngit push\nEND":             `cat`,
		"go test \\\n  ./...":                  `go,test,./...`,
	} {
		calls, err := Calls(script)
		var shown []string
		for _, call := range calls {
			assignments := ""
			for _, assignment := range call.Assignments {
				assignments += "[" + assignment + "]"
			}
			shown = append(shown, assignments+strings.Join(call.Words, ","))
		}
		if got := strings.Join(shown, "; "); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", script, got, err, want)
		}
	}
}

func TestABrokenScriptIsAnError(t *testing.T) {
	if calls, err := Calls(`echo "open`); err == nil {
		t.Errorf("got %v", calls)
	}
}
