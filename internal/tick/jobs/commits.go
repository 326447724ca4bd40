package jobs

import (
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// Commits is the file that remembers that commits fail. Whichever process commits writes it,
// so it is no part of the Memory. A fault in writing it only delays an alert.
type Commits struct {
	Path string
	Disk disk.Disk
}

// A CommitFailure is a run of failed commits with no success in it. The zero one is none.
type CommitFailure struct {
	Since time.Time `json:"since"`
	Count int       `json:"count"`
	Error string    `json:"error"` // the latest
}

// Failure returns the present run of failures.
func (c Commits) Failure() CommitFailure { return disk.Load[CommitFailure](c.Path) }

// Failed adds to the run.
func (c Commits) Failed(now time.Time, cause error) {
	failure := c.Failure()
	if failure.Count == 0 || failure.Since.After(now) {
		failure.Since = now
	}
	failure.Count, failure.Error = failure.Count+1, text.Short(cause.Error(), 400)
	_ = c.Disk.Save(c.Path, failure)
}

// Succeeded ends the run.
func (c Commits) Succeeded() { _ = c.Disk.Remove(c.Path) }

// Lasting reports whether commits have failed for two days. One failure with no attempt since may have been chance.
func (f CommitFailure) Lasting(now time.Time) bool {
	return f.Count > 1 && now.Sub(f.Since) >= 48*time.Hour
}
