package chatlog

import (
	"testing"
	"time"
)

func TestAGapIsWhatTheServiceNoLongerHad(t *testing.T) {
	start := time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC)
	hour := func(n int) time.Time { return start.Add(time.Duration(n) * time.Hour) }
	for _, c := range []struct {
		name         string
		reads, clock []int // hours, by this machine's clock and by the service's
		want         Gap
	}{
		{"a day", []int{0, 24}, []int{0, 24}, Gap{}},
		{"more", []int{0, 30, 31}, []int{0, 30, 31}, Gap{hour(0), hour(6)}},
		{"two, with the first untold", []int{0, 30, 60}, []int{0, 30, 60}, Gap{hour(0), hour(36)}},
		{"this machine's clock stood still", []int{0, 1}, []int{0, 30}, Gap{hour(0), hour(6)}},
	} {
		log := Log{Dir: t.TempDir()}
		for i := range c.reads {
			if err := log.NoteRead(t.Context(), hour(c.reads[i]), hour(c.clock[i])); err != nil {
				t.Fatal(err)
			}
		}
		if got := log.Reading().Gap; !got.From.Equal(c.want.From) || !got.To.Equal(c.want.To) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
