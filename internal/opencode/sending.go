package opencode

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// keepSendings is how long an idempotency key holds.
const keepSendings = 30 * 24 * time.Hour

// A sending is the record of one resume. It is written before the message goes,
// so that after a crash or a lost reply the session can be searched for the message.
type sending struct {
	ID             string    `json:"id"`
	Key            string    `json:"key"`
	IdempotencyKey string    `json:"idempotency_key,omitzero"`
	Session        string    `json:"session"`
	Digest         string    `json:"digest"`
	At             time.Time `json:"at"`
	Since          int64     `json:"since,omitzero"`   // when the session's last message was made, by the server's clock
	Before         []string  `json:"before,omitzero"`  // the messages that had the same text already
	Message        string    `json:"message,omitzero"` // its id, once the server is known to have stored it
}

// A prompt is a message that someone gave a session, as opposed to one that the server adds by itself.
type prompt struct {
	id, digest string
	created    int64
}

func digest(message string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(message))) }

func (m message) isPrompt() bool {
	return m.Info.Role == "user" && slices.ContainsFunc(m.Parts, func(p part) bool { return p.Type == "text" && !p.Synthetic })
}

func promptsIn(page []message) (prompts []prompt) {
	for _, m := range page {
		if m.isPrompt() {
			prompts = append(prompts, prompt{m.Info.ID, digest(m.text()), m.Info.Time.Created})
		}
	}
	return prompts
}

// find returns the id of the sending's message, if it is among the prompts and is no other sending's.
func (s sending) find(prompts []prompt, claimed []string) string {
	for _, p := range prompts {
		if p.digest == s.Digest && p.created >= s.Since && !slices.Contains(s.Before, p.id) && !slices.Contains(claimed, p.id) {
			return p.id
		}
	}
	return ""
}

// claimed returns the messages that are known to be ulika's.
func (st *stored) claimed() (ids []string) {
	for _, s := range st.Sendings {
		if s.Message != "" {
			ids = append(ids, s.Message)
		}
	}
	return ids
}

// await looks for a sending's message until it is there or the wait is over.
// With no id and no error, the server has just shown that it does not have it.
func (s Server) await(ctx context.Context, sent sending, claimed []string, wait time.Duration) (id string, err error) {
	over := time.After(wait)
	last := false
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err = s.messages(ctx, sent.Session, func(page []message) bool {
			id = sent.find(promptsIn(page), claimed)
			return id == "" && page[0].Info.Time.Created > sent.Since
		})
		if id != "" || last {
			return id, err
		}
		select {
		case <-over:
			if err != nil {
				return "", err
			}
			last = true
		case <-time.After(pause):
		}
	}
}

// begin records that a message is about to go, and how its session stands before that.
func (r Registry) begin(ctx context.Context, run Run, q Request) (sending, error) {
	s := sending{ID: rand.Text(), Key: q.Key, IdempotencyKey: q.IdempotencyKey, Session: run.Session, Digest: digest(q.message())}
	err := r.Server.messages(ctx, run.Session, func(page []message) bool {
		for _, p := range promptsIn(page) {
			if p.digest == s.Digest {
				s.Before = append(s.Before, p.id)
			}
		}
		s.Since = page[len(page)-1].Info.Time.Created
		return false
	})
	if err != nil {
		return s, err
	}
	s.At = r.Clock()
	return s, r.change(ctx, func(st *stored) {
		st.Sendings = slices.DeleteFunc(st.Sendings, func(old sending) bool { return s.At.Sub(old.At) > keepSendings })
		st.Sendings = append(st.Sendings, s)
	})
}

// forget drops a sending that is known not to have gone.
func (r Registry) forget(ctx context.Context, s sending) error {
	return r.change(ctx, func(st *stored) {
		st.Sendings = slices.DeleteFunc(st.Sendings, func(other sending) bool { return other.ID == s.ID })
	})
}

// confirm records that the server has a sending's message, and returns the run.
func (r Registry) confirm(ctx context.Context, s sending) (resumed Run, err error) {
	err = r.change(context.WithoutCancel(ctx), func(st *stored) {
		at := slices.IndexFunc(st.Runs, func(run Run) bool { return run.ID == s.Session })
		if at < 0 {
			return
		}
		i := slices.IndexFunc(st.Sendings, func(other sending) bool { return other.ID == s.ID && other.Message == "" })
		if i >= 0 {
			st.Sendings[i].arrived(s.Message, &st.Runs[at], r.Clock())
		}
		resumed = st.Runs[at]
	})
	if err != nil {
		err = fmt.Errorf("the message has gone, but that was not recorded: %w", err)
	}
	return resumed, err
}

// confirmSeen settles the sendings whose messages a scan has come across.
func (st *stored) confirmSeen(seen map[string]*snapshot, runs map[string]*Run) {
	for i, s := range slices.Backward(st.Sendings) { // of two with one text, the later is the likelier to have gone
		if s.Message == "" && seen[s.Session] != nil && runs[s.Session] != nil {
			if id := s.find(seen[s.Session].prompts, st.claimed()); id != "" {
				st.Sendings[i].arrived(id, runs[s.Session], s.At)
			}
		}
	}
}

// arrived counts a sending as an attempt of its run.
func (s *sending) arrived(message string, run *Run, at time.Time) {
	s.Message = message
	s.Before = nil
	run.Attempts++
	run.Latest = &Attempt{Status: Running}
	run.Resumed = at
	run.IdempotencyKey = s.IdempotencyKey
	if len(run.Prompts) > 0 { // else the next scan reads them all
		run.countPrompts([]prompt{{id: message}})
	}
}
