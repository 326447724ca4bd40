package tick

import (
	"errors"
	"testing"
	"time"

	"ulika/internal/config"
	"ulika/internal/sys/disk"
)

func TestWithNowhereToWriteTheTickSpeaksOnlyAtTheCardsSlots(t *testing.T) {
	full := disk.Disk{BeforeWrite: func(string) error { return errors.New("the disk is full") }}
	w := config.Load(t.TempDir(), func(string) string { return "" }, full)
	w.CheckState()
	if !w.Stateless {
		t.Fatal("it found a folder to write to")
	}
	for clock, want := range map[string]bool{
		"08:29:59": false, "08:30:00": true, "08:30:59": true, "08:31:00": false, "10:30:00": false, "21:30:05": true,
	} {
		now, err := time.ParseInLocation(time.DateTime, "2026-08-04 "+clock, w.Zone)
		if got := atCardSlot(w, now); got != want || err != nil {
			t.Errorf("%s: got %v, %v", clock, got, err)
		}
	}
}
