package ledger

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"ulika/internal/sys/disk"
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

// restoreLive gives a reader the live groups of its summary.
func (f *File) restoreLive(b *reader) error {
	content, err := os.ReadFile(f.livePath())
	want := b.summary.Live
	if err != nil || int64(len(content)) < want.Size || extendCRC(0, content[:want.Size]) != want.CRC {
		return errStale
	}
	for records := string(content[:want.Size]); records != ""; {
		r, offset, line, rest := cutRecord(records)
		if err := b.restore(r, offset, line); err != nil {
			return err
		}
		records = rest
	}
	for _, g := range b.groups {
		g.fold()
	}
	f.Memo.keep(b)
	return nil
}

func cutRecord(records string) (r ref, offset int64, line, rest string) {
	header := []byte(records[:recordHeader])
	line, rest, _ = strings.Cut(records[recordHeader:], "\n")
	return ref(binary.LittleEndian.Uint32(header)), int64(binary.LittleEndian.Uint64(header[4:])), line, rest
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
		*live = extent{}
	}
	out := bufio.NewWriterSize(io.NewOffsetWriter(file, live.Size), 64<<10)
	var record []byte
	for _, r := range sortedRefs(b.groups) {
		if !b.groups[r].live() {
			continue
		}
		for _, e := range b.groups[r].events {
			record = binary.LittleEndian.AppendUint32(record[:0], uint32(r))
			record = binary.LittleEndian.AppendUint64(record, uint64(e.offset))
			record = append(record, e.line...)
			record = append(record, '\n')
			live.Size += int64(len(record))
			live.CRC = extendCRC(live.CRC, record)
			_, _ = out.Write(record) // Flush reports it
		}
	}
	if !b.liveUnread {
		f.Memo.keep(b)
	}
	return errors.Join(out.Flush(), file.Truncate(live.Size))
}
