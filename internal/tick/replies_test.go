package tick

import (
	"strings"
	"testing"

	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/replies"
	"ulika/internal/config"
	"ulika/internal/test/ledgertest"
	"ulika/internal/work/store"
	"ulika/ledger"
)

func TestWhichMessagesAreMeantForUlika(t *testing.T) {
	const owner, stranger, bot, group, oldGroup = 1001, 666, 42, -200, -100
	dir := t.TempDir()
	receiver := chatlog.Receiver{Log: chatlog.Log{Dir: dir}, BotID: bot, BotFile: dir + "/bot.json"}
	must(t, receiver.Disk.Save(receiver.BotFile, chat.Bot{ID: bot, Username: "ulika_bot"}))
	must(t, receiver.NoteDelivery(chatlog.Delivery{At: ledgertest.At("-1h"), Msg: "-200/7", IDs: []string{"A-0001"}}))
	must(t, receiver.NoteMoved(oldGroup, group))

	private, shared := config.Settings{Owner: owner, ChatID: owner}, config.Settings{Owner: owner, ChatID: group}
	moved, feed := config.Settings{Owner: owner, ChatID: oldGroup}, config.Settings{Owner: owner, ChatID: group, Feed: true}
	type message = chat.Message
	plain := func(*message) {}
	answering := func(id, from int64) func(*message) {
		return func(m *message) { m.Reply = &chat.Reply{ID: id, From: chat.User{ID: from}, Text: "Pay? · A-0002"} }
	}
	type result struct {
		command replies.Command
		replied string
		tap     tap
		chat    int64
	}
	undo, a := &result{command: replies.Command{Verb: replies.Undo}}, replies.Command{Verb: replies.A}
	words, menu := &result{}, replies.Command{Verb: replies.Menu, Direct: true}
	for _, c := range []struct {
		name     string
		settings config.Settings
		chat     int64
		text     string
		change   func(*message)
		want     *result // nil if it is not for ulika
	}{
		{"a command", private, owner, "undo", plain, undo},
		{"words", private, owner, "hello", plain, words},
		{"a stranger", shared, group, "undo", func(m *message) { m.From.ID = stranger }, nil},
		{"no sender in the owner's chat", private, owner, "undo", func(m *message) { m.From.ID = 0 }, undo},
		{"no sender in a group", shared, group, "undo", func(m *message) { m.From.ID = 0 }, nil},
		{"no owner", config.Settings{}, 0, "undo", func(m *message) { m.From.ID = 0 }, nil},
		{"a pairing code", private, owner, "/start pair-12ab", plain, nil},
		{"as old as the ledger remembers", private, owner, "undo", func(m *message) { m.Date = ledgertest.Noon().Add(-ledger.Memory) }, undo},
		{"older", private, owner, "undo", func(m *message) { m.Date = ledgertest.At("-1s").Add(-ledger.Memory) }, nil},
		{"garbled, date and all", private, owner, "undo", func(m *message) { m.Garbled, m.Date = true, ledgertest.At("-9000h") }, words},
		{"an edit", private, owner, "undo", func(m *message) { m.Edited = true }, words},
		{"a forward", private, owner, "undo", func(m *message) { m.Forward = true }, words},
		{"a caption", private, owner, "undo", func(m *message) { m.Attached = "photo" }, words},

		{"a report's button", shared, group, "🔔 morning card", plain, &result{command: menu, tap: tap{report: "morning"}}},
		{"that, off and in Russian", shared, group, "🔕 вечерняя карточка", plain, &result{command: menu, tap: tap{report: "evening"}}},
		{"a language's button", shared, group, "🌐 Русский", plain, &result{command: menu, tap: tap{language: "ru"}}},
		{"a report under a language's mark", private, owner, "🌐 morning card", plain, words},
		{"a language under a report's mark", private, owner, "🔔 English", plain, words},
		{"a report under no mark", private, owner, "the morning card", plain, words},

		{"talk in a group", shared, group, "hello", plain, nil},
		{"a letter in a group", shared, group, "a", plain, nil},
		{"a bare undo in a group", shared, group, "undo", plain, undo},
		{"a task's undo in a group", shared, group, "undo M-0001", plain, nil},
		{"it names an ask", shared, group, "about A-0001: no", plain, words},
		{"it names the bot", shared, group, "/menu@ulika_bot", plain, &result{command: menu}},
		{"it names another bot", shared, group, "/menu@other_bot", plain, nil},
		{"it answers a card", shared, group, "a", answering(7, bot), &result{command: a, replied: "A-0001"}},
		{"it answers a card whose receipt was lost", shared, group, "a", answering(8, bot), &result{command: a, replied: "A-0002"}},
		{"it answers a bot that the agent shares", feed, group, "a", answering(8, bot), nil},
		{"it answers someone else", shared, group, "a", answering(8, stranger), nil},
		{"the group has moved", moved, group, "undo", plain, undo},
		{"another group", shared, -300, "/menu@ulika_bot", plain, nil},
		{"the private chat beside a group", shared, owner, "undo", plain, nil},
		{"a link to a proof opens that", shared, owner, "/start M-0001", plain,
			&result{command: replies.Command{Verb: replies.Show, ID: "M-0001", Direct: true}, chat: owner}},
	} {
		r := Replies{Store: store.Store{Now: ledgertest.Noon}, Workspace: &config.Workspace{Settings: c.settings, Dir: dir}, Receiver: receiver}
		m := message{Chat: c.chat, ID: 9, Date: ledgertest.Noon(), From: chat.User{ID: owner}, Text: c.text}
		c.change(&m)
		q, ours := r.understand(m)
		if got := (result{q.command, strings.Join(q.replied, " "), q.tap, q.chat}); ours != (c.want != nil) || ours && got != *c.want {
			t.Errorf("%s: got %v %+v, want %+v", c.name, ours, got, c.want)
		}
	}
}

func TestADryRunAssumesAPollButNotAFeed(t *testing.T) {
	log := chatlog.Log{Dir: t.TempDir()}
	must(t, log.NoteRead(t.Context(), ledgertest.At("-1h"), ledgertest.At("-1h")))
	for feed, through := range map[bool]string{false: "0", true: "-1h"} {
		r := Replies{Workspace: &config.Workspace{Settings: config.Settings{Feed: feed}}, Receiver: chatlog.Receiver{Log: log}}
		heard := r.assume(ledgertest.Noon())
		if !heard.Through.Equal(ledgertest.At(through)) || !heard.Since.Equal(ledgertest.At("-1h")) || !heard.ChatClock.Equal(ledgertest.At("24h")) || heard.Feed != feed || heard.Connected {
			t.Errorf("with feed %v: got %+v", feed, heard)
		}
	}
}
