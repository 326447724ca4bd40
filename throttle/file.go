package throttle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ulika/internal/sys/disk"
)

// maxFile is the size past which the file counts as corrupt.
const maxFile = 4 << 20

// ErrUnlocked is returned by a write to a File that does not hold the lock.
var ErrUnlocked = errors.New("alert-state.json is locked by another process, so it was not written")

// ErrFull is returned by a write that would make the file too big to be read again.
var ErrFull = errors.New("alert-state.json would be over 4 MiB, so it was not written")

// A File is the content of alert-state.json. The zero File is empty and refuses writes.
type File struct {
	path    string
	lock    *flock.Flock
	records map[string]json.RawMessage
	damaged bool
}

// Read reads the file without its lock, for looking only.
func Read(path string) *File {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f := &File{path: path}
	if source, err := os.Open(path); err == nil {
		defer source.Close()
		data, _ := io.ReadAll(transform.NewReader(io.LimitReader(source, maxFile), unicode.BOMOverride(transform.Nop)))
		f.damaged = json.Unmarshal(data, &f.records) != nil && len(bytes.TrimSpace(data)) > 0
	}
	return f
}

// Open takes the lock, path+".lock", and reads the file. It cannot fail: if
// the lock is not free within wait, the File can be read but refuses writes.
// Hold it across the send, so that racing processes send one message.
func Open(path string, wait time.Duration) *File {
	return OpenContext(context.Background(), path, wait)
}

// OpenContext is Open with a wait that also ends with ctx. A free lock is taken
// even then, so that a process that is stopping can still record what it sent.
func OpenContext(ctx context.Context, path string, wait time.Duration) *File {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // without the folder there is no lock, and Locked says so
	lock := flock.New(path + ".lock")
	if held, _ := lock.TryLock(); !held {
		_, _ = lock.TryLockContext(ctx, 5*time.Millisecond)
	}
	f := Read(path)
	f.lock = lock
	return f
}

// Close releases the lock.
func (f *File) Close() {
	if f.lock != nil {
		_ = f.lock.Close() // the lock ends with the descriptor either way
	}
}

// Locked reports whether the File holds the lock.
func (f *File) Locked() bool { return f.lock != nil && f.lock.Locked() }

// Damaged reports whether the file could not be read at all, and so has no records.
// The next write moves it to path+".damaged".
func (f *File) Damaged() bool { return f.damaged }

// Keys returns every key in the file, in no order.
func (f *File) Keys() []string {
	keys := make([]string, 0, len(f.records))
	for key := range f.records {
		keys = append(keys, key)
	}
	return keys
}

// Get returns the record of a key. A missing or bad one is the zero Record.
func (f *File) Get(key string) Record {
	var record struct {
		Essence    string  `json:"essence"`
		LastSentAt float64 `json:"lastSentAt"` // other writers use fractions and exponents
	}
	if json.Unmarshal(f.records[key], &record) != nil {
		return Record{}
	}
	return Record{record.Essence, int64(min(record.LastSentAt, 1<<60))} // a larger float would overflow
}

// Set stores a record, keeping any other fields that the key has. Set a
// LastSentAt only after a confirmed delivery.
func (f *File) Set(key string, record Record) error {
	return f.change(func(records map[string]json.RawMessage) { records[key] = record.mergedInto(records[key]) })
}

// Update stores many records in one write. The zero Record forgets its key.
func (f *File) Update(changes map[string]Record) error {
	return f.change(func(records map[string]json.RawMessage) {
		for key, record := range changes {
			records[key] = record.mergedInto(records[key])
			if record == (Record{}) {
				delete(records, key)
			}
		}
	})
}

// mergedInto returns the record as JSON, with the other fields of an old one.
func (r Record) mergedInto(old json.RawMessage) json.RawMessage {
	var others map[string]json.RawMessage
	_ = json.Unmarshal(old, &others) // a bad record is replaced
	fields := map[string]any{}
	for name, value := range others {
		fields[name] = value
	}
	fields["essence"], fields["lastSentAt"] = r.Essence, r.LastSentAt
	raw, _ := json.Marshal(fields) // it is plain data
	return raw
}

// Forget removes keys, so that their return speaks at once.
func (f *File) Forget(keys ...string) error {
	return f.change(func(records map[string]json.RawMessage) {
		for _, key := range keys {
			delete(records, key)
		}
	})
}

// change writes the records as edit leaves them, if that is any different.
func (f *File) change(edit func(map[string]json.RawMessage)) error {
	records := disk.OrEmpty(maps.Clone(f.records))
	edit(records)
	if maps.EqualFunc(records, f.records, func(x, y json.RawMessage) bool { return bytes.Equal(x, y) }) {
		return nil
	}
	data, err := disk.Line(records)
	if err != nil {
		return err
	} else if len(data) > maxFile {
		return ErrFull
	} else if !f.Locked() {
		return ErrUnlocked
	}
	if f.damaged {
		_ = os.Rename(f.path, f.path+".damaged") // kept, since it may hold other programs' records
		f.damaged = false
	}
	if err = (disk.Disk{}).Write(f.path, data, disk.Private); err == nil {
		f.records = records
	}
	return err
}
