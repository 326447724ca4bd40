package watch

import (
	"strings"
	"testing"
)

func TestExpandNeeds(t *testing.T) {
	for _, c := range []struct{ direct, want string }{
		{"a:b b:c c:", "a:b,c b:c c:"},
		{"a:b,c b:d c:d d:", "a:b,c,d b:d c:d d:"},
		{"a:b b:a c:a", "a:b,a b:a,b c:a,b"},
	} {
		var all []Watch
		for entry := range strings.FieldsSeq(c.direct) {
			names := strings.FieldsFunc(entry, func(r rune) bool { return r == ':' || r == ',' })
			all = append(all, Watch{Name: names[0], Needs: names[1:]})
		}
		ExpandNeeds(all)
		var got []string
		for _, w := range all {
			got = append(got, w.Name+":"+strings.Join(w.Needs, ","))
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.direct, got, c.want)
		}
	}
}
