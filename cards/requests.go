package cards

import (
	"cmp"
	"regexp"

	"ulika/internal/wording"
)

// requests lists the owner's messages that no agent has dealt with: those that no card has shown, and with repeat the rest too.
func (b *builder) requests(repeat bool) {
	told := b.State.Told()
	for _, request := range b.State.Inbox() {
		said := request.Said
		e := entry{key: said.Key(), rank: rankWaiting, tells: []string{said.Key()}}
		if told[e.key] {
			e.rank = rankAside
			e.tells = nil
		}
		if repeat || !told[e.key] {
			data := wording.RequestData{Text: withoutPath(said.Text), Project: said.Project, At: cmp.Or(said.Date, said.TS)}
			b.add(e, lineOf(wording.Request, data))
		}
	}
}

// withoutPath leaves only the kind of an attachment, since its path is for the agent.
func withoutPath(said string) string {
	return regexp.MustCompile(`\[([a-z_]+)(: /|, not downloaded: ).*\]$`).ReplaceAllString(said, "[$1]")
}
