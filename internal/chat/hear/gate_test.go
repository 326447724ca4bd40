package hear

import (
	"testing"

	"ulika/internal/chat"
)

func TestWhichBotsTheGateAdmits(t *testing.T) {
	gate := Gate{Own: "our_bot", Listed: []string{"friend_bot", "our_bot"}}
	for _, c := range []struct {
		name, from, text, replyTo string
		want                      bool
	}{
		{"a mention", "friend_bot", "hello @our_bot!", "", true},
		{"in any case", "Friend_Bot", "@OUR_BOT", "", true},
		{"a command", "friend_bot", "/status@our_bot", "", true},
		{"a reply to us", "friend_bot", "yes", "our_bot", true},
		{"a reply to another", "friend_bot", "yes", "other_bot", false},
		{"no mention", "friend_bot", "hello our_bot", "", false},
		{"a longer name", "friend_bot", "@our_bot2", "", false},
		{"a mail address", "friend_bot", "me@our_bot", "", false},
		{"a link", "friend_bot", "example.com/@our_bot", "", false},
		{"not listed", "other_bot", "@our_bot", "", false},
		{"our own bot", "our_bot", "@our_bot", "", false},
		{"no name", "", "@our_bot", "", false},
	} {
		message := chat.Message{From: chat.User{Username: c.from}, Text: c.text}
		if c.replyTo != "" {
			message.Reply = &chat.Reply{From: chat.User{Username: c.replyTo}}
		}
		if got := gate.Admits(message); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
