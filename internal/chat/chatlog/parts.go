package chatlog

import (
	"slices"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/sys/text"
)

const (
	// longestMessage is the length past which Telegram splits a text. It drops the space at which it does.
	longestMessage = 4090
	// MaxWhole is how many bytes a message may have, so that it fits one event of the ledger.
	MaxWhole = 40 << 10
)

// Wholes says what stands for the messages that are parts of one: an album, or a long text that Telegram split.
type Wholes map[string]*chat.Message

// Wholes finds the parts among the messages that came after a time.
func (l Log) Wholes(since time.Time) Wholes {
	messages, _ := l.since(since) // unread, each message stands alone
	return wholesOf(messages)
}

// Of returns the whole of which a message is the last part, or else the message itself. For an earlier part it reports false.
func (w Wholes) Of(message chat.Message) (chat.Message, bool) {
	whole, isPart := w[message.Key()]
	switch {
	case !isPart:
		return message, true
	case whole == nil:
		return message, false
	}
	return *whole, true
}

func wholesOf(messages []chat.Message) Wholes {
	wholes := Wholes{}
	groups := map[string]*[]chat.Message{} // by the Ref of each part
	latest := map[int64]chat.Message{}     // in each chat
	for _, m := range messages {
		group := &[]chat.Message{m}
		switch before := latest[m.Chat]; {
		case m.Attached == chat.Reaction || m.ID == 0:
			continue
		case m.Edited && groups[m.Ref()] != nil:
			group = groups[m.Ref()]
			(*group)[slices.IndexFunc(*group, func(part chat.Message) bool { return part.ID == m.ID })] = m
		case !m.Edited && continues(before, m) && len(join(*groups[before.Ref()], m).Text)+len(m.Text) < MaxWhole:
			group = groups[before.Ref()]
			*group = append(*group, m)
			wholes[before.Key()] = nil
		}
		groups[m.Ref()] = group
		if !m.Edited {
			latest[m.Chat] = m
		}
		if len(*group) > 1 {
			wholes[m.Key()] = new(join(*group, m))
		}
	}
	return wholes
}

func continues(before, m chat.Message) bool {
	if before.ID == 0 || before.From.ID != m.From.ID {
		return false
	}
	if m.Album != "" {
		return m.Album == before.Album
	}
	wasCut := text.Width(before.Text) >= longestMessage/2 && text.Width(before.Text)+text.Width(m.Text) >= longestMessage
	return wasCut && m.Attached == "" && m.Date.Sub(before.Date).Abs() <= 2*time.Second
}

// join makes one message, under the number of the first part. Like an edit, it has a new key whenever it changes.
func join(parts []chat.Message, newest chat.Message) chat.Message {
	whole := parts[0]
	whole.Date = newest.Date
	whole.Edited = true
	whole.Parts = slices.Clone(parts)
	var texts []string
	for _, part := range parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	whole.Text = strings.Join(texts, "\n")
	return whole
}

// changesNothing reports whether a message is an edit that leaves it as it was. Telegram sends those, as for a reaction.
func changesNothing(m chat.Message, earlier []chat.Message) bool {
	if !m.Edited || m.Attached == chat.Reaction {
		return false
	}
	for _, was := range slices.Backward(earlier) {
		if was.Ref() == m.Ref() && was.Attached != chat.Reaction {
			return was.Text == m.Text && was.FileID == m.FileID
		}
	}
	return false
}
