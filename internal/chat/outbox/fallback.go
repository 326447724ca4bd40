package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/sys/command"
	"ulika/internal/sys/text"
	"ulika/schedule"
	"ulika/templates"
)

const (
	fallbackTime = 30 * time.Second
	// fallbackAfter is how long the chat may fail an alert before the Fallback gets it.
	fallbackAfter = 15 * time.Minute
	fallbackKey   = "fallback"
	// fallbackBytes is the most that an ntfy server takes as a message.
	fallbackBytes = 4000
)

// errNotForChat is how the chat fails the alert about its own outage, which could only arrive there once it is untrue.
var errNotForChat = &chat.Error{Class: chat.NoChat, Text: "Telegram does not reach the owner"}

// Command returns a Fallback that gives a shell command the text on its standard input.
func Command(runner command.Runner, script string) func(context.Context, string) error {
	runner.Timeout, runner.Limit = fallbackTime, 4<<10
	// With no locale, mail labels the text as ASCII. One in data/proof.env comes later, and wins.
	runner.Env = append([]string{command.Locale()}, runner.Env...)
	return func(ctx context.Context, message string) error {
		runner.Stdin = strings.NewReader(message)
		if result := runner.Shell(ctx, script); result.Outcome != command.OK {
			return errors.New(strings.TrimSuffix(result.Reason+": "+text.Short(result.Output, 200), ": "))
		}
		return nil
	}
}

// fallBack hands the Fallback those of the alerts that the chat has failed for good or for long enough.
// What it takes counts as delivered, and is removed from failed.
func (s *session) fallBack(ctx context.Context, records []Record, failed map[string]error) {
	var due []Record
	for _, record := range records {
		if err := failed[record.Key]; err != nil && s.Fallback != nil {
			record = s.Records[record.Key]
			record.Failing = cmp.Or(record.Failing, s.now)
			s.Records[record.Key] = record
			needsPerson := s.Unready != nil || chat.ClassOf(err).Lasting()
			lastTry := s.Stateless // nothing is kept for a later one
			if needsPerson || lastTry || schedule.Elapsed(record.Failing, fallbackAfter, s.now) {
				due = append(due, record)
			}
		}
	}
	refused := s.tell(due, func(text templates.Text, keys []string, delivered func()) error {
		return s.sendByFallback(ctx, Message{Text: text}.blanked(s.Secrets), keys, delivered)
	})
	for _, record := range due {
		if err := refused[record.Key]; err != nil {
			failed[record.Key] = Distinct(failed[record.Key], err)
		} else if s.Records[record.Key].Failing.IsZero() {
			s.Log.Warn("sent by the fallback", "alert", record.Key, "error", failed[record.Key])
			delete(failed, record.Key)
		}
	}
}

// sendByFallback backs off after any failure, since a command that fails may have sent all the same.
func (s *session) sendByFallback(ctx context.Context, message Message, keys []string, delivered func()) error {
	if until, waits := s.backingOff(fallbackKey); waits {
		return errors.New("[fallback] cmd failed, and is next tried at " + until + "; data/ulika.log has its output")
	} else if _, err := s.spendRation(keys); err != nil {
		return err
	}
	s.backOff(fallbackKey)
	if err := s.Fallback(ctx, fitted(message.Text.Plain(), fallbackBytes)+"\n"); err != nil {
		s.Log.Error("the fallback failed", "error", err)
		return fmt.Errorf("[fallback] cmd failed (%w); mend it in ulika.toml", err)
	}
	delivered()
	for _, key := range append(keys, fallbackKey) {
		delete(s.Retries, key)
	}
	return nil
}

// fitted shortens the longest lines of a message until it has at most some bytes, so that each line keeps its start.
func fitted(message string, size int) string {
	lines := strings.Split(message, "\n")
	for width := size; len(message) > size && width > 1; width = width * 9 / 10 {
		for i, line := range lines {
			lines[i] = text.Cut(line, width)
		}
		message = strings.Join(lines, "\n")
	}
	return message
}
