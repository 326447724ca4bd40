package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

const (
	// MaxText is the longest text of a resume, in bytes.
	MaxText = 32 << 10
	// confirmTime is how long the server may take to store a message.
	confirmTime = 10 * time.Second
	// afterFailureTime is how long a message is looked for after its request has failed.
	afterFailureTime = 2 * time.Second
)

var (
	// ErrNoRun means that nothing can be resumed under a key.
	ErrNoRun = errors.New("there is no run to resume")
	// ErrNoFolder marks the kind of ErrNoRun in which the session is there, and the folder that it works in is not.
	ErrNoFolder = fmt.Errorf("%w: its folder is gone", ErrNoRun)
	// ErrNotSent marks a failure after which the message is known not to have gone.
	ErrNotSent = errors.New("nothing was sent")
	// ErrUnsure marks a failure after which the message may have gone.
	ErrUnsure = errors.New("the message may have gone, " +
		"so repeat it only with the same idempotency key, or after a look at `ulika runs`")
	// ErrKeyUsed means that another message has gone under an idempotency key.
	ErrKeyUsed = errors.New("another message has gone under this idempotency key, so this one was not sent; " +
		"use a new key to send it too")
)

// A Request asks for a resume.
type Request struct {
	Key            string
	Run            string // the id of a run under the key; with none, the newest
	Opening, Text  string // the message; only Text counts against MaxText
	IdempotencyKey string // of all requests with this and the same Key, one is sent
}

func (q Request) message() string {
	return strings.TrimSpace(q.Opening + " " + strings.TrimSpace(q.Text))
}

// Resumed is a run whose session has stored the message.
type Resumed struct {
	Run
	Repeated bool `json:"repeated,omitzero"` // an earlier request had sent it
}

// Resume sends a message to a run's session, as that session's own agent. It
// returns once the server has stored the message.
func (r Registry) Resume(ctx context.Context, q Request) (Resumed, error) {
	if len(q.Text) > MaxText {
		return Resumed{}, BadRequest("the text is over the limit of 32 KiB; shorten it")
	}
	if len(q.IdempotencyKey) > maxKey {
		return Resumed{}, BadRequest(fmt.Sprintf("an idempotency key has at most %d bytes", maxKey))
	}
	if q.IdempotencyKey != "" {
		unlock, err := r.Disk.Lock(ctx, r.path("keys/"+disk.Name(q.Key)+"/repeats"), lockWait)
		if err != nil {
			return Resumed{}, fmt.Errorf("%w; %w", err, ErrUnsure)
		}
		defer unlock()
		if resumed, err := r.repeat(ctx, q); err != nil || resumed.Repeated {
			return resumed, err
		}
	}
	run, err := r.target(ctx, q)
	if err != nil {
		return Resumed{}, notSent(err)
	}
	unlock, err := r.Disk.Lock(ctx, r.path("keys/"+disk.Name(q.Key)), lockWait)
	if err != nil {
		return Resumed{}, notSent(err)
	}
	defer unlock()
	run, err = r.send(ctx, run, q)
	return Resumed{Run: run}, err
}

func notSent(err error) error { return fmt.Errorf("%w; %w", err, ErrNotSent) }

// repeat answers a request whose idempotency key has had a message go. It returns nothing if none has.
func (r Registry) repeat(ctx context.Context, q Request) (Resumed, error) {
	st, err := r.load()
	if err != nil {
		return Resumed{}, fmt.Errorf("%w; %w", err, ErrUnsure)
	}
	i := slices.IndexFunc(st.Sendings, func(s sending) bool { return s.Key == q.Key && s.IdempotencyKey == q.IdempotencyKey })
	if i < 0 {
		return Resumed{}, nil
	}
	first := st.Sendings[i]
	if first.Message == "" {
		wait := min(confirmTime-r.Clock().Sub(first.At), confirmTime) // the server may still be storing it
		if first.Message, err = r.Server.await(ctx, first, st.claimed(), wait); err != nil {
			return Resumed{}, fmt.Errorf("%w; %w", err, ErrUnsure)
		}
		if first.Message == "" {
			return Resumed{}, r.forget(ctx, first)
		}
	}
	run, err := r.confirm(ctx, first)
	if err == nil && (first.Digest != digest(q.message()) || cmp.Or(q.Run, first.Session) != first.Session) {
		return Resumed{}, ErrKeyUsed
	}
	return Resumed{run, true}, err
}

// target rescans, and returns the run that a request means.
func (r Registry) target(ctx context.Context, q Request) (Run, error) {
	if _, err := r.Rescan(ctx); err != nil {
		return Run{}, err
	}
	x, err := r.index()
	if err != nil {
		return Run{}, err
	}
	for _, run := range x.byKey[q.Key] {
		if run.Session != "" && cmp.Or(q.Run, run.ID) == run.ID {
			return *run, nil
		}
	}
	if q.Run != "" {
		return Run{}, fmt.Errorf("%w: no sub-agent has started as %q under the key %q; `ulika runs --json` gives the ids",
			ErrNoRun, text.Short(q.Run, 60), text.Short(q.Key, 60))
	}
	return Run{}, fmt.Errorf("%w: no sub-agent has started under the key %q; `ulika runs` lists those that have",
		ErrNoRun, text.Short(q.Key, 60))
}

// send names the agent, or the session would go on as the default one. The server says 204 even when it
// stores nothing, and its reply may be lost when it has stored all, so either way the message is looked for.
func (r Registry) send(ctx context.Context, run Run, q Request) (Run, error) {
	path := "/session/" + url.PathEscape(run.Session)
	var child session
	if _, err := r.Server.do(ctx, path, nil, nil, &child); errors.Is(err, errAbsent) {
		gone := fmt.Errorf("%w: the server has deleted the session of %q; start the work again",
			ErrNoRun, text.Short(run.Key, 60))
		return Run{}, notSent(gone)
	} else if err != nil {
		return Run{}, notSent(err)
	}
	if r.Server.lacksFolder(ctx, child.Directory) { // the server would store the message all the same
		return Run{}, notSent(fmt.Errorf("%w; bring back %s, or start the work again", ErrNoFolder, text.Short(child.Directory, 300)))
	}
	s, err := r.begin(ctx, run, q)
	if err != nil {
		return Run{}, notSent(err)
	}
	body := map[string]any{"parts": []map[string]string{{"type": "text", "text": q.message()}}}
	if agent := cmp.Or(run.Agent, child.Agent); agent != "" {
		body["agent"] = agent
	}
	ctx = context.WithoutCancel(ctx) // once sent, it is counted even if the caller has gone
	wait := confirmTime
	_, failure := r.Server.do(ctx, path+"/prompt_async", inDirectory(child.Directory), body, nil)
	if errors.As(failure, new(turnedAway)) {
		return Run{}, errors.Join(notSent(failure), r.forget(ctx, s))
	}
	if failure != nil {
		wait = afterFailureTime
	}
	s.Message, err = r.Server.await(ctx, s, nil, wait)
	if s.Message == "" {
		unstored := fmt.Errorf("the server took the message but has not stored it; check that it still has the agent %q",
			body["agent"])
		return Run{}, fmt.Errorf("%w; %w", cmp.Or(failure, err, unstored), ErrUnsure)
	}
	return r.confirm(ctx, s)
}
