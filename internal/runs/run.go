// Package runs is the registry of sub-agent work. It ties each run on an
// OpenCode server to a key, so that it can be found and continued.
package runs

import (
	"strings"
	"time"
	"unicode"
)

// maxKey is the longest key, in bytes.
const maxKey = 200

// A Status is how a run stands.
type Status string

// The statuses. All but Running are ends.
const (
	Running   Status = "running"
	Completed Status = "completed"
	Error     Status = "error"
	Aborted   Status = "aborted"
)

// An Attempt is how one try at a run is doing.
type Attempt struct {
	Status Status `json:"status"`
	Error  string `json:"error,omitzero"`
	// Quiet says that it has not ended, although the server is not working on it.
	Quiet bool `json:"quiet,omitzero"`
}

func (a Attempt) ended() bool { return a.Status != Running && a.Status != "" }

// A Run is one sub-agent's session. Its own Attempt never changes once it has ended.
type Run struct {
	ID      string `json:"id"`
	Key     string `json:"key"`
	Session string `json:"session,omitzero"` // none if the sub-agent never started
	Parent  string `json:"parent"`
	Title   string `json:"title"`
	Agent   string `json:"agent,omitzero"`
	Attempt
	Attempts int       `json:"attempts"`
	Latest   *Attempt  `json:"latest,omitzero"` // of a run that was resumed
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`

	Calls   []string  `json:"calls,omitzero"` // the parent's tool calls that started or continued it
	Resumed time.Time `json:"resumed,omitzero"`
}

// Now returns how the run's latest attempt is doing.
func (r Run) Now() Attempt {
	if r.Latest != nil {
		return *r.Latest
	}
	return r.Attempt
}

// ParseKey returns the key of a text that begins "Task <key>: " or "Задача <key>: ".
func ParseKey(text string) (string, bool) {
	for _, word := range []string{"Task ", "Задача "} {
		rest, begins := strings.CutPrefix(text, word)
		key, after, _ := strings.Cut(rest, ":")
		key = strings.Trim(key, " ")
		if begins && key != "" && len(key) <= maxKey && strings.HasPrefix(after, " ") && !strings.ContainsFunc(key, unicode.IsControl) {
			return key, true
		}
	}
	return "", false
}
