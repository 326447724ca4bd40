package work

import "testing"

func TestWhatMakesAnAsk(t *testing.T) {
	for _, test := range []struct {
		name    string
		in      AskInput
		refusal string
	}{
		{"a question", AskInput{A: "yes", B: "no", Default: "A", Undo: "recall", Deadline: "48h"}, ""},
		{"no default", AskInput{A: "yes", B: "no"}, "--undo TEXT (how), --deadline 48h"},
		{"a third branch", AskInput{A: "yes", B: "no", Default: "c", Undo: "recall", Deadline: "48h"}, "--default a (a or b"},
		{"a past deadline", AskInput{A: "yes", B: "no", Default: "a", Undo: "recall", Deadline: "03.08 10:00"}, "has passed"},
		{"irreversible", AskInput{A: "pay", B: "cancel", Irreversible: true, Cost: "a day"}, ""},
		{"irreversible, with one branch", AskInput{A: "pay", Irreversible: true, Cost: "a day"}, "needs --b TEXT"},
		{"irreversible, with a default", AskInput{A: "pay", B: "cancel", Irreversible: true, Cost: "a day", Default: "a"}, "never expires"},
		{"irreversible, with no cost", AskInput{A: "pay", B: "cancel", Irreversible: true}, "needs --cost TEXT"},
		{"hands", AskInput{Need: "hands", CostCmd: "./lost"}, ""},
		{"hands, with no cost", AskInput{Need: "hands"}, "what waiting costs"},
		{"an unknown need", AskInput{Need: "money"}, "--need is"},
	} {
		test.in.Title = "Go on?"
		_, err := newAsk(test.in, true, tuesdayAtTen())
		wantRefusal(t, test.name, err, test.refusal)
	}
}

func TestAnotherAgentsFile(t *testing.T) {
	for file, refusal := range map[string]string{
		`{"Title": "A key", "need": "access"}`: "",
		`{"title": "A key", "need": "money"}`:  `its "need"`,
		`["A key"]`:                            "one JSON object",
		`{"title": `:                           "one JSON object",
	} {
		in, err := escalation([]byte(file))
		if err == nil {
			_, err = newAsk(in, false, tuesdayAtTen())
		}
		wantRefusal(t, file, err, refusal)
	}
	if in, _ := escalation([]byte(`{"run_a": "true", "cost_cmd": "true"}`)); in.RunA != "" || in.CostCmd != "" {
		t.Errorf("a file gave a command: %+v", in)
	}
}
