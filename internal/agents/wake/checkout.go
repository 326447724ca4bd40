package wake

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/work/projects"
	"ulika/ledger"
)

// changes is what lies uncommitted in a checkout.
type changes struct {
	sum            uint64 // zero for none
	oldest, newest time.Time
}

// uncommitted looks at a folder. Outside git nothing is uncommitted, and where git cannot say, something is.
func (w Waker) uncommitted(ctx context.Context, folder string) changes {
	checkout := git.Locate(folder)
	if !checkout.Exists() {
		return changes{}
	}
	tracked, untracked, err := w.Projects.Git(checkout.Root).Uncommitted(ctx)
	if err != nil {
		return changes{sum: 1}
	}
	var found changes
	for _, file := range append(tracked, untracked...) {
		path := filepath.Join(checkout.Root, file)
		if w.Ours(path) {
			continue
		}
		stamp := disk.StampOf(path)
		found.sum ^= xxhash.Sum64String(fmt.Sprint(file, stamp.Modified))
		if modified := time.Unix(0, stamp.Modified); stamp.Modified != 0 {
			if found.oldest.IsZero() || modified.Before(found.oldest) {
				found.oldest = modified
			}
			if modified.After(found.newest) {
				found.newest = modified
			}
		}
	}
	return found
}

// isTidy reports whether a checkout has no uncommitted changes but those of the task, or of the last woken agent there.
func (s *Scene) isTidy(ctx context.Context, plan Plan, place projects.Workplace, session sessions.Session) bool {
	found := s.uncommitted(ctx, plan.Folder)
	if found.sum == 0 {
		return true
	}
	for _, run := range slices.Backward(s.runs) {
		if git.Locate(run.Folder) == git.Locate(plan.Folder) {
			if run.Tidy && run.Left == found.sum {
				return true
			}
			lastInItsSession := slices.Contains(run.Work, plan.Work.Key) && session.Run == run.ID
			if lastInItsSession || session.ID == "" && (run.Left != 0 || !workedOnAfter(plan.Work.Task, run.Ended)) {
				return false // somebody has been there since
			}
			break
		}
	}
	// The task's own changes were made after it was taken here, and before its agent was last heard.
	lastHeard := s.Sessions.WrittenAt(session.ID)
	if place.TakenAt.IsZero() || found.oldest.Before(place.TakenAt) {
		return false
	}
	return session.ID == "" || found.newest.Before(lastHeard.Add(sessions.Renew))
}

// workedOnAfter reports whether an agent has taken a task or noted it since some time. One with no hooks shows in no other way.
func workedOnAfter(task *ledger.Item, since time.Time) bool {
	return task != nil && slices.ContainsFunc(task.History, func(e *ledger.Event) bool {
		return e.Is(ledger.EvTake, ledger.EvNote) && e.TS.After(since)
	})
}

// commits stands for the latest commits that were made in a checkout. Other checkouts are other people's.
func (w Waker) commits(ctx context.Context, folder string) uint64 {
	if !git.Locate(folder).Exists() {
		return 0
	}
	var newest time.Time
	var sum uint64
	for commit, at := range w.Projects.Git(folder).Committed(ctx) {
		if at.After(newest) {
			newest, sum = at, 0
		}
		if at.Equal(newest) {
			sum ^= xxhash.Sum64String(commit)
		}
	}
	return sum
}
