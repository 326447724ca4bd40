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

// A snapshot is what one scan saw of one session.
type snapshot struct {
	session
	busy, read bool
	activity   activity
	prompts    []prompt // those in the messages that were read
	calls      []call   // oldest first
	prompt     string   // its first message, if the scan went that far back
	steps      []step   // one for each message that was read, oldest first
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
			run := registered[seen.ID]
			if run != nil && (len(run.Prompts) == 0 || !run.ended() && run.Attempts > 1) {
				from = 0 // its prompts have never been counted, or its first attempt is behind later ones
			}
			unregistered := run == nil && seen.ParentID != ""
			group.Go(func() error { return s.read(ctx, seen, from, unregistered) })
		}
	}
	return snapshots, group.Wait()
}

// read goes back through a session's messages to a time. It reads all of an unregistered sub-agent
// that has a prompt among them, since the call that brought it may have given the session a key.
func (s Server) read(ctx context.Context, seen *snapshot, since int64, unregistered bool) error {
	err := s.messages(ctx, seen.ID, func(page []message) bool {
		var calls []call
		var steps []step
		for _, m := range page {
			steps = append(steps, stepOf(m))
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
		seen.steps = append(steps, seen.steps...)
		if since == 0 && page[0].Info.Role == "user" {
			seen.prompt = text.Cut(page[0].text(), 2*maxKey)
		}
		return page[0].Info.Time.Created >= since || unregistered && len(seen.prompts) > 0
	})
	if errors.Is(err, errAbsent) { // it was deleted a moment ago
		return nil
	}
	return err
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
			if c.key() != "" && c.Status == "error" && byID[c.ID] == nil {
				run := newRun(c.ID, c.key(), s.ID, c.Input.Description, c.Time.Start)
				run.Agent = c.Input.Agent
				run.Attempt = c.attempt()
				byID[c.ID] = run // it never got a session
			}
		}
	}
	for _, s := range snapshots {
		slices.SortStableFunc(calls[s.ID], func(a, b call) int { return cmp.Compare(a.Time.Start, b.Time.Start) }) // of any parents
		if byID[s.ID] == nil && s.ParentID != "" {
			if run := s.register(calls[s.ID]); run.Key != "" {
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

// firstKey returns the key of the first of some texts that has one, or "".
func firstKey(texts ...string) string {
	for _, candidate := range texts {
		if key, keyed := ParseKey(candidate); keyed {
			return key
		}
	}
	return ""
}

func (c call) key() string { return firstKey(c.Input.Description, c.Input.Prompt) }

// register makes a sub-agent's run. Its key is from its title, else its first prompt, else a call that continued it.
func (s *snapshot) register(calls []call) *Run {
	agent := s.Agent
	if len(calls) > 0 {
		agent = cmp.Or(calls[0].Input.Agent, agent)
	}
	title := strings.TrimSuffix(s.Title, " (@"+agent+" subagent)")
	key := firstKey(title, s.prompt)
	for _, c := range calls {
		key = cmp.Or(key, c.key())
	}
	run := newRun(s.ID, key, s.ParentID, title, s.Time.Created)
	run.Session = s.ID
	run.Agent = agent
	return run
}

func newRun(id, key, parent, title string, created int64) *Run {
	at := time.UnixMilli(created).UTC()
	return &Run{
		ID: id, Key: key, Parent: parent, Title: text.Short(title, 300),
		Attempt: Attempt{Status: Running}, Attempts: 1, Created: at, Updated: at,
	}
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

// countCalls takes in the calls that started or continued the run, and returns how the one that started it has ended.
func (r *Run) countCalls(calls []call) (first Attempt) {
	for _, c := range calls {
		if !slices.Contains(r.Calls, c.ID) {
			r.Calls = append(r.Calls, c.ID)
			if len(r.Calls) > 1 {
				r.Attempts++
			}
		}
		if key := c.key(); key != "" && !slices.Contains(r.Keys(), key) {
			r.OtherKeys = append(r.OtherKeys, key)
		}
		if c.ID == r.Calls[0] && c.Input.Continues != r.Session {
			first = c.attempt()
		}
	}
	return first
}

// update takes in what a scan saw of the run's session, which is nil if the server has deleted it.
func (r *Run) update(s *snapshot, calls []call, now time.Time) {
	byParent, latest := r.countCalls(calls), r.Now()
	var bySession Attempt
	switch {
	case s == nil && latest.Status == Running:
		latest = Attempt{Status: Running, Quiet: true}
	case s == nil || !s.read:
		return
	default:
		r.countPrompts(s.prompts)
		bySession, latest = s.firstAttempt(), s.latestAttempt(now)
		r.Updated = time.UnixMilli(max(s.Time.Updated, r.Updated.UnixMilli())).UTC()
	}
	switch {
	case r.ended():
	case bySession.ended(): // the parent's call also waits for a message that came while the first attempt was under way
		r.Attempt = bySession
	case byParent.ended():
		r.Attempt = byParent
	default:
		r.Attempt = cmp.Or(bySession, latest)
	}
	resumedOnServer := r.ended() && s != nil && s.busy && len(s.steps) > 0 && !s.lastStep().completed
	if r.Attempts > 1 || resumedOnServer || r.Latest != nil && latest != r.Attempt {
		r.Latest = &latest
	} else {
		r.Latest = nil
	}
}
