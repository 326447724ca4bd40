package work

import "testing"

func TestWhatMakesATask(t *testing.T) {
	for _, test := range []struct {
		name    string
		change  func(*NewInput)
		refusal string
	}{
		{"the least", func(*NewInput) {}, ""},
		{"no title", func(in *NewInput) { in.Title = " \n" }, "needs TITLE"},
		{"no check", func(in *NewInput) { in.Check = "" }, "needs --check TEXT"},
		{"an unknown source", func(in *NewInput) { in.Src = "boss" }, "self, owner, client"},
		{"a source in capitals", func(in *NewInput) { in.Src = " SELF" }, ""},
		{"the owner's, with no words", func(in *NewInput) { in.Src = "owner" }, "needs --said QUOTE"},
		{"the owner's, quoted", func(in *NewInput) { in.Src, in.Said = "owner", "fix it" }, ""},
		{"a quote of someone else", func(in *NewInput) { in.Said = "fix it" }, "goes with --src owner"},
		{"a name for a chat", func(in *NewInput) { in.Chat = "bakery" }, "a name goes in --who"},
		{"a loss with no number", func(in *NewInput) { in.Bleed = "a lot" }, "needs a number"},
		{"a verify tied to nothing", func(in *NewInput) { in.Verify = "cat pay" }, "nothing ties --verify"},
		{"a verify tied by expect", func(in *NewInput) { in.Verify, in.Expect = "cat pay", "exit:0" }, ""},
		{"a test runner", func(in *NewInput) { in.Verify = "go test ./..." }, ""},
		{"a verify that cannot be repeated", func(in *NewInput) { in.Verify = "msg:555/1" }, "takes a command or url:"},
		{
			"no check, and so an untied verify", func(in *NewInput) { in.Check, in.Verify = "", "test -f README.md" },
			"the tests pass). Also, nothing ties --verify",
		},
		{"two faults", func(in *NewInput) { in.Chat, in.Due = "bakery", "whenever" }, "a name goes in --who. Also, --due: "},
		{"an unreadable due", func(in *NewInput) { in.Due = "whenever" }, "--due: "},
	} {
		in := NewInput{Title: "Fix the pay button", Src: "self", Check: "it works"}
		test.change(&in)
		_, err := newTask(in, tuesdayAtTen())
		wantRefusal(t, test.name, err, test.refusal)
	}
}

func TestIsAnchor(t *testing.T) {
	for anchor, want := range map[string]bool{
		"msg:1001/7":     true,
		"msg:-100123/9":  true,
		"voice:a#b.md#2": true,
		"msg:1001":       false,
		"1001/7":         false,
		"voice:#2":       false,
		"voice:a.md#x":   false,
		"a.md#2":         false,
	} {
		if got := isAnchor(anchor); got != want {
			t.Errorf("%s: got %v", anchor, got)
		}
	}
}

func TestWhatIsSought(t *testing.T) {
	for _, test := range []struct{ check, verify, expect, want string }{
		{"pay=ok", "cat pay", "", `shows "pay=ok"`},
		{"it works", "cat pay", "exit:0", "exits 0"},
		{"pay=ok", "go test ./...", "", `shows "pay=ok"`},
		{`"TestPay" passes`, "go test ./...", "", "passes"},
		{"it works", "go test ./...", "PASS", `shows "PASS"`},
		{"pay=ok", "make test", "", `shows "pay=ok"`},
		{"it works", "make test", "", "passes"},
	} {
		if got := whatIsSought(test.check, test.verify, test.expect); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
