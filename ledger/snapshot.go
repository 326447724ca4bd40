package ledger

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ulika/internal/disk"
)

// snapshotFormat must change with the head, the index, or any rule that decides
// what a line means or which items are live. An old snapshot is then rebuilt.
const snapshotFormat = 1

// The snapshot is a CRC of the rest, the head as a line of JSON, and then each
// live event as its id, its offset and its line.
const recordHeader = 12

func (f *File) snapshotPath() string { return filepath.Join(f.Cache, "snapshot") }

func (f *File) newBook(file *os.File, stamp disk.Stamp) *book {
	// The machine's zone is always called Local, so its offsets go into the name.
	_, winter := time.Date(2026, 1, 1, 0, 0, 0, 0, f.Zone).Zone()
	_, summer := time.Date(2026, 7, 1, 0, 0, 0, 0, f.Zone).Zone()
	return &book{
		head: head{Format: snapshotFormat, Zone: fmt.Sprint(f.Zone, winter, summer), Edition: stamp.Changed, Closures: map[string][]mark{}},
		zone: f.Zone, file: file, decoder: newDecoder(f.Zone), groups: map[ref]*group{},
		index: index{path: filepath.Join(f.Cache, "index")},
	}
}

// resume fills a new book from the snapshot, if that is still a prefix of the
// file. It reports whether the snapshot can also be kept as it is.
func (f *File) resume(b *book, stamp disk.Stamp, headOnly bool) (current bool, err error) {
	data, err := os.ReadFile(f.snapshotPath())
	if err != nil || len(data) < 4 || binary.LittleEndian.Uint32(data) != crc32.Checksum(data[4:], castagnoli()) {
		return false, errStale
	}
	first, records, _ := strings.Cut(string(data[4:]), "\n")
	var saved head
	if json.Unmarshal([]byte(first), &saved) != nil || saved.Format != b.head.Format || saved.Zone != b.head.Zone || saved.Size > stamp.Size {
		return false, errStale
	}
	// File times are coarse. An equal stamp proves nothing while the file could
	// still have changed within the same grain.
	current = saved.Stamp == stamp && (saved.Sealed || stamp.Changed < disk.StampOf(f.snapshotPath()).Modified)
	if !current {
		if crc, err := b.checksum(0, 0, saved.Size); err != nil || crc != saved.CRC {
			return false, errStale
		}
	}
	if b.head = saved; headOnly && current && saved.Size == stamp.Size {
		b.unparsed = records
		return true, nil
	}
	for len(records) > recordHeader {
		header := []byte(records[:recordHeader])
		var text string
		text, records, _ = strings.Cut(records[recordHeader:], "\n")
		if err := b.restore(ref(binary.LittleEndian.Uint32(header)), int64(binary.LittleEndian.Uint64(header[4:])), text); err != nil {
			return false, err
		}
	}
	for _, g := range b.groups {
		g.fold()
	}
	return current, nil
}

// save writes the snapshot. It is a cache, so a failure only costs time.
func (f *File) save(b *book, stamp disk.Stamp, sealed bool) {
	if f.Cache == "" || f.disk().Allow(f.snapshotPath()) != nil || os.MkdirAll(f.Cache, 0o700) != nil || b.index.flush(&b.head) != nil {
		return
	}
	b.head.Stamp, b.head.Sealed = stamp, sealed
	first, err := disk.Line(b.head)
	if err != nil {
		return
	}
	data := append(make([]byte, 4, 4+len(first)+len(b.unparsed)+512*len(b.groups)), first...)
	data = append(data, b.unparsed...)
	for r, g := range b.groups {
		if !g.live() {
			continue
		}
		for _, e := range g.events {
			data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(data, uint32(r)), uint64(e.offset))
			data = append(append(data, e.line...), '\n')
		}
	}
	binary.LittleEndian.PutUint32(data, crc32.Checksum(data[4:], castagnoli()))
	_ = f.disk().Overwrite(f.snapshotPath(), data)
}

// extend folds what ulika has just appended into the snapshot.
func (f *File) extend(b *book, appended int64) {
	stamp := disk.StampOf(f.Path)
	if b.file == nil || b.torn != nil || stamp.Inode != b.head.Stamp.Inode || stamp.Size != b.head.Size+appended {
		return // someone else wrote too; the next read works it out
	}
	stamp, sealed := f.seal(stamp)
	if b.readTo(stamp.Size, nil) == nil {
		f.save(b, stamp, sealed)
	}
}

// seal sets the file's time back by a nanosecond, to one that no later write
// can give it, so that its stamp can be trusted at once.
func (f *File) seal(stamp disk.Stamp) (disk.Stamp, bool) {
	if os.Chtimes(f.Path, time.Time{}, time.Unix(0, stamp.Modified-1)) != nil {
		return stamp, false
	}
	return disk.StampOf(f.Path), true
}
