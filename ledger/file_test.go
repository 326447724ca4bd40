package ledger

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"ulika/internal/sys/disk"
)

func TestAWaitForTheLockEndsWithTheContext(t *testing.T) {
	f := fileOf(t, "")
	unlock, err := disk.Lock(t.Context(), filepath.Dir(f.Path), 0)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.WithContext(ctx).Read(Scope{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Read: %v", err)
	}
	if err := f.WithContext(ctx).Append(noon(), NewSessionClosed()); !errors.Is(err, context.Canceled) || disk.Size(f.Path) != 0 {
		t.Errorf("Append: %v, and %d bytes were written", err, disk.Size(f.Path))
	}
	if f.ctx != nil {
		t.Error("the original was changed")
	}
	unlock()
	must(t, f.WithContext(ctx).Append(noon(), NewSessionClosed())) // a free lock needs no wait
}
