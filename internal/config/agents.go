package config

import (
	"slices"
	"strings"
	"time"

	"ulika/internal/agents"
)

// Agents says how ulika starts an agent.
type Agents struct {
	Program      string   // "" for the one that was last used in the project
	Command      []string // in place of a program
	RunFor       time.Duration
	StartsPerDay int
}

func readAgents(t *table) Agents {
	a := Agents{
		Program:      t.program("program"),
		Command:      t.list("command"),
		RunFor:       t.period("run_for", time.Hour),
		StartsPerDay: t.count("starts_per_day", 10),
	}
	if a.Program != "" && len(a.Command) > 0 {
		t.fail("command", "and program both say what to start; keep one")
	}
	return a
}

// Reader names the second reader of closures. The zero one is none.
type Reader struct {
	Program string
	Command []string // in place of a program
}

// IsSet reports whether the owner has named one.
func (r Reader) IsSet() bool { return r.Program != "" || len(r.Command) > 0 }

func readReader(t *table) Reader {
	r := Reader{Program: t.program("program"), Command: t.list("command")}
	if r.Program != "" && len(r.Command) > 0 {
		t.fail("command", "and program both say what reads; keep one")
	}
	return r
}

// program reads the name of an agent program, or "".
func (t *table) program(key string) string {
	name := t.text(key, "")
	if _, known := agents.Find(name); !known {
		t.fail(key, "is %s; for another program, use command", agents.Choices())
		return ""
	}
	return name
}

// AgentEnv returns the variables of an agent that ulika starts: the user's HOME and PATH, and the lines
// of data/agent.env. None of them has the bot's token.
func (w *Workspace) AgentEnv() []string {
	env := w.baseEnv()
	for _, name := range []string{"USER", "LOGNAME", "SHELL", "LANG", "TMPDIR"} {
		if value := w.Env(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	if w.Dir != HomeDir(w.Env) {
		env = append(env, "ULIKA_HOME="+w.Dir)
	}
	given, _ := w.EnvFile(AgentEnvFile) // doctor reports a bad line
	token := w.Token()
	return slices.DeleteFunc(slices.Concat(env, w.Proxy().Environ(), given), func(variable string) bool {
		return token != "" && strings.Contains(variable, token)
	})
}
