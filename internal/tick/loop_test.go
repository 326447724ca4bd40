package tick_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"ulika/internal/app"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/tick"
	"ulika/ledger"
)

// The minutes pass on synctest's clock.
func TestTheLoopOutlastsARefusalAndEndsWhenTheTimerMoves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
		defer cancel()
		dir, start, ticks, refusal := t.TempDir(), time.Now(), 0, ledger.Refuse("a rule says no")
		var reported []error
		err := tick.Loop(ctx, func() tick.Tick {
			w := config.Load(dir, func(string) string { return "" }, disk.Disk{})
			if ticks++; ticks == 3 {
				w.TickHost = "another machine"
			}
			w.CheckState()
			next := app.New(w, time.Now, io.Discard).Tick(ctx)
			next.Health.Witness.MissingLines = func(context.Context) (int, error) { return 0, refusal }
			return next
		}, func(err error) { reported = append(reported, err) })
		if !errors.Is(err, tick.ErrElsewhere) || ticks != 3 || time.Since(start) != 2*time.Minute {
			t.Errorf("it ended after %d ticks and %s with %v", ticks, time.Since(start), err)
		}
		if len(reported) != 2 || !errors.Is(reported[0], refusal) || !errors.Is(reported[1], refusal) {
			t.Errorf("it reported %v", reported)
		}
	})
}
