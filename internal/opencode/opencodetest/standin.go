package opencodetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// A Fault is what goes wrong between ulika and a StandIn.
type Fault int

// The faults.
const (
	None          Fault = iota
	Down                // every request fails
	WrongPassword       // every request is refused
	LoseReply           // a message is stored, and its reply is lost
	LoseReplyAndGoDown
	LoseMessage // a message is lost on its way
)

// A StandIn answers as OpenCode does, for tests that need a fault at a set moment. Its model finishes at once.
type StandIn struct {
	URL string

	mu       sync.Mutex
	fault    Fault
	clock    int64
	sessions []object
	messages map[string][]object
	statuses object
}

// NewStandIn starts one with no sessions. Its clock starts at a time, and moves with each message.
func NewStandIn(tb testing.TB, start time.Time) *StandIn {
	tb.Helper()
	s := &StandIn{clock: start.UnixMilli(), sessions: []object{}, messages: map[string][]object{}, statuses: object{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Break sets the fault.
func (s *StandIn) Break(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Add makes a sub-agent's session, and says a prompt to it.
func (s *StandIn) Add(id, title, prompt string) {
	s.mu.Lock()
	s.sessions = append(s.sessions, object{
		"id": id, "parentID": "ses_parent", "title": title, "agent": "general", "time": object{"created": s.clock},
	})
	s.mu.Unlock()
	s.Say(id, prompt)
}

// Say gives a session a prompt, as a person at OpenCode would. FAIL, OVERLOAD and HANG steer it as they do in Start.
func (s *StandIn) Say(id, prompt string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.say(id, prompt)
}

func (s *StandIn) say(id, prompt string) {
	s.clock += 2
	answer := object{
		"id": fmt.Sprint("msg_", s.clock), "role": "assistant", "finish": "stop",
		"time": object{"created": s.clock, "completed": s.clock},
	}
	switch delete(s.statuses, id); prompt {
	case "FAIL":
		answer["error"] = object{"name": "APIError", "data": object{"message": "the model refused"}}
	case "OVERLOAD":
		s.statuses[id] = object{"type": "retry", "attempt": 1, "message": "the model is busy"}
	case "HANG":
		s.statuses[id] = object{"type": "busy"}
	}
	asked := object{"id": fmt.Sprint("msg_", s.clock-1), "role": "user", "time": object{"created": s.clock - 1}}
	parts := []object{{"type": "text", "text": prompt}}
	s.messages[id] = append(s.messages[id], object{"info": asked, "parts": parts}, object{"info": answer})
	s.session(id)["time"].(object)["updated"] = s.clock
}

func (s *StandIn) session(id string) object {
	if i := slices.IndexFunc(s.sessions, func(session object) bool { return session["id"] == id }); i >= 0 {
		return s.sessions[i]
	}
	return nil
}

// Heard returns the prompts that a session has had since its first.
func (s *StandIn) Heard(id string) (prompts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range s.messages[id][1:] {
		if parts, ok := message["parts"].([]object); ok {
			prompts = append(prompts, fmt.Sprint(parts[0]["text"]))
		}
	}
	return prompts
}

func (s *StandIn) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, route, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/session/"), "/")
	reply := func(body any) { _ = json.NewEncoder(w).Encode(body) }
	switch {
	case s.fault == Down:
		w.WriteHeader(http.StatusBadGateway)
	case s.fault == WrongPassword:
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/session":
		reply(s.sessions)
	case id == "status":
		reply(s.statuses)
	case s.session(id) == nil:
		http.NotFound(w, r)
	case route == "message":
		reply(s.messages[id])
	case route == "prompt_async":
		body, _ := io.ReadAll(r.Body)
		if s.fault != LoseMessage {
			s.say(id, gjson.GetBytes(body, "parts.0.text").Str)
		}
		if s.fault == LoseReplyAndGoDown {
			s.fault = Down
		}
		if s.fault != None {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusNoContent)
	default:
		reply(s.session(id))
	}
}
