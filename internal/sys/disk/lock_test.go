package disk

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestALockWaitEndsWithItsLimitOrItsContext(t *testing.T) {
	for _, c := range []struct {
		wait, lasts, want time.Duration
		cut               bool
	}{
		{time.Minute, time.Second, time.Second, true},
		{time.Minute, 0, 0, true},
		{time.Second, time.Minute, time.Second, false},
		{0, time.Minute, 0, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			folder, start := t.TempDir(), time.Now()
			unlock, err := Lock(t.Context(), folder, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer unlock()
			ctx, cancel := context.WithTimeout(t.Context(), c.lasts)
			defer cancel()
			_, err = Lock(ctx, folder, c.wait)
			if !errors.Is(err, ErrBusy) || errors.Is(err, context.DeadlineExceeded) != c.cut || time.Since(start) != c.want {
				t.Errorf("%+v: after %s: %v", c, time.Since(start), err)
			}
		})
	}
}
