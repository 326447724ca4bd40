package botclaim

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"ulika/internal/chat"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, c Claim, name, content string) {
	t.Helper()
	must(t, disk.Disk{}.Write(c.Workspace.Path(name), []byte(content), disk.Private))
}

// newClaim is that of a new workspace on bot 42.
func newClaim(t *testing.T, home string) Claim {
	t.Helper()
	c := Claim{config.Load(t.TempDir(), func(name string) string { return map[string]string{"HOME": home}[name] }, disk.Disk{}), 42}
	write(t, c, config.FileName, "")
	write(t, c, "data/token", "42:dummy")
	return c
}

func TestOneOfManyTakesTheBot(t *testing.T) {
	home := t.TempDir()
	var racers sync.WaitGroup
	var won, lost atomic.Int32
	for range 8 {
		c := newClaim(t, home)
		racers.Go(func() {
			if err := c.Take(t.Context()); err == nil {
				won.Add(1)
			} else if chat.ClassOf(err) == chat.Conflict {
				lost.Add(1)
			}
		})
	}
	if racers.Wait(); won.Load() != 1 || lost.Load() != 7 {
		t.Errorf("%d won and %d lost", won.Load(), lost.Load())
	}
}

func TestWhenAClaimLapses(t *testing.T) {
	for name, c := range map[string]struct {
		change func(first Claim)
		lapses bool
	}{
		"nothing changes":       {func(Claim) {}, false},
		"its settings break":    {func(first Claim) { write(t, first, config.FileName, "[") }, false},
		"its token is renewed":  {func(first Claim) { write(t, first, "data/token", "42:other") }, false},
		"it stores another bot": {func(first Claim) { write(t, first, "data/token", "43:dummy") }, true},
		"it polls another bot":  {func(first Claim) { must(t, Claim{first.Workspace, 43}.Take(t.Context())) }, true},
		"it has another server": {func(first Claim) { write(t, first, config.FileName, "[telegram]\napi_url = \"http://127.0.0.1:1\"") }, true},
		"it is deleted":         {func(first Claim) { must(t, os.RemoveAll(first.Workspace.Dir)) }, true},
	} {
		home := t.TempDir()
		first, second := newClaim(t, home), newClaim(t, home)
		must(t, first.Take(t.Context()))
		c.change(first)
		if err := second.Take(t.Context()); (err == nil) != c.lapses {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheHolderOnlyReads(t *testing.T) {
	c := newClaim(t, t.TempDir())
	must(t, c.Take(t.Context()))
	c.Workspace.Disk.BeforeWrite = func(path string) error {
		t.Errorf("it wrote %s", path)
		return errors.ErrUnsupported
	}
	must(t, c.Take(t.Context()))
}

func TestWithNowhereToKeepItEveryoneReads(t *testing.T) {
	blocked := t.TempDir()
	must(t, os.WriteFile(blocked+"/.local", nil, 0o600))
	for _, home := range []string{"", blocked} {
		must(t, errors.Join(newClaim(t, home).Take(t.Context()), newClaim(t, home).Take(t.Context())))
	}
}
