package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"ulika/internal/disk"
	"ulika/internal/text"
)

const (
	// MaxText is the longest message of a resume, in bytes.
	MaxText     = 32 << 10
	confirmTime = 10 * time.Second
)

// ErrNoRun means that nothing can be resumed under a key.
var ErrNoRun = errors.New("there is no run to resume")

// Resume sends a message to the session that is now behind a key, as that
// session's own agent. It returns once the server has stored the message.
func (r Registry) Resume(ctx context.Context, key, words string) (resumed Run, err error) {
	if len(words) > MaxText {
		return resumed, BadRequest("the text is over the limit of 32 KiB; shorten it")
	}
	if _, err := r.Rescan(ctx); err != nil {
		return resumed, fmt.Errorf("%w; nothing was sent", err)
	}
	all, err := r.All()
	if err != nil {
		return resumed, err
	}
	i := slices.IndexFunc(all, func(run *Run) bool { return run.Key == key && run.Session != "" })
	if i < 0 {
		return resumed, fmt.Errorf("%w: no sub-agent has started under the key %q; `ulika runs` lists those that have",
			ErrNoRun, text.Short(key, 60))
	}
	unlock, err := r.Disk.Lock(ctx, r.path("keys/"+disk.Name(key)), lockWait)
	if err != nil {
		return resumed, err
	}
	defer unlock()
	if err := r.Server.prompt(ctx, *all[i], words); err != nil {
		return resumed, err
	}
	err = r.change(context.WithoutCancel(ctx), func(st *stored) {
		if at := slices.IndexFunc(st.Runs, func(run Run) bool { return run.ID == all[i].ID }); at >= 0 {
			run := &st.Runs[at]
			run.Attempts, run.Latest, run.Resumed, run.Quiet = run.Attempts+1, &Attempt{Status: Running}, r.Clock(), false
			resumed = *run
		}
	})
	return resumed, err
}

// prompt names the agent, or the session would go on as the default one. The
// server says 204 even when it stores nothing, so the message is looked for.
func (s Server) prompt(ctx context.Context, run Run, words string) error {
	path := "/session/" + url.PathEscape(run.Session)
	var child session
	if _, err := s.do(ctx, path, nil, nil, &child); errors.Is(err, errAbsent) {
		return fmt.Errorf("%w: the server has deleted the session of %q; start the work again", ErrNoRun, text.Short(run.Key, 60))
	} else if err != nil {
		return fmt.Errorf("%w; nothing was sent", err)
	}
	copies := func(ctx context.Context) (ids []string, err error) {
		err = s.messages(ctx, run.Session, func(page []message) bool {
			for _, m := range page {
				if m.Info.Role == "user" && m.text() == words {
					ids = append(ids, m.Info.ID)
				}
			}
			return false
		})
		return ids, err
	}
	before, err := copies(ctx)
	if err != nil {
		return fmt.Errorf("%w; nothing was sent", err)
	}
	body := map[string]any{"parts": []map[string]string{{"type": "text", "text": words}}}
	if agent := cmp.Or(run.Agent, child.Agent); agent != "" {
		body["agent"] = agent
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), confirmTime) // once sent, it is counted even if the caller has gone
	defer cancel()
	if _, err := s.do(ctx, path+"/prompt_async", inDirectory(child.Directory), body, nil); err != nil {
		return err
	}
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		after, _ := copies(ctx) // a failure here is one more wait
		if slices.ContainsFunc(after, func(id string) bool { return !slices.Contains(before, id) }) {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the server took the message but has not stored it; check that it still has the agent %q", body["agent"])
		case <-time.After(pause):
		}
	}
}
