package sessions

import (
	"ulika/internal/agents/facts"
)

// Fact has moved to the package facts. The tests of the page still use the names in this file.
type Fact = facts.Fact

// These have moved to the packages facts and agents.
const (
	Asked   = facts.Asked
	Called  = facts.Called
	Stopped = facts.Stopped

	Claude Program = "claude"
	Codex  Program = "codex"
	Gemini Program = "gemini"
)
