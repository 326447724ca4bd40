package disk

import (
	"bytes"
	"io/fs"
	"iter"
	"os"
)

// WriteLines is Write for some lines. It leaves a file alone that has those lines already.
func (d Disk) WriteLines(path string, lines iter.Seq[string], mode fs.FileMode) error {
	var content bytes.Buffer
	for line := range lines {
		content.WriteString(line)
		content.WriteByte('\n')
	}
	old, _ := os.ReadFile(path) // a missing file counts as empty
	if bytes.Equal(old, content.Bytes()) {
		return nil
	}
	return d.Write(path, content.Bytes(), mode)
}
