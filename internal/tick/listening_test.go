package tick_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"ulika/internal/app"
	"ulika/internal/chat"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/ledger"
)

const owner = 1001

// A phone is the owner's end of the chat.
type phone struct {
	mu      sync.Mutex
	lastID  int64
	written []chat.Message
	shown   []string
}

func (p *phone) write(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	p.written = append(p.written, chat.Message{Chat: owner, ID: p.lastID, Date: time.Now(), From: chat.User{ID: owner}, Text: text})
}

// read returns the messages that have come since it was last called.
func (p *phone) read() (shown []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	shown, p.shown = p.shown, nil
	return shown
}

func (p *phone) Send(_ context.Context, out chat.Outgoing) (chat.Receipt, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	p.shown = append(p.shown, out.Text.Plain())
	return chat.Receipt{Ref: chat.Ref(out.Chat, p.lastID), Date: time.Now()}, nil
}

func (p *phone) Fetch(_ context.Context, keep func([]chat.Message) error) (time.Time, error) {
	p.mu.Lock()
	page := p.written
	p.written = nil
	p.mu.Unlock()
	return time.Now(), keep(page)
}

func (*phone) Wait(context.Context) (bool, error)   { return false, nil }
func (*phone) Me(context.Context) (chat.Bot, error) { return chat.Bot{ID: 1, Username: "bot"}, nil }

// slowEvening starts the one tick of an evening, whose re-verification takes three minutes unless it is cancelled.
// The time passes on synctest's clock. end waits for the tick, and returns how long each re-verification ran.
func slowEvening(t *testing.T, p *phone) (a *app.App, end func() []time.Duration) {
	time.Sleep(21*time.Hour + 30*time.Minute)
	dir := t.TempDir()
	settings := "timezone = \"UTC\"\nlanguage = \"en\"\n[telegram]\nowner = 1001\n[schedule]\nsync = \"off\"\n"
	if err := os.WriteFile(filepath.Join(dir, "ulika.toml"), []byte(settings), 0o644); err != nil {
		t.Fatal(err)
	}
	a = app.New(config.Load(dir, func(string) string { return "" }, disk.Disk{}), time.Now, io.Discard)
	a.Sender, a.Inbox = p, p
	a.CheckState()
	task := ledger.NewTask("Fix the cart", "cart=ok", ledger.SrcOwner)
	task.Project = "shop"
	if _, err := a.Store.Create(t.Context(), task); err != nil {
		t.Fatal(err)
	}
	var runs []time.Duration
	next := a.Tick(t.Context())
	next.Chores.Upkeep = func(context.Context) error { return nil }
	next.Chores.Recheck = func(ctx context.Context) ([]ledger.Event, error) {
		start := time.Now()
		select {
		case <-ctx.Done():
		case <-time.After(3 * time.Minute):
		}
		runs = append(runs, time.Since(start))
		return nil, ctx.Err()
	}
	ended := make(chan error)
	go func() {
		_, err := next.Run(t.Context())
		ended <- err
	}()
	synctest.Wait()
	return a, func() []time.Duration {
		if err := <-ended; err != nil {
			t.Error(err)
		}
		return runs
	}
}

func wantMessages(t *testing.T, got []string, parts ...string) {
	t.Helper()
	if !slices.EqualFunc(got, parts, strings.Contains) {
		t.Errorf("want %q, got %q", parts, got)
	}
}

func TestATickAnswersWhileItsProofsRunAndThenSendsTheCard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &phone{}
		_, end := slowEvening(t, p)
		p.write("help")
		time.Sleep(21 * time.Second)
		wantMessages(t, p.read(), "What you can write")
		if runs := end(); !slices.Equal(runs, []time.Duration{3 * time.Minute}) {
			t.Errorf("the re-verification ran for %v", runs)
		}
		wantMessages(t, p.read(), "Evidence")
	})
}

func TestAStopCancelsTheReverificationAndOnlyOtherProjectsStartAgain(t *testing.T) {
	for order, want := range map[string]int{"stop": 1, "stop shop": 2} {
		synctest.Test(t, func(t *testing.T) {
			p := &phone{}
			a, end := slowEvening(t, p)
			p.write(order)
			if runs := end(); len(runs) != want || runs[0] > 21*time.Second {
				t.Errorf("after %q the re-verification ran for %v", order, runs)
			}
			wantMessages(t, p.read(), "⏸ Stop", "Your stop is in force")
			if job := a.Memory().Jobs["reverify"]; job.Slot.IsZero() || job.Error != "" {
				t.Errorf("after %q its job stands as %+v", order, job)
			}
		})
	}
}
