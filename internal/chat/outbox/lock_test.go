package outbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/templates"
	"ulika/throttle"
)

// A slowChat takes its time over each message, on the clock of synctest.
type slowChat struct {
	takes time.Duration
	fails error
	tries atomic.Int64
}

func (c *slowChat) Send(context.Context, chat.Outgoing) (chat.Receipt, error) {
	c.tries.Add(1)
	<-time.After(c.takes)
	return chat.Receipt{}, c.fails
}

func boxIn(dir string, sender chat.Sender) *Box {
	return &Box{
		Sender: sender, Chat: 1, Dir: dir, StateDir: dir, Chatlog: chatlog.Log{Dir: dir},
		Now: time.Now, Log: slog.New(slog.DiscardHandler),
		Write: func() templates.Writer { return templates.Load("en", "").At(time.Now()) },
	}
}

// raise does what a process of its own would.
func raise(ctx context.Context, dir string, sender chat.Sender, key string) Status {
	box := boxIn(dir, sender)
	status, _ := box.Alert(ctx, Alert{Key: key, What: "A job failed", Risk: "r", Fix: "f"})
	return status
}

func crowd(t *testing.T, dir string, sender chat.Sender, want Status) time.Duration {
	t.Helper()
	if testing.Short() {
		t.Skip("the crowd asks for the lock many thousands of times")
	}
	began := time.Now()
	var group sync.WaitGroup
	for i := range 10 {
		group.Go(func() {
			if status := raise(t.Context(), dir, sender, fmt.Sprint("job", i)); status != want {
				t.Errorf("job%d is %s, want %s", i, status, want)
			}
		})
	}
	group.Wait()
	if kept := len((&Box{Dir: dir, StateDir: dir, Now: time.Now}).Standing()); kept < 10 {
		t.Errorf("%d records are kept", kept)
	}
	return time.Since(began)
}

func TestACrowdBeforeASlowChatKeepsEveryRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, sender := t.TempDir(), &slowChat{takes: 4 * time.Second}
		crowd(t, dir, sender, Sent)
		if crowd(t, dir, sender, Throttled); sender.tries.Load() != 10 {
			t.Errorf("%d messages", sender.tries.Load())
		}
	})
}

func TestACrowdWaitsOutOneTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sender := &slowChat{takes: chat.SendTime, fails: &chat.Error{Text: "timed out"}}
		if crowd(t, t.TempDir(), sender, Queued); sender.tries.Load() != 1 {
			t.Errorf("%d tries", sender.tries.Load())
		}
	})
}

func TestAStuckLockDelaysACrowdOnceAndIsNoFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, sender := t.TempDir(), &slowChat{}
		defer throttle.Open(filepath.Join(dir, ThrottleFile), 0).Close()
		if took := crowd(t, dir, sender, Sent); took > stuckAfter+time.Second {
			t.Errorf("it took %s", took)
		}
		if took := crowd(t, dir, sender, Throttled); took > time.Second {
			t.Errorf("the next crowd took %s", took)
		}
	})
}

func TestAProcessThatHasLostTheLockSavesNothing(t *testing.T) {
	dir := t.TempDir()
	stuck := boxIn(dir, &slowChat{})
	err := stuck.locked(t.Context(), func(s *session) error {
		s.apply(raised, Alert{Key: "stale"})
		if err := os.Remove(s.lock.path); err != nil {
			return err
		}
		raise(t.Context(), dir, &slowChat{}, "fresh")
		return nil
	})
	if standing := stuck.Standing(); !errors.Is(err, errNotLocked) || len(standing) != 1 || standing[0].Key != "fresh" {
		t.Errorf("%v, and these stand: %+v", err, standing)
	}
}

func TestWithNowhereToWriteEveryAlertIsSent(t *testing.T) {
	sender := &slowChat{}
	for range 2 * ration {
		box := boxIn(filepath.Join(os.DevNull, "data"), sender)
		box.Unwritable, box.Stateless = true, true
		status, err := box.Alert(t.Context(), Alert{Key: "backup", What: "It stopped", Risk: "r", Fix: "f"})
		if status != Sent || err != nil {
			t.Fatalf("%s: %v", status, err)
		}
	}
}
