package disk

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
)

// WriteLines is Write for a file that may be too large to hold in memory. It leaves a file alone that has those lines already.
func (d Disk) WriteLines(path string, lines iter.Seq[string], mode fs.FileMode) error {
	old, err := os.Open(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer old.Close() // if it is nil, reading it gives nothing
	next, stop := iter.Pull(lines)
	defer stop()
	oldLines, same := bufio.NewReader(old), int64(0)
	line, more := next()
	for ; ; line, more = next() {
		oldLine, _ := oldLines.ReadString('\n') // what cannot be read differs
		if !more && oldLine == "" {
			return nil
		} else if !more || oldLine != line+"\n" {
			break
		}
		same += int64(len(oldLine))
	}
	return d.writeWith(path, mode, func(file io.Writer) error {
		if _, err := io.Copy(file, io.NewSectionReader(old, 0, same)); err != nil {
			return err
		}
		out := bufio.NewWriterSize(file, 64<<10)
		for ; more; line, more = next() {
			_, _ = out.WriteString(line) // Flush reports it
			_ = out.WriteByte('\n')
		}
		return out.Flush()
	})
}
