package hook

import (
	"context"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/program"
	"ulika/internal/app"
	"ulika/internal/chat/chatlog"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// sendsMessage reports whether an event follows a call of the reply tool of a Telegram plugin.
func sendsMessage(event program.Event) bool {
	tool := event.Tool
	return event.Name == "PostToolUse" &&
		strings.HasPrefix(tool, "mcp__") && strings.Contains(tool, "telegram") && strings.HasSuffix(tool, "__reply")
}

// recordSent files a message that the tool confirmed, so that it can serve as a
// proof. One that failed, even in part, names no ids and is not filed.
func recordSent(ctx context.Context, a *app.App, event program.Event) error {
	input := event.Payload.Get("tool_input")
	result := strings.TrimSpace(textOf(event.Payload.Get("tool_response")))
	confirmed := regexp.MustCompile(`^sent (?:\d+ parts )?\(ids?: (\d+(?:, ?\d+)*)\)`).FindStringSubmatch(result)
	if confirmed == nil || input.Get("chat_id").Int() == 0 {
		return nil
	}
	sent := chatlog.Sent{
		Chat: input.Get("chat_id").String(), IDs: text.Tags(confirmed[1:]),
		Date: a.Now(), Text: input.Get("text").Str,
	}
	if err := a.Chatlog.NoteSent(sent, event.Session); err != nil {
		return err
	}
	return a.Store.Append(ctx, ledger.NewSent(sent.Ref()))
}

// textOf unwraps a tool's result: a string, a list of blocks, or an object with either.
func textOf(result gjson.Result) (all string) {
	if result.IsObject() && !result.Get("isError").Bool() {
		return textOf(result.Get("text")) + textOf(result.Get("content"))
	} else if result.IsArray() {
		for _, block := range result.Array() {
			all += textOf(block)
		}
	}
	return all + result.Str
}
