package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ulika/internal/sys/text"
)

// quietAfter is how long a run may be idle with no end before it counts as quiet.
const quietAfter = 10 * time.Second

// A snapshot is what one scan saw of one session.
type snapshot struct {
	session
	busy, read bool
	activity   activity
	prompts    []prompt // those in the messages that were read
	calls      []call   // oldest first
	prompt     string   // its first message, if the scan went that far back
	last       *message // without its parts
}

// An activity is a session's entry in the server's map of statuses.
type activity struct{ Type, Message string }

// scan reads what has changed on the server since the stored scan.
func (s Server) scan(ctx context.Context, old *stored) ([]*snapshot, error) {
	sessions, err := s.sessions(ctx)
	if err != nil {
		return nil, err
	}
	since := map[string]int64{} // how far back to read a session that has work under way
	readBackTo := func(id string, at int64) {
		if since[id] == 0 || at < since[id] {
			since[id] = at
		}
	}
	registered := map[string]*Run{}
	for i, run := range old.Runs {
		registered[run.Session] = &old.Runs[i]
		if run.Now().Status == Running {
			since[run.Session] = run.Updated.UnixMilli()
			readBackTo(run.Parent, run.Created.UnixMilli())
		}
	}
	for _, one := range sessions {
		read, known := old.Read[one.ID]
		if !known && one.ParentID != "" {
			readBackTo(one.ParentID, one.Time.Created)
		} else if registered[one.ID] != nil && read != one.Time.Updated { // its parent may have continued it
			readBackTo(one.ParentID, read)
		}
	}
	var snapshots []*snapshot
	busy := map[string]map[string]activity{}
	for _, one := range sessions {
		_, working := since[one.ID]
		seen := &snapshot{session: one, read: working || old.Read[one.ID] != one.Time.Updated}
		snapshots = append(snapshots, seen)
		if !seen.read || one.ParentID == "" {
			continue
		}
		if _, asked := busy[one.Directory]; !asked { // before the messages, so that an end in between is not taken for quiet
			var states map[string]activity
			if _, err := s.do(ctx, "/session/status", inDirectory(one.Directory), nil, &states); err != nil {
				return nil, err
			}
			busy[one.Directory] = states
		}
		state, listed := busy[one.Directory][one.ID]
		seen.activity = state
		seen.busy = listed && state.Type != "idle"
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, seen := range snapshots {
		if seen.read {
			from := min(old.Read[seen.ID], cmp.Or(since[seen.ID], old.Read[seen.ID]))
			if run := registered[seen.ID]; run != nil && len(run.Prompts) == 0 {
				from = 0 // its prompts have never been counted
			}
			group.Go(func() error { return s.read(ctx, seen, from) })
		}
	}
	return snapshots, group.Wait()
}

func (s Server) read(ctx context.Context, seen *snapshot, since int64) error {
	err := s.messages(ctx, seen.ID, func(page []message) bool {
		var calls []call
		for _, m := range page {
			for _, p := range m.Parts {
				c := call{ID: p.ID}
				if p.Tool == "task" && json.Unmarshal(p.State, &c) == nil {
					c.Input.Prompt = text.Cut(c.Input.Prompt, 2*maxKey)
					c.Time.Start = cmp.Or(c.Time.Start, m.Info.Time.Created)
					calls = append(calls, c)
				}
			}
		}
		seen.calls = append(calls, seen.calls...)
		seen.prompts = append(promptsIn(page), seen.prompts...)
		seen.last = cmp.Or(seen.last, &message{Info: page[len(page)-1].Info})
		if since == 0 && page[0].Info.Role == "user" {
			seen.prompt = text.Cut(page[0].text(), 2*maxKey)
		}
		return page[0].Info.Time.Created >= since
	})
	if errors.Is(err, errAbsent) { // it was deleted a moment ago
		return nil
	}
	return err
}

// attempt says how a session's last message stands. The server has no status of its own.
func (s *snapshot) attempt(now time.Time) Attempt {
	m := cmp.Or(s.last, &message{}).Info
	switch {
	case s.activity.Type == "retry":
		return Attempt{Status: Running, Retrying: true, RetryCause: text.Short(s.activity.Message, 1000)}
	case s.busy:
		return Attempt{Status: Running}
	case m.Error != nil && m.Error.Name == "MessageAbortedError":
		return Attempt{Status: Aborted}
	case m.Error != nil:
		return Attempt{Status: Error, Error: text.Short(cmp.Or(m.Error.Data.Message, m.Error.Name), 1000)}
	case m.Role == "assistant" && m.Time.Completed != 0 && m.Finish != "tool-calls":
		return Attempt{Status: Completed}
	}
	lastActive := time.UnixMilli(max(s.Time.Updated, m.Time.Created, m.Time.Completed))
	return Attempt{Status: Running, Quiet: now.Sub(lastActive).Abs() >= quietAfter}
}

// attempt says how the parent saw its call end. A call in the background is
// complete at once, which says nothing.
func (c call) attempt() Attempt {
	switch {
	case c.Status == "completed" && !c.Metadata.Background:
		return Attempt{Status: Completed}
	case c.Status == "error" && (c.Metadata.Interrupted || c.Error == "Task cancelled" || c.Error == "Tool execution aborted"):
		return Attempt{Status: Aborted}
	case c.Status == "error":
		cause := c.Error
		if _, rest, ok := strings.Cut(cause, "): "); ok && strings.HasPrefix(cause, "Subagent failed (") {
			cause = rest
		}
		return Attempt{Status: Error, Error: text.Short(cause, 1000)}
	}
	return Attempt{Status: Running}
}

// apply folds a scan that began at a time into the registry.
func (st *stored) apply(snapshots []*snapshot, began time.Time) {
	byID := map[string]*Run{}
	seen := map[string]*snapshot{}
	calls := map[string][]call{} // by the session that they started or continued

	for i := range st.Runs {
		byID[st.Runs[i].ID] = &st.Runs[i]
	}
	st.Read = map[string]int64{}
	for _, s := range snapshots {
		seen[s.ID] = s
		st.Read[s.ID] = s.Time.Updated
		for _, c := range s.calls {
			if c.Metadata.SessionID != "" {
				calls[c.Metadata.SessionID] = append(calls[c.Metadata.SessionID], c)
				continue
			}
			run, keyed := newRun(c.ID, s.ID, c.Time.Start, c.Input.Description, c.Input.Prompt)
			if keyed && c.Status == "error" && byID[c.ID] == nil {
				run.Agent = c.Input.Agent
				run.Attempt = c.attempt()
				byID[c.ID] = run // it never got a session
			}
		}
	}
	for _, s := range snapshots {
		if byID[s.ID] == nil && s.ParentID != "" {
			var first call
			if len(calls[s.ID]) > 0 {
				first = calls[s.ID][0]
			}
			title := strings.TrimSuffix(s.Title, " (@"+cmp.Or(first.Input.Agent, s.Agent)+" subagent)")
			if run, keyed := newRun(s.ID, s.ParentID, s.Time.Created, title, cmp.Or(first.Input.Prompt, s.prompt)); keyed {
				run.Session = s.ID
				run.Agent = cmp.Or(first.Input.Agent, s.Agent)
				byID[s.ID] = run
			}
		}
	}
	st.confirmSeen(seen, byID)
	runs := make([]Run, 0, len(byID))
	for _, run := range byID {
		if run.Session != "" && !run.Resumed.After(began) { // else this scan is older than the resume
			run.update(seen[run.ID], calls[run.ID], began)
		}
		runs = append(runs, *run)
	}
	slices.SortFunc(runs, func(a, b Run) int { return a.position().compare(b.position()) })
	st.Runs = runs
}

// newRun takes the key from the title first, and then from the prompt.
func newRun(id, parent string, created int64, title, prompt string) (*Run, bool) {
	key, keyed := ParseKey(title)
	if !keyed {
		key, keyed = ParseKey(prompt)
	}
	at := time.UnixMilli(created).UTC()
	return &Run{
		ID: id, Key: key, Parent: parent, Title: text.Short(title, 300),
		Attempt: Attempt{Status: Running}, Attempts: 1, Created: at, Updated: at,
	}, keyed
}

// countPrompts takes in a session's prompts. Each is an attempt, and those beyond
// the parent's calls and ulika's resumes were typed in OpenCode itself.
func (r *Run) countPrompts(prompts []prompt) {
	for _, p := range prompts {
		if !slices.Contains(r.Prompts, p.id) {
			r.Prompts = append(r.Prompts, p.id)
		}
	}
	explained := r.Attempts - r.Direct
	r.Direct = max(0, len(r.Prompts)-explained)
	r.Attempts = explained + r.Direct
}

func (r *Run) update(s *snapshot, calls []call, now time.Time) {
	for _, c := range calls {
		if !slices.Contains(r.Calls, c.ID) {
			r.Calls = append(r.Calls, c.ID)
			if len(r.Calls) > 1 {
				r.Attempts++
			}
		}
		if c.ID == r.Calls[0] && !r.ended() && c.attempt().ended() {
			r.Attempt = c.attempt()
		}
	}
	if s != nil {
		r.countPrompts(s.prompts)
	}
	var latest Attempt
	switch {
	case s == nil && r.Now().Status == Running: // the server has deleted it
		latest = Attempt{Status: Running, Quiet: true}
	case s == nil || !s.read:
		return
	default:
		latest = s.attempt(now)
		r.Updated = time.UnixMilli(max(s.Time.Updated, r.Updated.UnixMilli())).UTC()
	}
	if !r.ended() {
		r.Attempt = latest
	}
	resumedOnServer := r.ended() && s != nil && s.busy && s.last != nil && s.last.Info.Time.Completed == 0
	if r.Attempts > 1 || resumedOnServer || r.Latest != nil && latest != r.Attempt {
		r.Latest = &latest
	} else {
		r.Latest = nil
	}
}
