package chatlog

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/disk"
)

// A Receiver fills the journal from the bot's inbox.
type Receiver struct {
	Log
	Inbox   chat.Inbox // nil when there is no usable token
	BotID   int64
	BotFile string // caches the bot's name
	Clock   func() time.Time
}

// Poll puts all that the inbox holds into the journal, and returns the service's
// clock. Beside an error it returns the messages that the journal refused.
func (r Receiver) Poll(ctx context.Context) (clock time.Time, unkept []chat.Message, err error) {
	asked := r.Clock()
	clock, err = r.Inbox.Fetch(ctx, func(messages []chat.Message) error {
		if err := r.Add(ctx, messages); err != nil {
			unkept = messages
			return fmt.Errorf("cannot keep what came in: %w; check the disk and channels/", err)
		}
		return nil
	})
	if err != nil {
		return clock, unkept, err
	}
	return clock, nil, r.NoteRead(ctx, asked, clock)
}

// KnownBot returns the bot's username, if that is known without asking.
func (r Receiver) KnownBot() string {
	if bot := disk.Load[chat.Bot](r.BotFile); r.BotID == 0 || r.BotID == bot.ID {
		return bot.Username
	}
	return ""
}

// Bot is KnownBot, but asks the service the first time.
func (r Receiver) Bot(ctx context.Context) string {
	if name := r.KnownBot(); name != "" || r.Inbox == nil {
		return name
	}
	bot, err := r.Inbox.Me(ctx)
	if err == nil {
		_ = r.Disk.Save(r.BotFile, bot) // only a cache
	}
	return bot.Username
}

// PairingPrefix begins the code in the link that `ulika pair` prints.
const PairingPrefix = "pair-"

// PairingCode returns the code of a message that such a link sent, or "".
func PairingCode(message string) string {
	words := strings.Fields(message)
	if len(words) == 2 && strings.HasPrefix(words[0], "/start") && strings.HasPrefix(words[1], PairingPrefix) {
		return words[1]
	}
	return ""
}
