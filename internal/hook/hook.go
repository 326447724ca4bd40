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
	"slices"
	"strings"
	"time"

	"ulika/internal/agent"
	"ulika/internal/app"
	"ulika/internal/disk"
	"ulika/internal/sessions"
	"ulika/ledger"
	"ulika/throttle"
)

// maxInput bounds a hook's input, which holds a tool's whole output.
const maxInput = 8 << 20

// An Event is what Claude Code writes to a hook's standard input.
type Event struct {
	Name       string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	SubAgent   string          `json:"agent_id"`
	Cwd        string          `json:"cwd"`
	Transcript string          `json:"transcript_path"`
	Prompt     string          `json:"prompt"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
	Response   json.RawMessage `json:"tool_response"`
	Error      json.RawMessage `json:"error"`
}

// Events returns the names of the events that Handle answers.
func Events(sessions.Program) []string {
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
	if strings.HasPrefix(event.Name, "PostToolUse") && !sendsMessage(event.Tool) && h.nothingNew(event) {
		return nil
	}
	a := h.Open()
	if a.Locate(event.Cwd); a.Projects().Ignored(event.Cwd) {
		return nil
	}
	_ = a.Sessions().Update(ctx, event.Session, func(s *sessions.Session) {
		kinds := map[string]sessions.Kind{"Stop": sessions.Stopped, "StopFailure": sessions.Failed, "SessionEnd": sessions.Closed}
		s.Program, s.Project, s.Agent, s.Transcript = sessions.Claude, a.Caller.Project, a.Caller.Agent, event.Transcript
		s.Note(sessions.Fact{Kind: cmp.Or(kinds[event.Name], sessions.Called), At: a.Now(), SubAgent: event.SubAgent})
	})
	switch event.Name {
	case "SessionStart":
		h.forgetOldSessions()
		briefing, err := a.Agent().Open(ctx, agent.OpenInput{NoProofs: true, Session: event.Session})
		if err != nil {
			_, _ = fmt.Fprintln(h.Out, "ulika cannot open this session:", err)
			return err
		}
		_, err = fmt.Fprintln(h.Out, "ulika, the ledger of tasks, promises and asks:\n"+briefing.String())
		return err
	case "PostToolUse", "PostToolUseFailure", "UserPromptSubmit":
		var unrecorded error
		if event.Name == "PostToolUse" && sendsMessage(event.Tool) {
			unrecorded = recordSent(ctx, a, event)
		} else if event.Prompt != "" && event.SubAgent == "" && !strings.HasPrefix(event.Prompt, "<task-notification>") { // which nobody typed
			unrecorded = a.Prompts().Add(event.Prompt, a.Now())
		}
		return errors.Join(unrecorded, h.news(ctx, a, event))
	case "StopFailure":
		var kind string
		_ = json.Unmarshal(event.Error, &kind) // anything else is no failure to log in
		if !slices.Contains([]string{"authentication_failed", "oauth_org_not_allowed", "cloud_credential_error"}, kind) {
			return nil
		}
		_, err := a.Outbox().Fact(ctx, throttle.LoginPrefix+provider(a), true, false)
		return err
	case "Stop":
		return loggedIn(ctx, a)
	case "SessionEnd":
		_, err := a.Agent().CloseSession(ctx, agent.NoInput{})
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
	Cwd         string // another folder may be another project
	From, Until time.Time
}

func (h Hook) noNews(event Event) (path string, now noNews) {
	now = noNews{Cwd: event.Cwd, From: h.Now}
	for _, file := range app.NewsFiles(h.Dir) {
		now.Stamps = append(now.Stamps, disk.StampOf(file))
	}
	return filepath.Join(app.SeenDir(h.Dir), disk.Name(event.Session)+".none"), now
}

// nothingNew is the usual case after a tool call, so it reads one small file and no settings.
func (h Hook) nothingNew(event Event) bool {
	path, now := h.noNews(event)
	last := disk.Load[noNews](path)
	fresh := !h.Now.Before(last.From) && h.Now.Before(last.Until) && h.Now.Sub(last.From) < sessions.Renew
	return event.SubAgent != "" || fresh && slices.Equal(last.Stamps, now.Stamps) && last.Cwd == now.Cwd
}

// news hands over what is new.
func (h Hook) news(ctx context.Context, a *app.App, event Event) error {
	if event.SubAgent != "" { // it would take the news away from the agent that can act on it
		return nil
	}
	path, now := h.noNews(event)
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
