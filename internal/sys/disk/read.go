package disk

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the longest line of any JSON-lines file, and the largest file
// of settings or text that a person hands to ulika.
const MaxLine = 1 << 20

// ErrTooBig marks a file over MaxLine.
var ErrTooBig = errors.New("over the limit of 1 MiB")

// Exists reports whether there is anything at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Real returns a path with its symlinks followed. One that does not exist stays as it is.
func Real(path string) string {
	target, _ := filepath.EvalSymlinks(path) // what does not exist has no links
	return cmp.Or(target, path)
}

// Within reports whether a path is a folder or lies inside it, whatever symlinks lead to either.
func Within(folder, path string) bool {
	rel, err := filepath.Rel(Real(folder), Real(path))
	return err == nil && filepath.IsLocal(rel)
}

// Size returns the size of a file, or zero.
func Size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Text reads a file that a person saved, as its byte-order mark says. It
// refuses one over MaxLine.
func Text(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadText(path, file)
}

// ReadText is Text for a stream.
func ReadText(path string, file io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxLine+1))
	if len(data) > MaxLine {
		return nil, fmt.Errorf("%s is %w; shorten it", path, ErrTooBig)
	}
	return data, err
}

// Load reads a file that Save wrote. Such state can be thrown away, so a
// missing or corrupt file gives the zero value.
func Load[T any](path string) T {
	var value, zero T
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &value) != nil {
		return zero
	}
	return value
}

// OrEmpty returns a loaded map, or an empty one where the file had none.
func OrEmpty[K comparable, V any](loaded map[K]V) map[K]V {
	if loaded == nil {
		return map[K]V{}
	}
	return loaded
}

// Name turns any key into a file name that no other key has.
func Name(key string) string {
	readable := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, key)
	return fmt.Sprintf("%.48s-%016x", readable, xxhash.Sum64String(key))
}

// A RawLine is one line of a stream, valid until the next is read.
type RawLine struct {
	Data  []byte // with its newline; cut short when Size is over MaxLine
	Size  int64  // in the stream
	Whole bool   // it ends in a newline
}

// TooLong reports whether the line is over MaxLine.
func (l RawLine) TooLong() bool { return l.Size > MaxLine+2 } // CRLF is free

// Lines calls each for every line of r, in bounded memory however long a line is.
func Lines(r io.Reader, each func(RawLine) error) error {
	reader := bufio.NewReaderSize(r, 64<<10)
	var long []byte
	for {
		data, err := reader.ReadSlice('\n')
		size := int64(len(data))
		for long = long[:0]; errors.Is(err, bufio.ErrBufferFull); size += int64(len(data)) {
			if len(long) <= MaxLine {
				long = append(long, data...)
			}
			data, err = reader.ReadSlice('\n')
		}
		if len(long) > 0 {
			long = append(long, data...)
			data = long
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if size > 0 {
			if err := each(RawLine{data, size, err == nil}); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

// Records decodes a JSON-lines file from an offset, and calls each with every
// record and the offset after it. It skips what it cannot decode, and a missing
// file is empty. An offset inside a line costs that line.
func Records[T any](path string, from int64, each func(record T, next int64) error) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return Lines(io.NewSectionReader(file, from, 1<<62), func(line RawLine) error {
		from += line.Size
		var record T
		if line.TooLong() || json.Unmarshal(bytes.TrimPrefix(line.Data, []byte("\ufeff")), &record) != nil {
			return nil
		}
		return each(record, from)
	})
}

// Tail returns the records in the last size bytes of a JSON-lines file.
func Tail[T any](path string, size int64) ([]T, error) {
	var records []T
	err := Records(path, max(0, Size(path)-size), func(record T, _ int64) error {
		records = append(records, record)
		return nil
	})
	return records, err
}

// A Stamp changes whenever its file does, within the grain of the kernel's clock.
type Stamp struct {
	Inode    uint64
	Size     int64
	Modified int64 // nanoseconds
	Changed  int64
}

// StampOf returns the stamp of a file, or the zero Stamp if there is none.
func StampOf(path string) Stamp {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return Stamp{}
	}
	return Stamp{stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}
}
