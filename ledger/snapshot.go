package ledger

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/disk"
)

// snapshotFormat must change with the summary, the index, or any rule that decides
// what a line means or which items are live. An old snapshot is then rebuilt.
const snapshotFormat = 6

// The snapshot is a CRC of the rest, the summary as a line of JSON, and then each
// live event as its id, its offset and its line.
const recordHeader = 12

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
	if err != nil || len(data) < 4 || binary.LittleEndian.Uint32(data) != crc32.Checksum(data[4:], castagnoli()) {
		return false, errStale
	}
	first, records, _ := strings.Cut(string(data[4:]), "\n")
	var saved summary
	if json.Unmarshal([]byte(first), &saved) != nil || saved.Format != b.summary.Format ||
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
	if b.summary = saved; summaryOnly && current && saved.Size == stamp.Size {
		b.unparsed = records
		return true, nil
	}
	for len(records) > recordHeader {
		header := []byte(records[:recordHeader])
		var text string
		text, records, _ = strings.Cut(records[recordHeader:], "\n")
		r, offset := ref(binary.LittleEndian.Uint32(header)), int64(binary.LittleEndian.Uint64(header[4:]))
		if err := b.restore(r, offset, text); err != nil {
			return false, err
		}
	}
	for _, g := range b.groups {
		g.fold()
	}
	return current, nil
}

// save writes the snapshot. It is a cache, so a failure only costs time.
func (f *File) save(b *reader, stamp disk.Stamp, sealed bool) {
	if f.Cache == "" || f.disk().Allow(f.snapshotPath()) != nil ||
		os.MkdirAll(f.Cache, 0o700) != nil || b.index.flush(&b.summary) != nil {
		return
	}
	b.summary.Stamp, b.summary.Sealed = stamp, sealed
	first, err := disk.Line(b.summary)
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

// An entry says where one line of one id lies in the file.
type entry struct {
	ref          ref
	minute       uint32
	offset, size int64
}

const (
	entrySize = 16
	sizeBits  = 21 // a line is at most 1 MiB
	chunkSize = 4096 * entrySize
)

func minuteOf(t time.Time) uint32 { return uint32(min(max(t.Unix()/60, 0), math.MaxUint32)) }

// The index has an entry for every line. The summary holds the size and CRC of the
// part in the index file; the rest is still in memory.
type index struct {
	path    string
	pending []chunk
}

type chunk struct {
	entries []byte
	highest [len(letters)]uint32 // so that a search for a recent id skips old chunks
}

func (x *index) add(e entry) {
	if n := len(x.pending); n == 0 || len(x.pending[n-1].entries) == chunkSize {
		x.pending = append(x.pending, chunk{})
	}
	last := &x.pending[len(x.pending)-1]
	if len(last.entries) == chunkSize/16 { // a long read; grow it once
		last.entries = slices.Grow(last.entries, chunkSize-len(last.entries))
	}
	last.entries = binary.LittleEndian.AppendUint64(last.entries, uint64(e.ref)<<32|uint64(e.minute))
	last.entries = binary.LittleEndian.AppendUint64(last.entries, uint64(e.offset<<sizeBits|e.size))
	last.highest[e.ref.letter()] = max(last.highest[e.ref.letter()], e.ref.number())
}

// each visits every entry, or at least those of some ids.
func (x *index) each(h *summary, ids []ref, visit func(entry)) error {
	scan := func(chunk []byte) {
		for ; len(chunk) >= entrySize; chunk = chunk[entrySize:] {
			who, where := binary.LittleEndian.Uint64(chunk), binary.LittleEndian.Uint64(chunk[8:])
			visit(entry{ref(who >> 32), uint32(who), int64(where >> sizeBits), int64(where & (1<<sizeBits - 1))})
		}
	}
	if h.Indexed > 0 {
		file, err := os.Open(x.path)
		if err != nil {
			return errStale
		}
		defer file.Close()
		var crc uint32
		buffer := make([]byte, min(h.Indexed, chunkSize))
		for left := h.Indexed; left > 0; left -= chunkSize {
			chunk := buffer[:min(left, chunkSize)]
			if _, err := io.ReadFull(file, chunk); err != nil {
				return errStale
			}
			crc = crc32.Update(crc, castagnoli(), chunk)
			scan(chunk)
		}
		if crc != h.IndexCRC {
			return errStale
		}
	}
	for _, c := range x.pending {
		if ids == nil || slices.ContainsFunc(ids, func(r ref) bool { return r.number() <= c.highest[r.letter()] }) {
			scan(c.entries)
		}
	}
	return nil
}

// flush moves the pending entries to the file, and records its new size and CRC in the summary.
func (x *index) flush(h *summary) error {
	if len(x.pending) == 0 {
		return nil
	}
	file, err := os.OpenFile(x.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	for ; len(x.pending) > 0; x.pending = x.pending[1:] {
		chunk := x.pending[0].entries
		if _, err := file.WriteAt(chunk, h.Indexed); err != nil {
			return err
		}
		h.Indexed, h.IndexCRC = h.Indexed+int64(len(chunk)), crc32.Update(h.IndexCRC, castagnoli(), chunk)
	}
	return file.Truncate(h.Indexed)
}
