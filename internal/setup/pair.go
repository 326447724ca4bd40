package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"ulika/internal/app"
	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/tick"
	"ulika/internal/wording"
	"ulika/ledger"
)

// Paired is who became the owner.
type Paired struct {
	Owner int64  `json:"owner"`
	Chat  int64  `json:"chat"`
	Bot   string `json:"bot"`
}

func (p Paired) String() string {
	return fmt.Sprintf("User %d is the owner now. Next: `ulika install` starts the timer.", p.Owner)
}

// Pair stores a token, writes a link with a one-time code to out, and makes
// whoever opens it before ctx ends the owner.
func Pair(ctx context.Context, a *app.App, token string, out io.Writer) (Paired, error) {
	token = cmp.Or(strings.TrimSpace(token), a.Token())
	if token == "" {
		return Paired{}, ledger.Refuse("there is no token; get one for a new bot from @BotFather, " +
			"and type it here, pipe it in or set ULIKA_TOKEN")
	}
	if err := a.Connect(token); err != nil {
		return Paired{}, ledger.Refusal(err.Error())
	}
	bot, err := a.Inbox.Me(ctx)
	if err != nil {
		return Paired{}, err
	}
	if !a.Feed {
		if _, _, err := a.Receiver().Poll(ctx); err != nil { // learn of a competing receiver before anything is stored
			return Paired{}, err
		}
	}
	if err := errors.Join(storeToken(a.Workspace, token), a.Disk.Save(a.Receiver().BotFile, bot)); err != nil {
		return Paired{}, err
	}
	code := chatlog.PairingPrefix + rand.Text()
	fmt.Fprintf(out, "Open this link on the owner's phone, and press Start:\n\n  https://t.me/%s?start=%s\n\nWaiting...\n",
		bot.Username, code)
	message, err := awaitCode(ctx, a, code)
	if err != nil {
		return Paired{}, err
	}
	a.Owner = message.From.ID
	if err := a.Set("telegram", "owner", strconv.FormatInt(a.Owner, 10)); err != nil {
		return Paired{}, err
	}
	paired := Paired{a.Owner, config.Load(a.Dir, a.Env, a.Disk).ChatID, bot.Username}
	a.ChatID = paired.Chat
	if menu, ok := a.Sender.(chat.Menu); ok && !a.Feed {
		_ = menu.SetCommands(ctx, a.ChatID, a.Owner, tick.BotCommands(a.Write())) // the first tick tries again
	}
	greeting := outbox.Message{Key: "paired", Text: wording.Paired.Block(a.Write()), Chat: message.Chat}
	return paired, a.Outbox().Send(ctx, greeting, nil)
}

// checkClaim returns an error if another workspace on this machine reads the bot that this one would poll.
func checkClaim(a *app.App) error {
	if a.Feed {
		return nil
	}
	return a.BotClaim().Check()
}

// awaitCode watches the journal, since a tick or a receiver may be the one to fetch the message.
func awaitCode(ctx context.Context, a *app.App, code string) (chat.Message, error) {
	pace := time.Tick(time.Second)
	for {
		if !a.Feed {
			if _, _, err := a.Receiver().Poll(ctx); err != nil && ctx.Err() == nil && chat.ClassOf(err) > chat.Limited {
				return chat.Message{}, err
			}
		}
		messages, err := disk.Tail[chat.Message](a.Chatlog.Journal(), 256<<10)
		for _, message := range messages {
			if chatlog.PairingCode(message.Text) == code && !message.From.Bot() && message.Chat == message.From.ID {
				return message, nil
			}
		}
		select {
		case <-ctx.Done():
			return chat.Message{}, errors.Join(err, errors.New("nobody opened the link; run `ulika pair` again for a new one"))
		case <-pace:
		}
	}
}
