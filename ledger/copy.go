package ledger

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/sys/disk"
)

// PutBack appends the events that only the Copy has to the file.
func (f *File) PutBack() error {
	if f.Copy == "" || disk.Size(f.Copy) == 0 {
		return nil
	} else if err := f.makeFolder(); err != nil {
		return err
	}
	return f.locked(Summary(), func(b *reader) error {
		if len(b.taken) == 0 {
			return nil
		}
		return f.appendTo(f.Path, b.takenLines(), disk.Public)
	})
}

// findTaken finds the events that the Copy has and the file lacks. It reports whether it
// has learnt that there are none, which the snapshot should remember.
func (f *File) findTaken(b *reader) (learnt bool, err error) {
	if f.Copy == "" {
		return false, nil
	}
	stamp := disk.StampOf(f.Copy)
	if stamp == (disk.Stamp{}) {
		if b.file == nil || f.seedCopy() != nil { // a reader may not be allowed to write
			return false, nil
		}
		stamp = disk.StampOf(f.Copy)
	} else if stamp == b.summary.Copied {
		return false, nil
	} else if b.taken, err = f.onlyInCopy(b.decoder); err != nil {
		return false, fmt.Errorf("its copy: %w", err)
	}
	if len(b.taken) > 0 || b.partial != nil { // the snapshot does not vouch for an unfinished line
		return false, nil
	}
	b.summary.Copied = stamp
	return true, nil
}

// seedCopy starts the Copy with what ulika has written so far. Foreign lines stay out: they
// have no uid, so one that is mended would come back beside itself.
func (f *File) seedCopy() error {
	if err := f.disk().Allow(f.Copy); err != nil {
		return err
	} else if err := os.MkdirAll(filepath.Dir(f.Copy), 0o700); err != nil {
		return err
	}
	draft, err := os.OpenFile(f.Copy+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, disk.Private)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	out := bufio.NewWriter(draft)
	decoder := newDecoder(f.zone())
	err = eachLine(f.Path, func(text []byte) {
		if e, err := decoder.decode(string(text)); err == nil && e != nil && e.Own() {
			fmt.Fprintln(out, e.line)
		}
	})
	if err = errors.Join(err, out.Flush(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), f.Copy)
}

// onlyInCopy returns the Copy's events whose uids the file lacks, so a line that was edited
// stays as edited. Only the lines whose text the two do not share are decoded.
func (f *File) onlyInCopy(d *decoder) ([]line, error) {
	inFile, err := hashes(textHash, f.Path)
	if err != nil {
		return nil, err
	}
	var taken []line
	lacking := map[string]bool{}
	if err := eachLine(f.Copy, func(text []byte) {
		if inFile.has(textHash(text)) {
			return
		}
		if e, err := d.decode(string(text)); err == nil && e != nil && e.Own() && !lacking[e.UID] {
			taken = append(taken, line{text: e.line, event: e})
			lacking[e.UID] = true
		}
	}); err != nil || len(taken) == 0 {
		return nil, err
	}
	inCopy, err := hashes(textHash, f.Copy)
	if err != nil {
		return nil, err
	}
	err = eachLine(f.Path, func(text []byte) {
		if !inCopy.has(textHash(text)) {
			if e, _ := d.decode(string(text)); e != nil { // an unreadable line stands for nothing
				delete(lacking, e.UID)
			}
		}
	})
	return filter(taken, func(l line) bool { return lacking[l.event.UID] }), err
}

// addTaken folds the taken events as if they lay after the file's end, and then drops
// what a read of such a file would have left out of the scope.
func (b *reader) addTaken(size int64, scope Scope) error {
	if len(b.taken) == 0 {
		return nil
	}
	for i, l := range b.taken {
		l.event.offset = size + int64(i)
	}
	if err := b.add(&batch{lines: b.taken}, false); err != nil {
		return err
	}
	recent := func(e *Event) bool { return !scope.Since.IsZero() && minuteOf(e.TS) >= minuteOf(scope.Since) }
	wanted := scope.refs()
	maps.DeleteFunc(b.ownGroups(), func(r ref, g *group) bool {
		return !wanted[r] && !g.live() && !slices.ContainsFunc(g.events, recent)
	})
	b.standalone = filter(b.standalone, recent)
	return nil
}

func (b *reader) takenLines() (lines []byte) {
	for _, l := range b.taken {
		lines = append(append(lines, l.text...), '\n')
	}
	return lines
}

// addToCopy adds lines that are safely in the file, so it does not sync, and a failure
// costs only their protection from git.
func (f *File) addToCopy(b *reader, lines []byte) {
	if f.Copy == "" {
		return
	}
	before := disk.StampOf(f.Copy)
	if before == (disk.Stamp{}) && b.file != nil {
		return // it is still to be seeded, and gets these lines then
	} else if endsMidLine(f.Copy, before.Size) {
		lines = append([]byte{'\n'}, lines...)
	}
	if f.disk().Add(f.Copy, lines) == nil && before == b.summary.Copied {
		b.summary.Copied = disk.StampOf(f.Copy)
	}
}

// endsMidLine reports whether a file of some size ends in the middle of a line.
func endsMidLine(path string, size int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return err == nil && last[0] != '\n'
}

// A hashSet is sorted hashes, which take less memory than a map.
type hashSet []uint64

func (s hashSet) has(hash uint64) bool {
	_, found := slices.BinarySearch(s, hash)
	return found
}

func textHash(line []byte) uint64 { return xxhash.Sum64(bytes.TrimSpace(line)) }

// hashes returns the hashes of the lines of some files.
func hashes(hash func(line []byte) uint64, paths ...string) (all hashSet, err error) {
	for _, path := range paths {
		err = errors.Join(err, eachLine(path, func(line []byte) { all = append(all, hash(line)) }))
	}
	slices.Sort(all)
	return all, err
}

// eachLine visits the lines of a file. A missing file has none.
func eachLine(path string, visit func(line []byte)) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return disk.Lines(file, func(line disk.RawLine) error {
		visit(line.Data)
		return nil
	})
}
