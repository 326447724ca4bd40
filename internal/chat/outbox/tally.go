package outbox

import (
	"context"
	"hash/crc32"
	"os"
	"slices"
	"time"

	"ulika/internal/sys/disk"
)

// A tally is the ration where no file can be written. It is kept as a file's time of modification, which a full disk
// still lets one set. The minute is that of the latest message, the seconds are the count, and the nanoseconds
// are the earlier messages' ages, as digits to the base tallySteps, followed by the digest. That comes last
// so that a file system which keeps only microseconds cuts nothing else.
type tally struct {
	sent   []time.Time // oldest first: the latest to the minute, and the others rounded up to a tallyStep
	digest int         // of the latest message
}

const (
	tallyStep    = 10 * time.Minute
	tallySteps   = 7      // ages from none to an hour
	tallyDigests = 59_000 // as many as the nanoseconds have room for, in whole microseconds
	coarseGrain  = 100    // NTFS and SMB keep times to so many nanoseconds
)

func (t tally) time() time.Time {
	last, ages := t.sent[len(t.sent)-1], 0
	for i := range ration - 1 {
		if ages *= tallySteps; i < len(t.sent)-1 {
			ages += int(stepEnd(last).Sub(stepEnd(t.sent[i])) / tallyStep)
		}
	}
	return last.Add(time.Duration(len(t.sent))*time.Second + time.Duration(ages*tallyDigests+t.digest))
}

// stepEnd returns the last minute of a time's tallyStep.
func stepEnd(t time.Time) time.Time { return t.Truncate(tallyStep).Add(tallyStep - time.Minute) }

// tallyOf reads a file's time, and keeps what was sent within the hour. A time that an ordinary write has set
// is all but certain to count as no tally.
func tallyOf(modified, now time.Time) tally {
	last, count := modified.Truncate(time.Minute), modified.UTC().Second()
	if count == 0 || count > ration || last.After(now) {
		return tally{}
	}
	t := tally{sent: make([]time.Time, count), digest: modified.Nanosecond() % tallyDigests}
	t.sent[count-1] = last
	for i, ages := ration-2, modified.Nanosecond()/tallyDigests; i >= 0; i, ages = i-1, ages/tallySteps {
		if i < count-1 {
			t.sent[i] = stepEnd(last).Add(-time.Duration(ages%tallySteps) * tallyStep)
		}
	}
	if !slices.IsSortedFunc(t.sent[:count-1], time.Time.Compare) || !t.time().Equal(modified) {
		return tally{}
	}
	const counts = time.Hour + time.Minute
	t.sent = slices.DeleteFunc(t.sent, func(at time.Time) bool { return now.Sub(at) >= counts || now.Sub(last) >= counts })
	return t
}

// spend returns the tally after one more message.
func (t tally) spend(allowed int, message string, now time.Time) (tally, error) {
	digest := int(crc32.ChecksumIEEE([]byte(message)) % tallyDigests)
	if len(t.sent) > 0 && (t.digest == digest || t.digest == digest-digest%coarseGrain) {
		return t, errRepeat
	} else if len(t.sent) >= allowed {
		return t, errRationed
	}
	return tally{append(t.sent, now.Truncate(time.Minute)), digest}, nil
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
		kept := disk.StampOf(path).Modified // which may be coarser than what was set
		return func() {
			if disk.StampOf(path).Modified == kept { // else another has spent since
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
			return len(tallyOf(info.ModTime(), b.Now()).sent) == 0
		}
	}
	return false
}
