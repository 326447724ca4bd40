package setup

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"ulika/internal/telegram"
)

// A terminalChat is the demo's stand-in for the owner's phone.
type terminalChat struct {
	out     io.Writer
	clock   func() time.Time
	lastID  int64
	written []json.RawMessage
}

func (c *terminalChat) print(prefix, lines string) {
	for line := range strings.Lines(lines) {
		fmt.Fprint(c.out, prefix, line)
	}
	fmt.Fprintln(c.out)
}

func (c *terminalChat) show(who, text string) {
	fmt.Fprintf(c.out, "  ┌─ %s, %s\n", who, c.clock().Format("Mon 15:04"))
	c.print("  │ ", text+"\n")
}

// write is the owner writing.
func (c *terminalChat) write(text string) {
	c.lastID++
	c.show("the owner", text)
	c.written = append(c.written, fmt.Appendf(nil, `{"update_id":%d,"message":{"message_id":%[1]d,"date":%d,"chat":{"id":%d},"from":{"id":%[3]d},"text":%q}}`,
		c.lastID, c.clock().Unix(), demoOwner, text))
}

func (c *terminalChat) Send(_ context.Context, message telegram.Outgoing) (telegram.Sent, error) {
	c.lastID++
	c.show("ulika", message.Plain)
	return telegram.Sent{Chat: message.Chat, ID: c.lastID, Date: c.clock()}, nil
}

func (c *terminalChat) Updates(_ context.Context, offset int64, _ time.Duration) (telegram.Batch, error) {
	if offset > 0 {
		c.written = nil
	}
	return telegram.Batch{Updates: c.written, Next: c.lastID + 1, Clock: c.clock()}, nil
}

func (c *terminalChat) Me(context.Context) (telegram.Bot, error) {
	return telegram.Bot{ID: 1, Username: "demo_bot", Clock: c.clock()}, nil
}
