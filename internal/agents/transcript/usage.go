package transcript

import (
	"bytes"
	"io"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"ulika/internal/sys/disk"
)

// A Usage is the tokens of one answer of a model, without those read from a cache.
type Usage struct {
	// ID is the same wherever the answer is repeated, in this transcript or in a copy of its history.
	// The largest figure is then the right one.
	ID     string
	At     time.Time // zero if the line does not say
	Tokens int64
}

// A Meaning is what a line says about tokens.
type Meaning int

// The meanings.
const (
	NoUsage Meaning = iota
	Counted         // it says how many were used, which may be none
	Unclear         // it says something that was not understood
)

// A Cursor is how far a transcript has been read. The zero one is at the start.
type Cursor struct {
	Offset int64  `json:"offset"`
	Before uint64 `json:"before,omitzero"`  // a hash of the bytes before Offset, to notice another file at the same path
	InLine bool   `json:"in_line,omitzero"` // Offset lies inside a very long line, whose beginning was read
	Known  bool   `json:"known,omitzero"`   // some line has reported tokens in the expected way

	Running RunningTotal `json:"codex,omitzero"` // stored under the name of the first program that needed it
}

// A RunningTotal is what the lines so far say about the next, in a Format that reports totals and not single answers.
type RunningTotal struct {
	Thread string `json:"thread,omitzero"`
	Forked bool   `json:"forked,omitzero"`
	Turn   string `json:"turn,omitzero"`
	Total  int64  `json:"total,omitzero"`
}

// A Reading is what one Read has found.
type Reading struct {
	Usages []Usage
	Cursor Cursor
	Bytes  int64 // that were read

	Unreadable bool // there is no regular file that can be read
	More       bool // the file goes on beyond the limit
	Partial    bool // it ends in half a line, which is read once it is whole
	Lost       bool // tokens may have been missed for good: a line was not understood, or the file was cut or replaced
}

// Read reads on from a cursor, for about limit bytes. A file that was cut or replaced is read from its start.
func Read(format Format, path string, from Cursor, limit int64) Reading {
	file, info, err := Open(path)
	if err != nil {
		return Reading{Cursor: from, Unreadable: true}
	}
	defer file.Close()
	r := Reading{Cursor: from}
	if from.Offset != 0 && hashBefore(file, from.Offset) != from.Before {
		r = Reading{Lost: true}
	}
	left := info.Size() - r.Cursor.Offset
	r.Bytes = min(left, max(limit, 2*disk.MaxLine)) // always enough to get past the beginning of a line
	r.More = r.Bytes < left
	err = disk.Lines(io.NewSectionReader(file, r.Cursor.Offset, r.Bytes), func(line disk.RawLine) error {
		r.take(format, line)
		return nil
	})
	r.Unreadable = err != nil
	r.Cursor.Before = hashBefore(file, r.Cursor.Offset)
	return r
}

func (r *Reading) take(format Format, raw disk.RawLine) {
	data := bytes.TrimSpace(bytes.TrimPrefix(raw.Data, []byte("\ufeff")))
	switch {
	case r.Cursor.InLine || len(data) == 0:
	case raw.TooLong() || gjson.ValidBytes(data): // a long one is most often a tool's result, as its beginning shows
		r.count(format, gjson.ParseBytes(data))
	case raw.Whole:
		r.Lost = true
	default:
		r.Partial = !r.More
		return
	}
	r.Cursor.Offset += raw.Size
	r.Cursor.InLine = !raw.Whole && (r.Cursor.InLine || raw.TooLong())
}

func (r *Reading) count(format Format, line gjson.Result) {
	usage, meaning := format.Usage(line, &r.Cursor)
	switch {
	case meaning == Unclear || !line.IsObject() || usage.Tokens < 0 || usage.Tokens > mostTokens:
		r.Lost = true
	case meaning == Counted:
		r.Cursor.Known = true
		if usage.Tokens > 0 {
			usage.ID = strings.Clone(usage.ID) // or it keeps its whole line in memory
			r.Usages = append(r.Usages, usage)
		}
	}
}

// mostTokens is far more than any conversation uses, and keeps sums from overflowing.
const mostTokens = 1e12

// AreCounts reports whether each value can be a number of tokens.
func AreCounts(values ...gjson.Result) bool {
	for _, value := range values {
		if value.Type != gjson.Number || value.Num < 0 || value.Num > mostTokens {
			return false
		}
	}
	return true
}

func hashBefore(file io.ReaderAt, offset int64) uint64 {
	const window = 4 << 10
	hash := xxhash.New()
	_, _ = io.Copy(hash, io.NewSectionReader(file, max(0, offset-window), min(offset, window))) // a short read gives another hash
	return hash.Sum64()
}
