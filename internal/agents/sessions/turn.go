package sessions

import (
	"maps"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// maxCommits is how many of a session's commits are remembered.
const maxCommits = 200

// NoteCommits remembers the commits that were made in the session's checkout during a turn.
func (s *Session) NoteCommits(commits map[string]time.Time) {
	for commit, at := range commits {
		if len(s.Commits) < maxCommits {
			s.Commits = disk.OrEmpty(s.Commits)
			s.Commits[commit] = at
		}
	}
}

// Untasked returns those of a session's commits that belong to no task. The state must be read with ledger.Recent.
func (s Session) Untasked(state *ledger.State) (commits []string) {
	tasks := slices.DeleteFunc(state.All(ledger.Task), func(task *ledger.Item) bool { return task.Project() != s.Project })
	for _, commit := range slices.Sorted(maps.Keys(s.Commits)) {
		if !slices.ContainsFunc(tasks, func(task *ledger.Item) bool { return s.isFor(task, commit) }) {
			commits = append(commits, commit)
		}
	}
	return commits
}

// isFor reports whether a commit was made while the task was in work, or just after it was closed with its work uncommitted.
func (s Session) isFor(task *ledger.Item, commit string) bool {
	at := s.Commits[commit]
	began, inWork := task.Origin().TS, !task.Origin().TS.Before(s.Began)
	for _, e := range task.History {
		switch {
		case e.Is(ledger.EvTake) && !e.TS.After(at):
			began, inWork = e.TS, e.Agent == s.Agent
		case !e.Is(ledger.EvDone, ledger.EvDrop):
		case e.Commit == commit, e.Dirty && e.Agent == s.Agent && s.isFirstAfter(commit, e.TS):
			return true
		case e.TS.Before(at):
			inWork = false
		}
	}
	return inWork && !at.Before(began)
}

func (s Session) isFirstAfter(commit string, from time.Time) bool {
	for _, other := range s.Commits {
		if other.After(from) && other.Before(s.Commits[commit]) {
			return false
		}
	}
	return !s.Commits[commit].Before(from) && !from.Before(s.Began)
}

// QuestionIn returns the question on which some last words end, with the options after it, or "".
func QuestionIn(lastWords string) string {
	const reach, longest = 400, 250
	question := regexp.MustCompile(`[^.!\n]*(\.\S[^.!\n]*)*[?？]([\s*_"»)]|$)`)
	found := question.FindAllStringIndex(lastWords, -1)
	if len(found) == 0 {
		return ""
	}
	last := found[len(found)-1]
	if utf8.RuneCountInString(lastWords[last[1]:]) > reach {
		return ""
	}
	return text.Short(lastWords[last[0]:], longest)
}
