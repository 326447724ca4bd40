package outbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/disk"
)

// A letter is a waiting message: one file under its key, so a newer wording
// replaces an older one.
type letter struct {
	Message
	At     time.Time `json:"at"`
	Order  int64     `json:"order,omitzero"`
	Alert  *Alert    `json:"alert,omitzero"`
	Over   bool      `json:"over,omitzero"`   // the Alert has ended
	Notice bool      `json:"notice,omitzero"` // it gets one try
	// Loud is until when the letter answers the owner, and so passes quiet hours.
	Loud time.Time `json:"loud,omitzero"`
}

func alertFile(key string) string { return "alert:" + key }

func (b *Box) folder() string {
	if b.Rehearsal {
		return b.state("outbox")
	}
	return filepath.Join(b.app.Chatlog.Dir, "outbox")
}

func (b *Box) file(key string) string { return filepath.Join(b.folder(), disk.Name(key)+".json") }

// put files a letter. One that the disk refuses can still be sent by this process.
func (b *Box) put(l letter) {
	delete(b.unfiled, l.Key)
	if err := b.app.Disk.Save(b.file(l.Key), l); err != nil {
		b.app.Logf("cannot keep %s: %v", l.Key, err)
		b.unfiled[l.Key] = l
	}
}

func (b *Box) get(key string) letter {
	if l, ok := b.unfiled[key]; ok {
		return l
	}
	return disk.Load[letter](b.file(key))
}

func (b *Box) remove(key string) error {
	delete(b.unfiled, key)
	return b.app.Disk.Remove(b.file(key))
}

// letters returns all that waits, oldest first.
func (b *Box) letters() []letter {
	all := slices.Collect(maps.Values(b.unfiled))
	entries, _ := os.ReadDir(b.folder()) // no folder, no letters
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if l := disk.Load[letter](filepath.Join(b.folder(), entry.Name())); l.Key != "" && b.unfiled[l.Key].Key == "" {
			all = append(all, l)
		}
	}
	slices.SortFunc(all, func(x, y letter) int {
		return cmp.Or(x.At.Compare(y.At), cmp.Compare(x.Order, y.Order), strings.Compare(x.Key, y.Key))
	})
	return all
}

// Unkept reports the messages that are neither sent nor on disk, and so end with this process.
func (b *Box) Unkept() error {
	var errs []error
	for key := range b.unfiled {
		errs = append(errs, fmt.Errorf("%s could not be kept in %s; free some disk space or mend its permissions", key, b.folder()))
	}
	return errors.Join(errs...)
}

// held reports whether quiet hours hold a letter.
func (b *Box) held(l letter, now time.Time) bool {
	if l.Alert != nil && !l.Over && l.Alert.urgent(b.app.RedTags) {
		return false
	}
	return b.app.Quiet.Holds(now) && !now.Before(l.Loud)
}

// Answer queues an answer to what the owner wrote at a time. It passes quiet
// hours only if the owner can be taken to be awake. order sorts answers of one second.
func (b *Box) Answer(message Message, written time.Time, order int64) {
	b.put(letter{Message: message, At: written, Order: order, Loud: b.AwakeUntil(written)})
}

// MayAnswer reports whether what was written at a time may be answered now.
func (b *Box) MayAnswer(written time.Time) bool {
	return !b.held(letter{Loud: b.AwakeUntil(written)}, b.app.Now())
}

// AwakeUntil returns how long after a message its writer may be answered at any hour.
func (b *Box) AwakeUntil(written time.Time) time.Time {
	return written.Add(2*time.Hour + time.Minute)
}

// Withdraw takes a waiting message back.
func (b *Box) Withdraw(key string) error { return b.remove(key) }
