// Package hook answers Claude Code's hooks. It runs no proof and blocks nothing.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agent"
	"ulika/internal/app"
	"ulika/internal/chatlog"
	"ulika/internal/disk"
	"ulika/internal/text"
	"ulika/ledger"
	"ulika/throttle"
)

// maxInput bounds a hook's input, which holds a tool's whole output.
const maxInput = 8 << 20

// An Event is what Claude Code writes to a hook's standard input.
type Event struct {
	Name     string          `json:"hook_event_name"`
	Session  string          `json:"session_id"`
	SubAgent string          `json:"agent_id"`
	Cwd      string          `json:"cwd"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
	Error    json.RawMessage `json:"error"`
}

// Events returns the names of the events that Handle answers.
func Events() []string {
	return []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop", "StopFailure", "SessionEnd"}
}

// Read reads an event.
func Read(in io.Reader) (event Event, err error) {
	return event, json.NewDecoder(io.LimitReader(in, maxInput)).Decode(&event)
}

// A Hook answers the events of one workspace.
type Hook struct {
	Dir  string
	Now  time.Time
	Open func() *app.App // it is not called when nothing can be new
	Out  io.Writer
}

// Handle answers one event.
func (h Hook) Handle(ctx context.Context, event Event) error {
	switch event.Name {
	case "SessionStart":
		h.forgetOldSessions()
		briefing, err := h.Open().Agent().Open(ctx, agent.OpenInput{NoProofs: true, Session: event.Session})
		if err != nil {
			_, _ = fmt.Fprintln(h.Out, "ulika cannot open this session:", err)
			return err
		}
		_, err = fmt.Fprintln(h.Out, "ulika, the ledger of tasks, promises and asks:\n"+briefing.String())
		return err
	case "PostToolUse", "PostToolUseFailure", "UserPromptSubmit":
		var unrecorded error
		if event.Name == "PostToolUse" && sendsMessage(event.Tool) {
			unrecorded = recordSent(ctx, h.Open(), event)
		}
		return errors.Join(unrecorded, h.news(ctx, event))
	case "StopFailure":
		var kind string
		_ = json.Unmarshal(event.Error, &kind) // anything else is no failure to log in
		if !slices.Contains([]string{"authentication_failed", "oauth_org_not_allowed", "cloud_credential_error"}, kind) {
			return nil
		}
		a := h.Open()
		_, err := a.Outbox().Fact(ctx, throttle.LoginPrefix+provider(a), true, false)
		return err
	case "Stop":
		return loggedIn(ctx, h.Open())
	case "SessionEnd":
		_, err := h.Open().Agent().CloseSession(ctx, agent.NoInput{})
		return err
	}
	return nil
}

func provider(a *app.App) string {
	for _, cloud := range []string{"bedrock", "vertex", "foundry"} {
		if use := a.Env("CLAUDE_CODE_USE_" + strings.ToUpper(cloud)); use != "" && use != "0" {
			return cloud
		}
	}
	return "anthropic"
}

// loggedIn ends the alert about the model's login, since a turn has worked.
func loggedIn(ctx context.Context, a *app.App) error {
	box := a.Outbox()
	if !slices.Contains(box.FailedLogins(), provider(a)) {
		return nil
	}
	_, err := box.Fact(ctx, throttle.LoginPrefix+provider(a), false, false)
	return err
}

// noNews says that nothing is new before a time, while the app.NewsFiles stay as they are.
type noNews struct {
	Stamps      []disk.Stamp
	From, Until time.Time
}

// news hands over what is new. This runs after every tool call, so the usual case
// reads one small file and no settings.
func (h Hook) news(ctx context.Context, event Event) error {
	if event.SubAgent != "" { // it would take the news away from the agent that can act on it
		return nil
	}
	path, now := filepath.Join(app.SeenDir(h.Dir), disk.Name(event.Session)+".none"), noNews{From: h.Now}
	for _, file := range app.NewsFiles(h.Dir) {
		now.Stamps = append(now.Stamps, disk.StampOf(file))
	}
	if last := disk.Load[noNews](path); slices.Equal(last.Stamps, now.Stamps) && !h.Now.Before(last.From) && h.Now.Before(last.Until) {
		return nil
	}
	a := h.Open()
	var unresolved error
	if event.Name != "UserPromptSubmit" { // a model called the tool
		unresolved = loggedIn(ctx, a)
	}
	news, err := a.Agent().News(ctx, event.Session)
	if err != nil {
		return err
	}
	if now.Until = news.Until; event.Name != "UserPromptSubmit" || len(a.Outbox().FailedLogins()) == 0 {
		line, _ := disk.Line(now)
		_ = a.Disk.Overwrite(path, line) // without it the next call is only slower
	}
	if len(news.Lines) == 0 {
		return unresolved
	}
	answer, _ := disk.Line(map[string]map[string]string{"hookSpecificOutput": {
		"hookEventName": event.Name, "additionalContext": "ulika, new since you last looked:\n- " + strings.Join(news.Lines, "\n- "),
	}})
	_, err = h.Out.Write(answer)
	return cmp.Or(err, unresolved)
}

// forgetOldSessions keeps data/seen from growing with age.
func (h Hook) forgetOldSessions() {
	entries, _ := os.ReadDir(app.SeenDir(h.Dir)) // no folder, no sessions
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 2*ledger.Memory {
			_ = os.Remove(filepath.Join(app.SeenDir(h.Dir), entry.Name()))
		}
	}
}

// sendsMessage reports whether a tool is the reply tool of a Telegram plugin.
func sendsMessage(tool string) bool {
	return strings.HasPrefix(tool, "mcp__") && strings.Contains(tool, "telegram") && strings.HasSuffix(tool, "__reply")
}

// recordSent files a message that the tool confirmed, so that it can serve as a
// proof. One that failed, even in part, names no ids and is not filed.
func recordSent(ctx context.Context, a *app.App, event Event) error {
	input, result := gjson.ParseBytes(event.Input), strings.TrimSpace(textOf(gjson.ParseBytes(event.Response)))
	confirmed := regexp.MustCompile(`^sent (?:\d+ parts )?\(ids?: (\d+(?:, ?\d+)*)\)`).FindStringSubmatch(result)
	if confirmed == nil || input.Get("chat_id").Int() == 0 {
		return nil
	}
	sent := chatlog.Sent{Chat: input.Get("chat_id").String(), IDs: text.Tags(confirmed[1:]), Date: a.Now(), Text: input.Get("text").Str}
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
