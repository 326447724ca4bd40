package app

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"

	"ulika/internal/chat"
	"ulika/internal/chat/botclaim"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/hear"
	"ulika/internal/chat/outbox"
	"ulika/internal/chat/telegram"
	"ulika/internal/sys/proxy"
)

const (
	channels = "channels"
	// filesPath is the folder of what the owner has attached to messages.
	filesPath = "channels/ulika/files"
)

// Connect makes the bot behind a token the way to the owner.
func (a *App) Connect(token string) error {
	client, err := telegram.New(a.APIURL, token, a.Log)
	if err == nil {
		client.HTTP.Transport = proxy.Transport(func(request *http.Request) (*url.URL, error) {
			if a.ForAgent { // the address may be the agent's choice
				return nil, errors.New("an agent's command does not call Telegram; the next tick does")
			}
			return a.Runner.Proxy.For(request)
		})
		a.Sender, a.BotID, a.BadToken = client, client.BotID, nil
		a.Inbox = a.BotClaim().Guard(client)
	}
	return err
}

// UseShellProxy sets the recorded proxy aside, for a command that is about to replace it: it may be dead.
func (a *App) UseShellProxy() { a.Runner.Proxy = proxy.From(a.Env) }

// BotClaim builds what keeps the bot's updates for one workspace.
func (a *App) BotClaim() botclaim.Claim {
	return botclaim.Claim{Workspace: a.Workspace, BotID: a.BotID}
}

// Printing reports whether messages go to the terminal: there is no token, and never was one.
func (a *App) Printing() bool {
	return a.Sender == nil && a.BadToken == nil && !a.Chatlog.HasDelivered()
}

var errNoToken = errors.New("there is no token, although this workspace has sent to Telegram before; " +
	"run `ulika pair` or set ULIKA_TOKEN")

// Outbox builds the workspace's outbox.
func (a *App) Outbox() *outbox.Box {
	box := &outbox.Box{
		Sender: a.Sender, Chat: a.ChatID, Thread: a.Thread, Quiet: a.Quiet, RedTags: a.RedTags,
		Dir: a.Chatlog.Dir, StateDir: a.State(""), Unwritable: a.Unwritable != nil, Stateless: a.Stateless,
		Disk: a.Disk, Chatlog: a.Chatlog, Write: a.Write, Now: a.Now, Log: a.Log, Secrets: a.Runner.Secrets,
	}
	if a.Fallback != "" && !a.ForAgent {
		box.Fallback = outbox.Command(a.Runner, a.Fallback)
	}
	switch {
	case a.Printing():
		box.Sender = chat.Terminal{Out: a.Terminal}
		box.Printing = true
	case a.Sender == nil:
		box.Unready = cmp.Or(a.BadToken, errNoToken)
	case a.ChatID == 0:
		box.Unready = errors.New("the bot has no owner; run `ulika pair`, or set [telegram] owner")
	}
	return box
}

// Receiver builds what fills the journal.
func (a *App) Receiver() chatlog.Receiver {
	return chatlog.Receiver{Log: a.Chatlog, Inbox: a.Inbox, BotID: a.BotID, BotFile: a.Data("bot.json"), Clock: a.Now}
}

// Listener builds what hands an agent the received messages.
func (a *App) Listener(out, warnings io.Writer, asJSON bool) *hear.Listener {
	settings := a.Hear
	settings.OurBots, settings.State = a.Path(settings.OurBots), a.Path(settings.State)
	return &hear.Listener{
		Receiver: a.Receiver(), Settings: settings, IsFeed: a.Feed, ParseUpdate: telegram.ParseUpdate,
		Box: a.Outbox(), Log: a.Log, Out: out, Warnings: warnings, JSON: asJSON,
	}
}
