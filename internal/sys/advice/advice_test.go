package advice

import (
	"errors"
	"io"
	"testing"
)

func TestTheCommandLinesWords(t *testing.T) {
	for _, test := range []struct {
		value any
		want  string
	}{
		{Run("next"), "`ulika next`"},
		{Run("done", ID("M-1"), Flag("proof", "verify", "cat it's")), "`ulika done M-1 --proof verify --proof 'cat it'\\''s'`"},
		{Run("list", Switch("all")), "`ulika list --all`"},
		{Run("show", ID("-100/9"), Switch("json")), "`ulika show --json -- -100/9`"},
		{Flag("cost_cmd"), "--cost-cmd"},
		{Say("%d%% of %q: add %s", 5, "%s", Flag("why", "TEXT")), `5% of "%s": add --why TEXT`},
		{Join([]Arg{Flag("a"), Flag("b")}, "%, "), "--a%, --b"},
		{Text{}, ""},
		{io.EOF, "EOF"},
	} {
		if got := Word(test.value, CommandLine{}); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

type namesOnly struct{}

func (namesOnly) Call(call Call) string { return "<" + call.Verb + ">" }
func (namesOnly) Arg(arg Arg) string    { return "<" + arg.Name + ">" }

func TestOnlyAdviceIsReworded(t *testing.T) {
	inner := Error{Text: Say("see %s", Run("list")), Kind: io.EOF}
	outer := Say("%s: %s: %v", "Fix `ulika list` --all", Flag("task"), inner)
	if got, want := outer.Word(namesOnly{}), "Fix `ulika list` --all: <task>: see <list>"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !errors.Is(inner, io.EOF) {
		t.Error("the error has lost its kind")
	}
}
