package chatlog

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"ulika/internal/chat"
	"ulika/internal/sys/disk"
	"ulika/schedule"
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

// Retention is how long the chat service keeps a message that nobody has fetched.
const Retention = 24 * time.Hour

// Reading says how much of what the owner wrote is known to be in the journal:
// everything from Since to Through.
type Reading struct {
	Since   time.Time `json:"since"`
	Through time.Time `json:"through"`
	Clock   time.Time `json:"clock,omitzero"` // the service's, at Through
	Gap     Gap       `json:"gap,omitzero"`   // until the owner has been told of it
}

// A Gap is a time from which the service has dropped any messages before they were fetched. The zero Gap is none.
type Gap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// IsZero reports whether there is no gap.
func (g Gap) IsZero() bool { return g.From.IsZero() }

// after returns the gap with what was lost between two reads. Less than a minute is not worth the owner's attention.
func (g Gap) after(lastRead, now time.Time) Gap {
	kept := now.Add(-Retention)
	if kept.Sub(lastRead) < time.Minute {
		return g
	}
	return Gap{From: cmp.Or(g.From, lastRead), To: kept}
}

// Reading returns how far replies have been read.
func (l Log) Reading() Reading { return disk.Load[Reading](l.path("reading.json")) }

// Begin starts the record if there is none. Nothing is known of the time before.
func (l Log) Begin(ctx context.Context, now time.Time) error {
	if !l.Reading().Since.IsZero() {
		return nil
	}
	return l.NoteRead(ctx, now, time.Time{})
}

// NoteRead records that everything written up to now is in the journal, except
// what the service may have dropped during a long gap. clock is the service's, if known.
func (l Log) NoteRead(ctx context.Context, now, clock time.Time) error {
	now = now.Truncate(time.Second)
	return l.editReading(ctx, func(r *Reading) {
		switch {
		case r.Since.IsZero(), r.Since.After(now), !schedule.Believable(r.Through, now):
			r.Since = now
		case now.Sub(r.Through) >= Retention:
			r.Since, r.Gap = now.Add(time.Second-Retention), r.Gap.after(r.Through, now)
		case !r.Clock.IsZero() && clock.Sub(r.Clock) >= Retention: // this machine's clock stood still
			r.Since, r.Gap = now, r.Gap.after(r.Clock, clock)
		}
		r.Through, r.Clock = now, clock
	})
}

// NoteTold records that the owner has been told of a gap. One that has grown since is still to be told.
func (l Log) NoteTold(ctx context.Context, told Gap) error {
	return l.editReading(ctx, func(r *Reading) {
		if r.Gap.To.Equal(told.To) {
			r.Gap = Gap{}
		}
	})
}

func (l Log) editReading(ctx context.Context, edit func(*Reading)) error {
	unlock, err := l.Disk.Lock(ctx, l.Dir, lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	r := l.Reading()
	edit(&r)
	return l.Disk.Save(l.path("reading.json"), r)
}

// Feeding marks this process as one that keeps the journal fresh, until it
// calls stop or dies. Any number of processes may.
func (l Log) Feeding() (stop func(), err error) {
	if _, err := l.Disk.Create(l.path("feed.lock"), nil, disk.Private); err != nil {
		return nil, err
	}
	lock := flock.New(l.path("feed.lock"))
	return func() { _ = lock.Close() }, lock.RLock()
}

// FeedAlive reports whether any process is Feeding.
func (l Log) FeedAlive() bool {
	if !disk.Exists(l.path("feed.lock")) {
		return false
	}
	lock := flock.New(l.path("feed.lock"))
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}
