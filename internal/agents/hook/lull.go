package hook

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/app"
	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// A lull says that a tool call needs no answer and no record before some time, while the app.NewsFiles stay as they are.
// That is the usual case, and finding it out reads one small file and no settings.
type lull struct {
	Ledger, Alerts []disk.Stamp
	Signals        string // those of agent.News
	Cwd            string // another folder may be another project
	From, Until    time.Time
	NewsDue        bool // only a hook before a tool has looked, and those hand over no news
}

func (h Hook) lullFile(event Event) string {
	return filepath.Join(app.SeenDir(h.Dir), disk.Name(event.Session+event.SubAgent)+".none")
}

// lullNow must be called before the state is read, so that no change can fall between.
func (h Hook) lullNow(event Event) lull {
	ofLedger, ofAlerts := app.NewsFiles(h.Dir)
	return lull{Ledger: stampsOf(ofLedger), Alerts: stampsOf(ofAlerts), Cwd: event.Cwd, From: h.Now, Until: h.Now.Add(sessions.Renew)}
}

func stampsOf(files []string) (stamps []disk.Stamp) {
	for _, file := range files {
		stamps = append(stamps, disk.StampOf(file))
	}
	return stamps
}

func (l lull) covers(now lull, fact sessions.Fact) bool {
	routine := fact.Kind == sessions.Calling || fact.Kind == sessions.Called && !l.NewsDue && len(fact.Took) == 0
	return routine && l.lasts(now) && slices.Equal(l.Ledger, now.Ledger)
}

// lasts reports whether nothing but the ledger can have ended the lull.
func (l lull) lasts(now lull) bool {
	return !now.From.Before(l.From) && now.From.Before(l.Until) && slices.Equal(l.Alerts, now.Alerts) && l.Cwd == now.Cwd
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
