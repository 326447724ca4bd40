package command

import "testing"

func TestWhichExitCodesGiveNoVerdict(t *testing.T) {
	for _, c := range []struct {
		script string
		code   int
		want   bool
	}{
		{"./check", 127, true}, {"./check", 7, false}, {"curl -f host", 22, false}, {"curl -f host", 7, true},
		{"x=$(/usr/bin/curl host)", 6, true}, {"ssh prod 'curl localhost'", 7, true}, {"pytest tests/test_curl.py", 5, false},
	} {
		if got := gaveNoVerdict(c.script, c.code); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
