package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/text"
)

// A Request is a message of the owner's that is no command, and what agents have done about it.
type Request struct {
	Msg     string   // <chat>/<id>
	Said    *Event   // its latest wording
	Tasks   []*Item  // made from it
	Replies []*Event // by agents

	edited, relayed bool
}

// NewRequest returns the said event of words for the inbox. With a project, they are for its agents alone.
func NewRequest(msg, words string, date time.Time, project string) Event {
	said := NewSaid(msg, words, date)
	said.What = whatRequest
	said.Project = project
	return said
}

// NewThanks returns the said event of words that ask for nothing. Agents are handed them, and nobody waits for an answer.
func NewThanks(msg, words string, date time.Time, project string) Event {
	said := NewRequest(msg, words, date, project)
	said.What = whatThanks
	return said
}

// IsThanks reports whether the message is such words.
func (r *Request) IsThanks() bool { return r.Said.whatOf(EvSaid) == whatThanks }

// Tracked reports whether the message came into the inbox, as a reaction and what an earlier release stored did not.
func (r *Request) Tracked() bool { return r.Said.IsRequest() && r.Said.Own() }

// Open reports whether the message is in the inbox. An edit puts it back there.
func (r *Request) Open() bool {
	deals := func(e *Event) bool { return !r.edited || !e.TS.Before(r.Said.TS) }
	return r.Tracked() && !r.relayed && !slices.ContainsFunc(r.Replies, deals) &&
		!slices.ContainsFunc(r.Tasks, func(task *Item) bool { return deals(task.Origin()) })
}

// HasRequests reports whether a State that is read with Recent may have any of Requests. Any Scope can tell.
func (s *State) HasRequests(now time.Time) bool {
	return s.summary.LastRequest >= now.Add(-Memory).Unix()
}

// Requests returns the owner's messages, oldest first. The State must be read with Recent.
func (s *State) Requests() (all []*Request) {
	byMsg := map[string]*Request{}
	for _, said := range s.Standalone(EvSaid) {
		msg := messageOf(said.Msg)
		if r := byMsg[msg]; r != nil {
			r.Said = said
			r.edited = true
		} else {
			byMsg[msg] = &Request{Msg: msg, Said: said}
			all = append(all, byMsg[msg])
		}
	}
	for _, e := range s.Standalone(EvReplied) {
		if r := byMsg[e.Msg]; r != nil && e.Own() {
			r.Replies = append(r.Replies, e)
		}
	}
	for _, g := range s.groups { // whichever project the State is seen from
		for _, it := range g.items {
			if r := byMsg[it.Origin().Source()]; r != nil && it.Type == Task {
				r.Tasks = append(r.Tasks, it)
			}
			for _, e := range it.History {
				if r := byMsg[messageOf(e.Msg)]; r != nil && e.Msg == r.Said.Msg && it.relays(r.Said.Text) {
					r.relayed = true
				}
			}
		}
	}
	for _, r := range all {
		slices.SortFunc(r.Tasks, func(a, b *Item) int {
			return cmp.Or(cmp.Compare(a.origin.ref, b.origin.ref), cmp.Compare(a.Label, b.Label))
		})
	}
	return all
}

// Request returns the owner's message with a name, or nil.
func (s *State) Request(msg string) *Request {
	return first(s.Requests(), func(r *Request) bool { return r.Msg == messageOf(msg) })
}

// Inbox returns the open ones of Requests.
func (s *State) Inbox() []*Request { return filter(s.Requests(), (*Request).Open) }

// Told returns the keys that delivered messages have told, of the events that belong to no item's history.
func (s *State) Told() map[string]bool {
	told := map[string]bool{}
	for _, e := range s.Standalone(EvTold) {
		for _, ref := range e.Events {
			told[ref] = true
		}
	}
	return told
}

// Source returns the owner's message that a new event was made from, or "".
func (e *Event) Source() string {
	if msg, ok := strings.CutPrefix(e.Anchor, "msg:"); ok {
		return msg
	}
	return e.Msg
}

// relays reports whether an agent has relayed an answer to the ask out of these words.
func (it *Item) relays(words string) bool {
	return slices.ContainsFunc(it.History, func(e *Event) bool {
		return e.Is(EvDecide) && e.By == ByRelay && text.Quotes(words, e.Text)
	})
}

// messageOf drops the suffix that tells an edit from its message. Messages with no id differ by it alone.
func messageOf(key string) string {
	if msg, _, _ := strings.Cut(key, "@"); !strings.HasSuffix(msg, "/0") {
		return msg
	}
	return key
}
