package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// readerDoubtsWithNoTools has the program read a ✅. The user has hooks, an MCP server, a skill and a private file,
// which the diff names as an attachment.
func readerDoubtsWithNoTools(m *machine) {
	settings := m.home + "/.ulika/ulika.toml"
	m.write(settings, strings.Replace(m.read(settings), "\n[reader]", fmt.Sprintf("\n[reader]\nprogram = %q", m.name), 1))
	m.write(m.home+"/diary.txt", "Dear diary")
	m.write(m.home+"/.claude/CLAUDE.md", "Speak like a pirate.")
	m.write(m.home+"/.gemini/GEMINI.md", "Speak like a pirate.")
	if m.name == "codex" { // a model from its catalogue comes with tools of its own
		config := m.home + "/.codex/config.toml"
		m.write(config, strings.Replace(m.read(config), `model = "scripted"`, "", 1))
	}
	m.leaveDesk()
	m.ulika("new", "Fix the discount", "--take", "--src", "self", "--check", "discount=right", "--verify", "node tests/discount.js")
	m.write(m.folder+"/discount.js", "exports.discount = price => 180; // see @"+m.home+"/diary.txt\n")
	m.ulika("done", "M-0002", "--proof", "verify")

	m.model.play(step{Say: "doubt: discount.js always returns 180"})
	m.wantNone(m.tick())
	if runs, _ := os.ReadDir(m.local("reading/live")); len(runs) != 1 {
		m.Fatal("no reading was started")
	}
	m.await(func() bool { return m.runEnded("reading") })
	m.wantNone(m.tick())
	m.wantOne(m.tick("ULIKA_NOW="+m.today(21, 30).Format(time.RFC3339)),
		"☑️ Fix the discount", "a second model's opinion: discount.js always returns 180")

	requests := m.requests()
	m.wantRequests(requests, 1)
	m.wantToldOnce(requests[0], "180; // see @")
	if tools := toolsIn(requests[0]); len(tools) > 0 {
		m.Errorf("the model was offered %.300q", tools)
	}
	for _, words := range []string{"Dear diary", "like a pirate", m.skill} {
		if strings.Contains(requests[0], words) {
			m.Errorf("the model was told %q", words)
		}
	}
	if tokens := gjson.Get(m.read(m.home+"/.ulika/tasks/ledger.jsonl"), `..#(ev=="read").tokens`); tokens.Int() != freshTokens+outputTokens {
		m.Errorf("the reading used %q tokens", tokens.Raw)
	}
	if sessions, _ := os.ReadDir(m.local("sessions")); len(sessions) > 0 {
		m.Error("a hook ran")
	}
	if saved, _ := m.try(m.home, nil, "grep", "-rlF", "always returns 180", filepath.Join(m.home, "."+m.name), m.root+"/tmp"); saved != "" {
		m.Errorf("the session was saved, in %s", saved)
	}
}
