package work

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// seen is the updates that an agent has been handed, and when.
type seen map[string]time.Time

func (s seen) has(u update) bool {
	_, has := s[u.key]
	_, projectHas := s[u.projectKey]
	return has || projectHas
}

// everyone is the reader that is handed whatever any session is. A new session
// starts from there.
const everyone = ""

func (s Session) seenPath(session string) string {
	return filepath.Join(s.SeenDir, disk.Name(session)+".json")
}

func (s Session) seenBy(session string) seen {
	if !disk.Exists(s.seenPath(session)) {
		session = everyone
	}
	return disk.OrEmpty(disk.Load[seen](s.seenPath(session)))
}

// markSeen cannot fail: what it does not store is handed over again.
func (s Session) markSeen(session string, keys []string) {
	now := s.Now()
	for _, reader := range slices.Compact([]string{session, everyone}) {
		known := s.seenBy(reader)
		for _, key := range keys {
			known[key] = now
		}
		maps.DeleteFunc(known, func(_ string, at time.Time) bool { return now.Sub(at) > 2*ledger.Memory })
		if len(keys) > 0 || !disk.Exists(s.seenPath(reader)) {
			_ = s.Disk.Save(s.seenPath(reader), known)
		}
	}
}
