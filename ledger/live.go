package ledger

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"ulika/internal/sys/disk"

	"golang.org/x/sync/errgroup"
)

// The snapshot's file "live" has a record for each event of the live groups: its id, its offset and its line.
// Those of one group lie together.
const recordHeader = 12

func (f *File) livePath() string { return filepath.Join(f.Cache, "live") }

// An extent is the size and CRC of the file "live".
type extent struct {
	Size int64
	CRC  uint32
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
	const leastShare = 200 // groups that are worth a goroutine
	shares := splitRecords(content.String(), min(runtime.GOMAXPROCS(0), 1+b.summary.LiveGroups/leastShare))
	parts := make([]reader, len(shares))
	var work errgroup.Group
	for i, records := range shares {
		parts[i].decoder = b.decoder.fork()
		work.Go(func() error { return parts[i].restoreRecords(records, b.summary.LiveGroups/len(shares)) })
	}
	if err := work.Wait(); err != nil {
		return err
	}
	b.groups = make(map[ref]*group, b.summary.LiveGroups)
	for _, part := range parts {
		maps.Copy(b.groups, part.groups)
	}
	f.Memo.keep(b)
	return nil
}

// splitRecords cuts records into some shares of about one size, with no group in two of them.
func splitRecords(records string, count int) (shares []string) {
	for ; count > 1; count-- {
		rest, last := records, ref(0)
		for rest != "" {
			r, _, _, after := cutRecord(rest)
			if r != last && len(records)-len(rest) >= len(records)/count {
				break
			}
			rest, last = after, r
		}
		shares, records = append(shares, records[:len(records)-len(rest)]), rest
	}
	return append(shares, records)
}

func cutRecord(records string) (r ref, offset int64, line, rest string) {
	header := []byte(records[:recordHeader])
	line, rest, _ = strings.Cut(records[recordHeader:], "\n")
	return ref(binary.LittleEndian.Uint32(header)), int64(binary.LittleEndian.Uint64(header[4:])), line, rest
}

// restoreRecords fills an empty reader with the groups of some records, of which there are about as many as expected.
func (b *reader) restoreRecords(records string, expected int) error {
	b.groups = make(map[ref]*group, expected)
	b.decoder.reserve(expected)
	for records != "" {
		r, offset, line, rest := cutRecord(records)
		if err := b.restore(r, offset, line); err != nil {
			return err
		}
		records = rest
	}
	for _, g := range b.groups {
		g.fold()
	}
	return nil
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
