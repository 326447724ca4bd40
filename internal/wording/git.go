package wording

import "time"

// AlertCommits is the alert about commits that have failed for days.
const AlertCommits Template[AlertCommitsData] = "alert-commits"

// AlertCommitsData is its data. Locked says that the cause is git's index.lock.
type AlertCommitsData struct {
	Since  time.Time
	Cause  string
	Locked bool
}
