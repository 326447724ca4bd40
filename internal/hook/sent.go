package hook

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"ulika/internal/app"
	"ulika/internal/chatlog"
	"ulika/ledger"
)

// sendsMessage reports whether a tool is the reply tool of a Telegram plugin.
func sendsMessage(tool string) bool {
	return strings.HasPrefix(tool, "mcp__") && strings.Contains(tool, "telegram") && strings.HasSuffix(tool, "__reply")
}

// recordSent files a message that the tool confirmed, so that it can serve as a
// proof. One that failed, even in part, names no ids and is not filed.
func recordSent(a *app.App, event Event) error {
	var input struct {
		Chat json.Number `json:"chat_id"`
		Text string
	}
	if err := json.Unmarshal(event.Input, &input); err != nil {
		return fmt.Errorf("the input of %s: %w", event.Tool, err)
	}
	var response any
	_ = json.Unmarshal(event.Response, &response) // with none, nothing was confirmed
	confirmed := regexp.MustCompile(`^sent (?:\d+ parts )?\(ids?: (\d+(?:, ?\d+)*)\)`).FindStringSubmatch(strings.TrimSpace(textOf(response)))
	if confirmed == nil || input.Chat == "" {
		return nil
	}
	sent := chatlog.Sent{Chat: input.Chat.String(), IDs: strings.Fields(strings.ReplaceAll(confirmed[1], ",", " ")), Date: a.Now(), Text: input.Text}
	if err := a.Chatlog.NoteSent(sent, event.Session); err != nil {
		return err
	}
	return a.Ledger.Append(a.Now(), ledger.Event{Ev: "sent", Msg: sent.Ref()})
}

// textOf unwraps a tool's result: a string, a list of blocks, or an object with either.
func textOf(result any) string {
	switch result := result.(type) {
	case string:
		return result
	case []any:
		var all strings.Builder
		for _, block := range result {
			all.WriteString(textOf(block))
		}
		return all.String()
	case map[string]any:
		if result["isError"] != true {
			return textOf(result["text"]) + textOf(result["content"])
		}
	}
	return ""
}
