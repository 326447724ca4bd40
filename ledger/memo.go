package ledger

import (
	"maps"
	"sync"
)

// A Memo keeps the live items of a snapshot in memory, so that a process which reads one ledger again and again
// decodes them once and holds one copy. The States that are read with it share their items. The zero Memo is ready to use.
type Memo struct {
	mu     sync.Mutex
	of     extent
	zone   string
	groups map[ref]*group
}

// keep remembers a reader's live groups, which must be those of its summary.
func (m *Memo) keep(b *reader) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.of = b.summary.Live
	m.zone = b.summary.Zone
	m.groups = maps.Clone(b.groups)
	maps.DeleteFunc(m.groups, func(_ ref, g *group) bool { return !g.live() })
	b.share()
}

// recall gives a reader the live groups of its summary, if they are the ones that were kept.
func (m *Memo) recall(b *reader) bool {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.groups == nil || m.of != b.summary.Live || m.zone != b.summary.Zone {
		m.groups = nil
		return false
	}
	b.groups = m.groups
	b.share()
	return true
}
