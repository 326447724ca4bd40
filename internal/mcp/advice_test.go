package mcp

import (
	"testing"

	"ulika/internal/sys/advice"
)

func TestAdviceIsWordedAsToolCalls(t *testing.T) {
	tools := allTools()
	for _, test := range []struct {
		advice advice.Wordable
		want   string
	}{
		{advice.Run("next"), "the tool next"},
		{advice.Run("runs resume", advice.Operand("key", "KEY")), `the tool task_resume (key="KEY")`},
		{advice.Run("done", advice.ID("M1"), advice.Flag("proof", "a", `"b"`)), `the tool done (id="M1", proof=["a", "\"b\""])`},
		{advice.Run("list", advice.Switch("all")), "the tool list (all=true)"},
		{advice.Flag("cost_cmd"), "`cost_cmd`"},
		{advice.Run("close-session"), "`ulika close-session`"},
		{advice.Run("show", advice.ID("M-1"), advice.Switch("json")), "`ulika show M-1 --json`"},
		{advice.Say("%s: add %s", "--force", advice.Switch("force")), "--force: add force=true"},
	} {
		if got := test.advice.Word(tools); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}
