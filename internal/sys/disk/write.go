// Package disk is how ulika touches files: atomic writes, durable appends,
// locks and one-time claims.
package disk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// The modes of files that only ulika's user may read, and of the rest.
const (
	Private fs.FileMode = 0o600
	Public  fs.FileMode = 0o644
)

// A Disk writes files. The zero Disk is ready to use.
type Disk struct {
	// BeforeWrite, if set, is called before every change and can refuse it.
	// A dry run refuses all of them; a simulation crashes here.
	BeforeWrite func(path string) error
}

// Allow asks BeforeWrite about a change that the caller makes itself.
func (d Disk) Allow(path string) error {
	if d.BeforeWrite == nil {
		return nil
	}
	return d.BeforeWrite(path)
}

// prepare asks BeforeWrite about path, and makes its folder.
func (d Disk) prepare(path string, mode fs.FileMode) error {
	if err := d.Allow(path); err != nil {
		return err
	}
	mayEnter := (mode & 0o444) >> 2 // whoever may read the file
	return os.MkdirAll(filepath.Dir(path), mode|mayEnter)
}

// Write replaces a file atomically and durably. It follows a symlink, and a
// Public file keeps the mode it has.
func (d Disk) Write(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := d.prepare(path, mode); err != nil {
		return err
	}
	options := []renameio.Option{renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(mode)}
	if mode != Private {
		options = append(options, renameio.WithExistingPermissions())
	}
	pending, err := renameio.NewPendingFile(path, options...)
	if err != nil {
		return err
	}
	defer pending.Cleanup()
	if _, err := pending.Write(data); err != nil {
		return err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return syncFolder(path)
}

// Save writes a value as a Private JSON file.
func (d Disk) Save(path string, value any) error {
	data, err := Line(value)
	if err != nil {
		return err
	}
	return d.Write(path, data, Private)
}

// Overwrite writes a Private file in place, with no promise that it survives a
// crash. It is for files that can be thrown away.
func (d Disk) Overwrite(path string, data []byte) error { return d.unsynced(path, data, 0) }

// Replace is Overwrite, but a reader never sees half a file. Writers must take turns.
func (d Disk) Replace(path string, data []byte) error {
	if err := d.Overwrite(path+".new", data); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Add is Overwrite, but adds to the end.
func (d Disk) Add(path string, data []byte) error { return d.unsynced(path, data, os.O_APPEND) }

func (d Disk) unsynced(path string, data []byte, flag int) error {
	if err := d.prepare(path, Private); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, Private)
	if err != nil {
		return err
	}
	written, err := file.Write(data)
	if flag != os.O_APPEND { // only now, since ext4 flushes a file that was first cut to nothing
		err = errors.Join(err, file.Truncate(int64(written)))
	} else if err != nil {
		takeBack(file, written)
	}
	return errors.Join(err, file.Close())
}

// Append adds whole lines in one write and syncs them. After a half-written
// last line it starts a fresh one. If the disk is full, it adds none of them.
func (d Disk) Append(path string, lines []byte, mode fs.FileMode) error {
	if err := d.prepare(path, mode); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, mode)
	if err != nil {
		return err
	}
	defer file.Close()
	opened, err := file.Stat()
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if opened.Size() > 0 {
		if _, err := file.ReadAt(last, opened.Size()-1); err != nil {
			return err
		}
	}
	if last[0] != '\n' {
		lines = append([]byte{'\n'}, lines...)
	}
	written, err := file.Write(lines)
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		takeBack(file, written)
		return err
	}
	if current, err := os.Stat(path); err != nil || !os.SameFile(opened, current) {
		return fmt.Errorf("%s was replaced during the write, by git or an editor; run the command again", path)
	}
	if opened.Size() == 0 {
		return syncFolder(path)
	}
	return nil
}

// AppendJSON appends a value as one line of a Private file.
func (d Disk) AppendJSON(path string, value any) error {
	line, err := Line(value)
	if err != nil {
		return err
	}
	return d.Append(path, line, Private)
}

// Create makes a file that must not exist yet, and reports whether this call
// made it. Of any number of racing processes, one wins, so it serves as a claim.
func (d Disk) Create(path string, data []byte, mode fs.FileMode) (bool, error) {
	if err := d.prepare(path, mode); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close(), syncFolder(path)); err != nil {
		return false, errors.Join(err, os.Remove(path))
	}
	return true, nil
}

// Remove deletes a file, if it is there.
func (d Disk) Remove(path string) error {
	if !Exists(path) {
		return nil
	}
	if err := d.Allow(path); err != nil {
		return err
	}
	return os.Remove(path)
}

// Move renames a file into a folder that it makes if need be.
func (d Disk) Move(from, to string) error {
	if err := d.prepare(to, Private); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// Line encodes a value as one line of JSON that grep can read.
func Line(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}

func syncFolder(path string) error {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// ErrBusy means that another process holds the lock.
var ErrBusy = errors.New("another ulika process holds the lock")

// Lock locks an existing folder and returns how to unlock it. It waits for at
// most wait, and no longer than ctx lasts. A folder is locked, not a file,
// because git replaces files and a full disk refuses new ones. The lock ends
// with the process, so it is never stale.
func Lock(ctx context.Context, folder string, wait time.Duration) (unlock func(), err error) {
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	held, err := lock.TryLock()
	if !held && err == nil {
		waiting, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		if held, err = lock.TryLockContext(waiting, 3*time.Millisecond); !held && waiting.Err() != nil {
			err = errors.Join(fmt.Errorf("%s: %w; try again", folder, ErrBusy), ctx.Err())
		}
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Lock makes a private folder if need be, and locks it.
func (d Disk) Lock(ctx context.Context, folder string, wait time.Duration) (unlock func(), err error) {
	if !Exists(folder) {
		if err := d.prepare(folder+"/.", Private); err != nil {
			return nil, err
		}
	}
	return Lock(ctx, folder, wait)
}
