package wake

import (
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/secret"
)

func TestWhatCanBeShownWhole(t *testing.T) {
	for command, whole := range map[string]bool{
		"npm install left-pad":    true,
		"cat <<E\n\tпривет\nE":    true,
		"ls \u202erm":             false,
		"ls\u00a0-l":              false,
		"ls\rrm":                  false,
		"ls \xff":                 false,
		strings.Repeat("x", 3001): false,
		"deploy ghp_Dummy0123456789Dummy0123456789abcdef": false,
	} {
		var permit Permit
		permit.SetText(command, secret.Set{})
		if permit.Whole != whole || whole != (permit.Text == command) && len(command) > 40 {
			t.Errorf("%.40q: whole is %t, with the text %.40q", command, permit.Whole, permit.Text)
		}
	}
}

func TestWhichPermitAWordMeans(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	waiting := []Permit{
		{ID: "1111", Shown: Shown{Msg: "7/10", Date: at(100)}},
		{ID: "2222", Shown: Shown{Msg: "7/20", Date: at(200)}},
		{ID: "3333"},
	}
	for _, test := range []struct {
		word Word
		want string
	}{
		{Word{Msg: "7/5", Date: at(50)}, ""},
		{Word{Msg: "7/9", Date: at(100)}, ""},
		{Word{Msg: "7/15", Date: at(150)}, "1111"},
		{Word{Msg: "7/15", Date: at(150), ID: "2222"}, ""},
		{Word{Msg: "7/25", Date: at(250)}, "11112222"},
		{Word{Msg: "7/25", Date: at(250), ID: "2222"}, "2222"},
		{Word{Msg: "7/25", Date: at(250), ID: "3333"}, ""},
		{Word{Msg: "7/25", Date: at(250), ReplyTo: "7/10"}, "1111"},
		{Word{Msg: "7/25", Date: at(250), ReplyTo: "7/11"}, ""},
		{Word{Msg: "7/25", Date: at(250), ReplyTo: "7/22", Offered: []string{"1111", "2222"}}, "11112222"},
		{Word{Msg: "7/25", Date: at(250), ReplyTo: "7/22", Offered: []string{"9999", "2222"}}, "2222"},
		{Word{Msg: "7/25", Date: at(250), ReplyTo: "7/22", Offered: []string{"9999"}}, ""},
		{Word{Msg: "7/25", Date: at(250), ReplyTo: "7/11", Offered: []string{"2222"}}, ""},
	} {
		got := ""
		for _, permit := range Meant(waiting, test.word) {
			got += permit.ID
		}
		if got != test.want {
			t.Errorf("%+v means %q, want %q", test.word, got, test.want)
		}
	}
}
