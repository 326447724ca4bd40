package hook

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
	"ulika/internal/agents/sessions"
	"ulika/internal/app"
	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// A skipCache says that a tool call needs no answer and no record before some time, while the app.NewsFiles stay the same.
// That is the usual case, and finding it out reads one small file and no settings.
type skipCache struct {
	Ledger, Alerts []disk.Stamp
	Signals        string // those of work.News
	Cwd            string // another folder may be another project
	From, Until    time.Time
	NewsDue        bool // only a hook before a tool has looked, and those hand over no news
}

func (h Hook) cacheFile(event program.Event) string {
	return filepath.Join(app.SeenDir(h.Dir), disk.Name(event.Session+event.SubAgent)+".none")
}

// freshCache must be called before the state is read, so that no change can fall between.
func (h Hook) freshCache(event program.Event) skipCache {
	ofLedger, ofAlerts := app.NewsFiles(h.Dir)
	return skipCache{
		Ledger: stampsOf(ofLedger), Alerts: stampsOf(ofAlerts), Cwd: event.Cwd,
		From: h.Now, Until: h.Now.Add(sessions.Renew),
	}
}

func stampsOf(files []string) (stamps []disk.Stamp) {
	for _, file := range files {
		stamps = append(stamps, disk.StampOf(file))
	}
	return stamps
}

// covers reports whether an event can be skipped, given the files and the time as they are now.
func (c skipCache) covers(now skipCache, kind facts.Kind) bool {
	routine := kind == facts.Calling || kind == facts.Called && !c.NewsDue
	return routine && c.holdsBesideLedger(now) && slices.Equal(c.Ledger, now.Ledger)
}

// holdsBesideLedger reports whether the cache is still right about all but the ledger.
func (c skipCache) holdsBesideLedger(now skipCache) bool {
	return !now.From.Before(c.From) && now.From.Before(c.Until) && slices.Equal(c.Alerts, now.Alerts) && c.Cwd == now.Cwd
}

// forgetOldSessions keeps data/seen from growing with age.
func (h Hook) forgetOldSessions() {
	entries, _ := os.ReadDir(app.SeenDir(h.Dir)) // no folder, no sessions
	for _, entry := range entries {
		keep := 2 * ledger.Memory
		if filepath.Ext(entry.Name()) == ".none" {
			keep = time.Hour
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.Remove(filepath.Join(app.SeenDir(h.Dir), entry.Name()))
		}
	}
}
