package cards

import (
	"cmp"
	"regexp"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
)

// requests gives one line to the owner's messages that no agent has dealt with: if one is new to the cards, or with repeat.
func (b *builder) requests(repeat bool) {
	const quoted = 3
	inbox, told := b.State.Inbox(), b.State.Told()
	e := entry{key: "requests", rank: rankAside}
	data := wording.RequestData{Count: len(inbox)}
	for i, request := range inbox {
		said := request.Said
		if !told[said.Key()] {
			e.rank = rankWaiting
			e.tells = append(e.tells, said.Key())
		}
		switch {
		case i == 0:
			data.Text, data.Project, data.At = withoutPath(said.Text), said.Project, cmp.Or(said.Date, said.TS)
		case i < quoted:
			data.Others = append(data.Others, withoutPath(said.Text))
		}
		data.Project = text.If(data.Project == said.Project, data.Project)
	}
	e.buttons = b.wakeButtonIn(data.Project)
	if len(inbox) > 0 && (repeat || len(e.tells) > 0) {
		b.add(e, lineOf(wording.Request, data))
	}
}

// withoutPath leaves only the kind of an attachment, since its path is for the agent.
func withoutPath(said string) string {
	return regexp.MustCompile(`\[([a-z_]+)(: /|, not downloaded: ).*\]$`).ReplaceAllString(said, "[$1]")
}
