package outbox

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"time"

	"ulika/internal/disk"
	"ulika/schedule"
	"ulika/throttle"
)

// ration is how many messages go out in an hour while data/ is unwritable.
const ration = 6

var (
	errRationed = fmt.Errorf("at most %d messages an hour are sent while data/ cannot be written", ration)
	errRepeat   = errors.New("the same message went out within the hour")
)

// spendRation counts a message that is about to go, or refuses it. Call refund if it certainly did not arrive.
func (s *session) spendRation(ctx context.Context, message Message, keys []string) (refund func(), err error) {
	if !s.Unwritable {
		s.Rationed = nil
		return func() {}, nil
	}
	allowed := ration
	if !slices.Contains(keys, retryPrefix+DataKey) && s.lastSaid(DataKey).LastSentAt == 0 {
		allowed-- // the last is kept for the message that names the cause
	}
	if s.Stateless {
		return s.spendTally(ctx, allowed, fmt.Sprint(keys, throttle.Essence(message.Text.Plain())))
	}
	s.Rationed = slices.DeleteFunc(s.Rationed, func(at time.Time) bool { return schedule.Elapsed(at, time.Hour, s.now) })
	if len(s.Rationed) >= allowed {
		return nil, errRationed
	}
	s.Rationed = append(s.Rationed, s.now)
	return func() { s.Rationed = s.Rationed[:len(s.Rationed)-1] }, nil
}

// A tally is the ration where no file can be written. It is kept as a file's time of modification,
// which a full disk still lets one set: the minute, the seconds and the microseconds are its three fields.
type tally struct {
	last   time.Time // the minute of the latest message
	count  int       // of the messages since an hour went by with none
	digest int       // of the latest message
}

func (t tally) time() time.Time {
	return t.last.Add(time.Duration(t.count)*time.Second + time.Duration(t.digest)*time.Microsecond)
}

// tallyOf reads a file's time. One that an ordinary write has set is all but certain to count as no tally.
func tallyOf(modified, now time.Time) tally {
	t := tally{modified.Truncate(time.Minute), modified.UTC().Second(), modified.Nanosecond() / 1000}
	if t.count > ration || !t.time().Equal(modified) || t.last.After(now) || now.Sub(t.last) > time.Hour+time.Minute {
		return tally{}
	}
	return t
}

// spend returns the tally after one more message.
func (t tally) spend(allowed int, message string, now time.Time) (tally, error) {
	digest := int(crc32.ChecksumIEEE([]byte(message)) % 1e6)
	if t.count > 0 && t.digest == digest {
		return t, errRepeat
	} else if t.count >= allowed {
		return t, errRationed
	}
	return tally{now.Truncate(time.Minute), t.count + 1, digest}, nil
}

// spendTally uses the first of the TallyFiles whose time can be set. With none it fails open.
func (s *session) spendTally(ctx context.Context, allowed int, message string) (refund func(), err error) {
	for _, path := range s.TallyFiles {
		if unlock, err := disk.Lock(ctx, path, lockWait); err == nil {
			defer unlock()
		}
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		spent, err := tallyOf(info.ModTime(), s.Now()).spend(allowed, message, s.Now())
		if err != nil {
			return nil, err
		} else if os.Chtimes(path, time.Time{}, spent.time()) != nil {
			continue
		}
		return func() {
			if now, err := os.Stat(path); err == nil && now.ModTime().Equal(spent.time()) { // else another has spent since
				_ = os.Chtimes(path, time.Time{}, info.ModTime())
			}
		}, nil
	}
	return func() {}, nil
}

// TallyIsEmpty reports whether a tally can be kept, and no message has been counted in it for an hour.
func (b *Box) TallyIsEmpty() bool {
	for _, path := range b.TallyFiles {
		// Setting the other time finds out as well, and cannot undo another process's count.
		if info, err := os.Stat(path); err == nil && os.Chtimes(path, info.ModTime(), time.Time{}) == nil {
			return tallyOf(info.ModTime(), b.Now()).count == 0
		}
	}
	return false
}
