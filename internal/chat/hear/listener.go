package hear

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
)

const (
	reader = "hear"
	// idleTime is how long the input must be quiet for the journal to count as fresh.
	idleTime = 200 * time.Millisecond
)

// A Listener hands an agent the messages that it has not had.
type Listener struct {
	Receiver    chatlog.Receiver
	Settings    config.Hear // with whole paths
	IsFeed      bool        // the tick reads only what is fed to it
	ParseUpdate func([]byte) (chat.Message, error)
	Box         *outbox.Box
	Log         *slog.Logger

	Out, Warnings io.Writer
	JSON          bool
}

func (l *Listener) warn(format string, args ...any) {
	l.Log.Warn(fmt.Sprintf(format, args...))
	fmt.Fprintf(l.Warnings, "ulika: "+format+"\n", args...)
}

// Print prints each unheard message that passes the gate.
func (l *Listener) Print(ctx context.Context) error {
	if !l.Receiver.Unread(reader) {
		return nil
	}
	unlock, err := l.Receiver.Disk.Lock(ctx, filepath.Join(l.Receiver.Dir, "hear"), 30*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	gate := sync.OnceValue(func() Gate {
		gate, err := l.Gate(ctx)
		if err != nil {
			l.warn("no bot is heard: %v", err)
		}
		return gate
	})
	return l.Receiver.Read(ctx, reader, func(message chat.Message) (bool, error) {
		if message.From.Bot() {
			if !gate().Admits(message) {
				return false, nil
			} else if within, err := l.withinLimit(ctx, plainName(message.From.Username)); err != nil || !within {
				return false, err
			}
		}
		line := []byte(Envelope(message) + "\n")
		if l.JSON {
			line, _ = disk.Line(message) // it came from such a line
		}
		_, err := l.Out.Write(line)
		return true, err
	})
}

// Follow keeps printing until ctx ends.
func (l *Listener) Follow(ctx context.Context) error {
	pace := time.Tick(idleTime)
	for {
		if err := l.Print(ctx); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-pace:
		}
	}
}

type inputLine struct {
	message chat.Message
	err     error
}

// Feed puts a receiver's updates in the journal and prints them as they come,
// until its input ends. While it lives and has nothing pending, the tick may
// take the journal for fresh.
func (l *Listener) Feed(ctx context.Context, in io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := make(chan inputLine, 256)
	var readErr error
	go func() {
		defer close(lines)
		readErr = disk.Lines(in, func(raw disk.RawLine) error {
			message, err := l.parseLine(raw)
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
		case <-time.After(idleTime):
			if stop == nil && l.IsFeed {
				var err error
				if stop, err = l.Receiver.Feeding(); err != nil {
					return err
				}
			}
		case line, open := <-lines:
			if !open {
				return l.drained(ctx, readErr)
			}
			batch := []inputLine{line}
			for range len(lines) {
				batch = append(batch, <-lines)
			}
			if err := l.keep(ctx, batch, number); err != nil {
				return err
			}
			number += len(batch)
		}
		if err := l.Print(ctx); err != nil {
			return err
		}
	}
}

func (l *Listener) keep(ctx context.Context, batch []inputLine, before int) error {
	var messages []chat.Message
	for i, line := range batch {
		if line.err == nil {
			messages = append(messages, line.message)
		} else if !errors.Is(line.err, chat.ErrNoMessage) {
			l.warn("line %d is skipped: %v", before+i+1, line.err)
		}
	}
	if err := l.Receiver.Add(ctx, messages); err != nil {
		return fmt.Errorf("cannot keep what came in: %w; check the disk and channels/, then feed it again", err)
	}
	return nil
}

// drained notes that the receiver had nothing more, as of now.
func (l *Listener) drained(ctx context.Context, readErr error) error {
	if readErr == nil && l.IsFeed {
		readErr = l.Receiver.NoteRead(ctx, l.Receiver.Clock(), time.Time{})
	}
	return errors.Join(readErr, l.Print(ctx))
}
