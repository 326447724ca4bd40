package cards

import (
	"cmp"
	"maps"
	"slices"

	"ulika/internal/wording"
)

// Untasked is what one session did outside the ledger.
type Untasked struct {
	Project  string
	Commits  []string // for no task
	Question string   // on which it ended
	Key      string   // of that question
}

// untasked gives one line to each project whose agents made commits with no task, or ended on a question.
func (b *builder) untasked() {
	told := b.State.Told()
	lines := map[string]wording.UntaskedData{}
	tells := map[string][]string{}
	for _, session := range b.Untasked {
		data := lines[session.Project]
		for _, commit := range session.Commits {
			if key := "commit-" + commit[:min(len(commit), 12)]; !told[key] && !slices.Contains(tells[session.Project], key) {
				data.Commits++
				tells[session.Project] = append(tells[session.Project], key)
			}
		}
		if session.Question != "" && !told[session.Key] {
			data.Question = cmp.Or(data.Question, session.Question) // the latest session comes first
			tells[session.Project] = append(tells[session.Project], session.Key)
		}
		data.Project = session.Project
		lines[session.Project] = data
	}
	for _, project := range slices.Sorted(maps.Keys(tells)) {
		e := entry{key: "untasked:" + project, rank: rankWaiting, tells: tells[project], quotes: Question{project, lines[project].Question}}
		b.add(e, lineOf(wording.Untasked, lines[project]))
	}
}
