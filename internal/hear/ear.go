package hear

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"ulika/internal/app"
	"ulika/internal/disk"
	"ulika/internal/telegram"
)

const (
	reader = "hear"
	// lull is how long the input must be quiet for the journal to count as fresh.
	lull = 200 * time.Millisecond
)

// An Ear hands an agent the messages that it has not had.
type Ear struct {
	*app.App
	Out, Warnings io.Writer
	JSON          bool
}

func (h *Ear) warn(format string, args ...any) {
	h.Logf(format, args...)
	fmt.Fprintf(h.Warnings, "ulika: "+format+"\n", args...)
}

// Print prints each unheard message that passes the gate.
func (h *Ear) Print(ctx context.Context) error {
	if !h.Chatlog.Unread(reader) {
		return nil
	}
	unlock, err := h.Disk.Lock(ctx, filepath.Join(h.Chatlog.Dir, "hear"), 30*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	gate := sync.OnceValue(func() Gate {
		gate, err := LoadGate(ctx, h.App)
		if err != nil {
			h.warn("no bot is heard: %v", err)
		}
		return gate
	})
	return h.Chatlog.Read(reader, func(message telegram.Message) (bool, error) {
		if message.From.Bot() {
			if !gate().Admits(message) {
				return false, nil
			} else if within, err := h.withinLimit(ctx, plainName(message.From.Username)); err != nil || !within {
				return false, err
			}
		}
		line := []byte(Envelope(message) + "\n")
		if h.JSON {
			line, _ = disk.Line(message) // it came from such a line
		}
		_, err := h.Out.Write(line)
		return true, err
	})
}

// Follow keeps printing until ctx ends.
func (h *Ear) Follow(ctx context.Context) error {
	pace := time.NewTicker(lull)
	defer pace.Stop()
	for {
		if err := h.Print(ctx); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-pace.C:
		}
	}
}

type inputLine struct {
	message telegram.Message
	err     error
}

// Feed puts a receiver's updates in the journal and prints them as they come,
// until its input ends. While it lives and has nothing pending, the tick may
// take the journal for fresh.
func (h *Ear) Feed(ctx context.Context, in io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := make(chan inputLine, 256)
	var unread error
	go func() {
		defer close(lines)
		unread = disk.Lines(in, func(raw disk.RawLine) error {
			message, err := parseLine(raw)
			select {
			case lines <- inputLine{message, err}:
			case <-ctx.Done():
			}
			return ctx.Err()
		})
	}()
	var stop func()
	defer func() {
		if stop != nil {
			stop()
		}
	}()
	for number := 0; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(lull):
			if stop == nil && h.Settings.Feed {
				var err error
				if stop, err = h.Chatlog.Feeding(); err != nil {
					return err
				}
			}
		case line, open := <-lines:
			if !open {
				return h.drained(ctx, unread)
			}
			batch := []inputLine{line}
			for range len(lines) {
				batch = append(batch, <-lines)
			}
			if err := h.keep(batch, number); err != nil {
				return err
			}
			number += len(batch)
		}
		if err := h.Print(ctx); err != nil {
			return err
		}
	}
}

func (h *Ear) keep(batch []inputLine, before int) error {
	var messages []telegram.Message
	for i, line := range batch {
		if line.err == nil {
			messages = append(messages, line.message)
		} else if !errors.Is(line.err, telegram.ErrNoMessage) {
			h.warn("line %d is skipped: %v", before+i+1, line.err)
		}
	}
	if err := h.Chatlog.Add(messages); err != nil {
		return fmt.Errorf("cannot keep what came in: %w; check the disk and channels/, then feed it again", err)
	}
	return nil
}

// drained notes that the receiver had nothing more, as of now.
func (h *Ear) drained(ctx context.Context, unread error) error {
	if unread == nil && h.Settings.Feed {
		unread = h.Chatlog.NoteRead(h.Now(), time.Time{})
	}
	return errors.Join(unread, h.Print(ctx))
}
