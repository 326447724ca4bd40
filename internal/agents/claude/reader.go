package claude

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/program"
)

// Reader also turns attachments off, or a prompt could have any file read by naming it after an @.
func (Program) Reader(_ context.Context, start program.ReaderStart) (program.Command, error) {
	return program.Command{
		Argv: []string{start.Path, "-p", "--tools", "", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands",
			"--no-session-persistence", "--output-format", "json"},
		Env: slices.Concat(start.Env, []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"}),
	}, nil
}

// ReaderAnswer reads the result, which the user's `verbose` setting puts last in a list of all messages.
func (Program) ReaderAnswer(printed string) (words string, tokens int64) {
	result := gjson.Parse(printed)
	if result.IsArray() {
		result = result.Get(`#(type=="result")`)
	}
	tokens = freshTokens(result.Get("usage"))
	if result.Get("is_error").Bool() {
		return "", tokens
	}
	return result.Get("result").Str, tokens
}
