package ledger

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/disk"
)

// Missing counts the events of an earlier copy of the ledger that the file no
// longer has. Line ends, spacing and the order of keys do not count.
func (f *File) Missing(earlier io.Reader) (int, error) {
	byText := func(line []byte) uint64 { return xxhash.Sum64(bytes.TrimSpace(line)) }
	decoder := newDecoder(f.Zone)
	byEvent := func(line []byte) uint64 {
		if e, _ := decoder.decode(string(line)); e != nil { // an unreadable line is no loss
			return e.hash
		}
		return 0
	}
	present, err := f.hashes(byText)
	if err != nil {
		return 0, err
	}
	var suspects []uint64
	if err := disk.Lines(earlier, func(line disk.RawLine) error {
		if _, found := slices.BinarySearch(present, byText(line.Data)); !found && byEvent(line.Data) != 0 {
			suspects = append(suspects, byEvent(line.Data))
		}
		return nil
	}); err != nil || len(suspects) == 0 {
		return 0, err
	}
	if present, err = f.hashes(byEvent); err != nil {
		return 0, err
	}
	return len(slices.DeleteFunc(suspects, func(hash uint64) bool {
		_, found := slices.BinarySearch(present, hash)
		return found
	})), nil
}

// hashes returns the sorted hashes of the file's lines.
func (f *File) hashes(hash func(line []byte) uint64) ([]uint64, error) {
	file, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	var all []uint64
	err = disk.Lines(file, func(line disk.RawLine) error {
		all = append(all, hash(line.Data))
		return nil
	})
	slices.Sort(all)
	return all, err
}
