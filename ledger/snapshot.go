package ledger

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/sys/disk"
)

// snapshotFormat must change with the summary, the index, or any rule that decides
// what a line means or which items are live. An old snapshot is then rebuilt.
const snapshotFormat = 10

// The snapshot is three files. "snapshot" is a CRC of the rest and the summary as JSON. The summary has the size and
// CRC of the other two, "index" and "live".
func (f *File) snapshotPath() string { return filepath.Join(f.Cache, "snapshot") }

func (f *File) newReader(file *os.File, stamp disk.Stamp) *reader {
	// The machine's zone is always called Local, so its offsets go into the name.
	_, winter := time.Date(2026, 1, 1, 0, 0, 0, 0, f.zone()).Zone()
	_, summer := time.Date(2026, 7, 1, 0, 0, 0, 0, f.zone()).Zone()
	zone := fmt.Sprint(f.zone(), winter, summer)
	return &reader{
		summary: summary{Format: snapshotFormat, Zone: zone, Edition: stamp.Changed, Closures: map[string][]sample{}},
		file:    file, limits: f.Limits,
		decoder: newDecoder(f.zone()), groups: map[ref]*group{}, index: index{path: filepath.Join(f.Cache, "index")},
	}
}

// restoreSnapshot fills a new reader from the snapshot, if that is still a prefix of the
// file. It reports whether the snapshot can also be kept as it is.
func (f *File) restoreSnapshot(b *reader, stamp disk.Stamp, summaryOnly bool) (current bool, err error) {
	data, err := os.ReadFile(f.snapshotPath())
	if err != nil || len(data) < 4 || binary.LittleEndian.Uint32(data) != extendCRC(0, data[4:]) {
		return false, errStale
	}
	var saved summary
	if json.Unmarshal(data[4:], &saved) != nil || saved.Format != b.summary.Format ||
		saved.Zone != b.summary.Zone || saved.Size > stamp.Size {
		return false, errStale
	}
	// File times are coarse. An equal stamp proves nothing while the file could
	// still have changed within the same clock tick.
	current = saved.Stamp == stamp && (saved.Sealed || stamp.Changed < disk.StampOf(f.snapshotPath()).Modified)
	if !current {
		if crc, err := b.checksum(0, 0, saved.Size); err != nil || crc != saved.CRC {
			return false, errStale
		}
	}
	b.summary = saved
	b.liveUnread = summaryOnly && current && saved.Size == stamp.Size
	if b.liveUnread || f.Memo.recall(b) {
		return current, nil
	}
	return current, f.restoreLive(b)
}

// save writes the snapshot. It is a cache, so a failure only costs time.
func (f *File) save(b *reader, stamp disk.Stamp, sealed bool) {
	if f.Cache == "" || f.disk().Allow(f.snapshotPath()) != nil || os.MkdirAll(f.Cache, 0o700) != nil {
		return
	}
	if b.index.flush(&b.summary) != nil || f.saveLive(b) != nil {
		return
	}
	b.summary.Stamp = stamp
	b.summary.Sealed = sealed
	line, err := disk.Line(b.summary)
	if err != nil {
		return
	}
	crc := binary.LittleEndian.AppendUint32(nil, extendCRC(0, line))
	_ = f.disk().Overwrite(f.snapshotPath(), append(crc, line...))
}

// extend folds what ulika has just appended into the snapshot.
func (f *File) extend(b *reader, appended int64) {
	stamp := disk.StampOf(f.Path)
	if b.file == nil || b.partial != nil || len(b.taken) > 0 ||
		stamp.Inode != b.summary.Stamp.Inode || stamp.Size != b.summary.Size+appended {
		return // someone else wrote too; the next read works it out
	}
	// Setting the file's time back by a nanosecond gives it a stamp that no later write can, which is trusted at once.
	sealed := os.Chtimes(f.Path, time.Time{}, time.Unix(0, stamp.Modified-1)) == nil
	if sealed {
		stamp = disk.StampOf(f.Path)
	}
	if b.readTo(stamp.Size, nil) == nil {
		f.save(b, stamp, sealed)
	}
}

// errStale means that the snapshot or the index does not match the file.
var errStale = errors.New("the file changed while it was being read; run the command again")
