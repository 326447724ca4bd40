package ledger

import (
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"
	"time"
)

// An entry says where one line of one id lies in the file.
type entry struct {
	ref          ref
	minute       uint32
	offset, size int64
}

const (
	entrySize = 16
	sizeBits  = 21 // a line is at most 1 MiB
	sizeMask  = 1<<sizeBits - 1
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
	last.entries = binary.LittleEndian.AppendUint64(last.entries, uint64(e.ref)<<32|uint64(e.minute))
	last.entries = binary.LittleEndian.AppendUint64(last.entries, uint64(e.offset<<sizeBits|e.size))
	last.highest[e.ref.letter()] = max(last.highest[e.ref.letter()], e.ref.number())
}

// each visits every entry, or at least those of some ids.
func (x *index) each(h *summary, ids []ref, visit func(entry)) error {
	scan := func(chunk []byte) {
		for ; len(chunk) >= entrySize; chunk = chunk[entrySize:] {
			who, where := binary.LittleEndian.Uint64(chunk), binary.LittleEndian.Uint64(chunk[8:])
			visit(entry{
				ref: ref(who >> 32), minute: uint32(who),
				offset: int64(where >> sizeBits), size: int64(where & sizeMask),
			})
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
			crc = extendCRC(crc, chunk)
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
		h.Indexed += int64(len(chunk))
		h.IndexCRC = extendCRC(h.IndexCRC, chunk)
	}
	return file.Truncate(h.Indexed)
}
