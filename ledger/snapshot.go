package ledger

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ulika/internal/disk"
)

// snapshotFormat must change with the summary, the index, or any rule that decides
// what a line means or which items are live. An old snapshot is then rebuilt.
const snapshotFormat = 7

// The snapshot is three files. "snapshot" is a CRC of the rest and the summary as JSON. The summary has the size and
// CRC of the other two: the index, and "live", which has each live event as its id, its offset and its line.
const recordHeader = 12

func (f *File) snapshotPath() string { return filepath.Join(f.Cache, "snapshot") }
func (f *File) livePath() string     { return filepath.Join(f.Cache, "live") }

// An extent is the size and CRC of the file "live".
type extent struct {
	Size int64
	CRC  uint32
}

// A Memo keeps the live items of a snapshot in memory, so that a process which reads one ledger again and again
// decodes them once and holds one copy. The States that are read with it share their items. The zero Memo is ready to use.
type Memo struct {
	mu     sync.Mutex
	of     extent
	zone   string
	groups map[ref]*group
}

// keep remembers a reader's live groups, which must be those of its summary.
func (m *Memo) keep(b *reader) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.of, m.zone, m.groups, b.shared = b.summary.Live, b.summary.Zone, maps.Clone(b.groups), true
	maps.DeleteFunc(m.groups, func(_ ref, g *group) bool { return !g.live() })
}

// recall gives a reader the live groups of its summary, if they are the ones that were kept.
func (m *Memo) recall(b *reader) bool {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.groups == nil || m.of != b.summary.Live || m.zone != b.summary.Zone {
		m.groups = nil
		return false
	}
	b.groups, b.shared = maps.Clone(m.groups), true
	return true
}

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
	if b.liveUnread = summaryOnly && current && saved.Size == stamp.Size; b.liveUnread || f.Memo.recall(b) {
		return current, nil
	}
	return current, f.restoreLive(b)
}

func (f *File) restoreLive(b *reader) error {
	file, err := os.Open(f.livePath())
	if err != nil {
		return errStale
	}
	defer file.Close()
	var content strings.Builder // the events' fields will be parts of this one string
	content.Grow(int(b.summary.Live.Size))
	crc := crc32.NewIEEE()
	if _, err := io.CopyN(io.MultiWriter(&content, crc), file, b.summary.Live.Size); err != nil || crc.Sum32() != b.summary.Live.CRC {
		return errStale
	}
	records := content.String()
	b.groups = make(map[ref]*group, b.summary.LiveGroups)
	b.decoder.reserve(b.summary.LiveGroups)
	for len(records) > recordHeader {
		header := []byte(records[:recordHeader])
		var text string
		text, records, _ = strings.Cut(records[recordHeader:], "\n")
		r, offset := ref(binary.LittleEndian.Uint32(header)), int64(binary.LittleEndian.Uint64(header[4:]))
		if err := b.restore(r, offset, text); err != nil {
			return err
		}
	}
	for _, g := range b.groups {
		g.fold()
	}
	f.Memo.keep(b)
	return nil
}

// save writes the snapshot. It is a cache, so a failure only costs time.
func (f *File) save(b *reader, stamp disk.Stamp, sealed bool) {
	if f.Cache == "" || f.disk().Allow(f.snapshotPath()) != nil ||
		os.MkdirAll(f.Cache, 0o700) != nil || b.index.flush(&b.summary) != nil || f.saveLive(b) != nil {
		return
	}
	b.summary.Stamp, b.summary.Sealed = stamp, sealed
	if line, err := disk.Line(b.summary); err == nil {
		_ = f.disk().Overwrite(f.snapshotPath(), append(binary.LittleEndian.AppendUint32(nil, extendCRC(0, line)), line...))
	}
}

// saveLive writes the reader's live groups: after the others if it has left those unread, and else in their place.
func (f *File) saveLive(b *reader) error {
	file, err := os.OpenFile(f.livePath(), os.O_WRONLY|os.O_CREATE, disk.Private)
	if err != nil {
		return err
	}
	defer file.Close()
	live := &b.summary.Live
	if !b.liveUnread {
		*live, b.summary.LiveGroups = extent{}, 0
	}
	out := bufio.NewWriterSize(io.NewOffsetWriter(file, live.Size), 64<<10)
	var record []byte
	for _, r := range sortedRefs(b.groups) {
		if !b.groups[r].live() {
			continue
		}
		b.summary.LiveGroups++
		for _, e := range b.groups[r].events {
			record = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(record[:0], uint32(r)), uint64(e.offset))
			record = append(append(record, e.line...), '\n')
			*live = extent{live.Size + int64(len(record)), extendCRC(live.CRC, record)}
			_, _ = out.Write(record) // Flush reports it
		}
	}
	if !b.liveUnread {
		f.Memo.keep(b)
	}
	return errors.Join(out.Flush(), file.Truncate(live.Size))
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
	b.groups = maps.Clone(b.groups) // the rule's State stays as it was
	if b.readTo(stamp.Size, nil) == nil {
		f.save(b, stamp, sealed)
	}
}

// errStale means that the snapshot or the index does not match the file.
var errStale = errors.New("the file changed while it was being read; run the command again")
