package outbox

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// playTally offers a different message after each gap, and returns the times of those that go out.
// The file system keeps times to some grain.
func playTally(gaps []time.Duration, grain time.Duration) (sent []time.Time) {
	now := time.Date(2026, 8, 4, 9, 3, 20, 0, time.UTC)
	modified := now.Add(-time.Second + 123456789)
	for i, gap := range gaps {
		now = now.Add(gap)
		if spent, err := tallyOf(modified, now).spend(ration, fmt.Sprint("message ", i), now); err == nil {
			modified, sent = spent.time().Truncate(grain), append(sent, now)
		}
	}
	return sent
}

func TestATallyLetsSixAnHourThrough(t *testing.T) {
	for _, c := range []struct {
		gap         time.Duration
		count, want int
	}{{0, 20, 6}, {time.Minute, 60, 6}, {20 * time.Minute, 15, 15}, {13 * time.Minute, 50, 50}, {2 * time.Hour, 9, 9}} {
		for _, grain := range []time.Duration{time.Nanosecond, 100 * time.Nanosecond, time.Microsecond} {
			if got := len(playTally(slices.Repeat([]time.Duration{c.gap}, c.count), grain)); got != c.want {
				t.Errorf("of %d messages %v apart, with times kept to %v, %d went out; want %d", c.count, c.gap, grain, got, c.want)
			}
		}
	}
}

func TestATallyNeverLetsASeventhIntoAnHour(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gaps := make([]time.Duration, 5000)
	for i := range gaps {
		gaps[i] = time.Duration(random.IntN(15*60)) * time.Second
	}
	sent := playTally(gaps, time.Nanosecond)
	for i := ration; i < len(sent); i++ {
		if sent[i].Sub(sent[i-ration]) < time.Hour {
			t.Fatalf("these went out within an hour: %v", sent[i-ration:i+1])
		}
	}
	if len(sent) < len(gaps)/2 {
		t.Errorf("only %d of %d went out", len(sent), len(gaps))
	}
}

func TestATallyLivesInAFilesTime(t *testing.T) {
	for _, grain := range []time.Duration{time.Nanosecond, 100 * time.Nanosecond} {
		t.Run(grain.String(), func(t *testing.T) { tallyLivesInAFilesTime(t, grain) })
	}
}

func tallyLivesInAFilesTime(t *testing.T, grain time.Duration) {
	modified := at("-1m").Add(6*time.Second + 123456789) // as an editor left it
	for _, c := range []struct {
		now, message string
		want         error
	}{
		{"0", "a", nil}, {"1m", "a", errRepeat}, {"2m", "b", nil}, {"2m", "a", nil}, {"3m", "c", nil}, {"4m", "d", nil}, {"5m59s", "e", nil},
		{"6m", "f", errRationed}, {"1h5m59s", "f", errRationed}, {"1h6m1s", "f", nil}, {"2h6m", "f", errRepeat}, {"2h8m", "f", nil},
		{"-48h", "f", nil}, // a time in the future silences nothing
	} {
		spent, err := tallyOf(modified, at(c.now)).spend(ration, c.message, at(c.now))
		if !errors.Is(err, c.want) {
			t.Fatalf("%+v: %v", c, err)
		} else if err == nil {
			modified = spent.time().Truncate(grain)
		}
	}
}
