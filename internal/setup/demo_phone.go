package setup

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"ulika/internal/chat"
)

// A phone is the demo's stand-in for the owner's: a chat.Sender and a chat.Inbox on the terminal.
type phone struct {
	out     io.Writer
	clock   func() time.Time
	lastID  int64
	written []chat.Message
}

func (p *phone) print(prefix, lines string) {
	for line := range strings.Lines(lines) {
		fmt.Fprint(p.out, prefix, line)
	}
	fmt.Fprintln(p.out)
}

func (p *phone) show(who, text string) {
	p.lastID++
	fmt.Fprintf(p.out, "  ┌─ %s, %s\n", who, p.clock().Format("15:04"))
	p.print("  │ ", text+"\n")
}

// write is the owner writing.
func (p *phone) write(text string) {
	p.show("you", text)
	message := chat.Message{Chat: demoOwner, ID: p.lastID, Date: p.clock(), From: chat.User{ID: demoOwner}, Text: text}
	p.written = append(p.written, message)
}

func (p *phone) Send(_ context.Context, message chat.Outgoing) (chat.Receipt, error) {
	p.show("ulika", message.Text.Plain())
	return chat.Receipt{Ref: chat.Ref(message.Chat, p.lastID), Date: p.clock()}, nil
}

func (p *phone) Fetch(_ context.Context, keep func([]chat.Message) error) (time.Time, error) {
	return p.clock(), keep(p.written) // the journal takes each message once
}

func (p *phone) Wait(context.Context) (bool, error) { return false, nil }

func (p *phone) Me(context.Context) (chat.Bot, error) {
	return chat.Bot{Username: "demo_bot", Clock: p.clock()}, nil
}
