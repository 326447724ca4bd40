package sessions

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// keptFor is how long a session is remembered after its last sign of life.
const keptFor = 3 * 24 * time.Hour

// A Board is a folder with a file for each session.
type Board struct {
	Dir  string
	Disk disk.Disk
}

func (b Board) path(id string) string { return filepath.Join(b.Dir, disk.Name(id)+".json") }

// Get returns a session, or the zero one.
func (b Board) Get(id string) Session { return disk.Load[Session](b.path(id)) }

// WrittenAt returns when a session was last recorded, by the clock that dates files.
func (b Board) WrittenAt(id string) time.Time { return time.Unix(0, disk.StampOf(b.path(id)).Modified) }

// FolderOf returns where a session has its work, or "". A program may not say which session calls from a folder.
// Then it is one that works there if there is any, and otherwise the one that was heard last.
func (b Board) FolderOf(program Program, id, from string) (folder string) {
	if id != "" {
		return b.Get(id).Folder
	}
	for _, session := range b.List() {
		if session.Program != program || session.State == Ended || session.Folder == "" {
			continue
		}
		if disk.Within(session.Folder, from) {
			return session.Folder
		}
		folder = cmp.Or(folder, session.Folder)
	}
	return folder
}

// Update changes a session under a lock, since hooks run side by side and beside the tick.
func (b Board) Update(ctx context.Context, id string, change func(*Session)) error {
	unlock, err := b.Disk.Lock(ctx, b.Dir, time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	session := b.Get(id)
	before, _ := disk.Line(session) // it is plain data
	session.ID = id
	change(&session)
	after, _ := disk.Line(session)
	if bytes.Equal(before, after) {
		return nil
	}
	if mark := b.firedMark(session.Program); session.Program != "" && !session.StandsIn() && !disk.Exists(mark) {
		_ = b.Disk.Save(mark, session.Heard) // the same fault fails the next line
	}
	return b.Disk.Replace(b.path(id), after)
}

// List returns all sessions, the one heard last first. It leaves out a file that no hook has filled in.
func (b Board) List() (all []Session) {
	entries, _ := os.ReadDir(b.Dir) // no folder, no sessions
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".json") {
			if session := disk.Load[Session](filepath.Join(b.Dir, entry.Name())); session.Program != "" {
				all = append(all, session)
			}
		}
	}
	slices.SortStableFunc(all, func(x, y Session) int { return y.Heard.Compare(x.Heard) })
	return all
}

// Old reports whether a session is past the time for which every one is kept.
func (s Session) Old(now time.Time) bool { return now.Sub(s.Heard) > keptFor }

// Forgettable returns the sessions that can be forgotten.
// One that left a task is kept for as long as a card may have to tell that. So is a project's latest, which says what to wake there.
func Forgettable(all []Session, state *ledger.State, now time.Time) []Session {
	old := slices.DeleteFunc(slices.Clone(all), func(s Session) bool { return !s.Old(now) })
	if len(old) == 0 || state == nil {
		return nil
	}
	rows := Overview(all, state, now)
	return slices.DeleteFunc(old, func(s Session) bool {
		latest := all[slices.IndexFunc(all, func(other Session) bool { return other.Project == s.Project })]
		leftTask := slices.ContainsFunc(rows, func(r Row) bool { return r.Session.ID == s.ID })
		return now.Sub(s.Heard) < ledger.Memory && (leftTask || s.Project != "" && latest.ID == s.ID)
	})
}

// Forget removes a session.
func (b Board) Forget(id string) error { return b.Disk.Remove(b.path(id)) }

// firedMark is a file that outlasts a program's sessions.
func (b Board) firedMark(program Program) string {
	return filepath.Join(b.Dir, string(program)+".fired")
}

// Fired returns when a hook of a program is last known to have run, or the zero time if none ever has.
func (b Board) Fired(program Program) time.Time {
	for _, session := range b.List() {
		if session.Program == program {
			return session.Heard
		}
	}
	return disk.Load[time.Time](b.firedMark(program))
}
