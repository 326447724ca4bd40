package disk

import (
	"bytes"
	"io"
	"os"
)

// takeBack removes the bytes that a failed append has just put into a file, since half a line would stay unreadable for
// ever. Other writers may take no lock. If one has added to the file since, the bytes become blank lines instead.
func takeBack(file *os.File, written int) {
	end, err := file.Seek(0, io.SeekCurrent)
	if err != nil || written == 0 {
		return
	}
	start := end - int64(written)
	info, err := file.Stat()
	if err != nil || info.Size() == end && file.Truncate(start) == nil {
		return
	}
	inPlace, err := os.OpenFile(file.Name(), os.O_WRONLY, 0) // a file that is open to append writes nowhere else
	if err != nil {
		return
	}
	defer inPlace.Close()
	if now, err := inPlace.Stat(); err == nil && os.SameFile(info, now) && now.Size() >= end {
		blank := bytes.Repeat([]byte{' '}, written)
		blank[0], blank[written-1] = '\n', '\n' // they part the line before from the one after
		_, _ = inPlace.WriteAt(blank, start)    // a reader reports the line that stays
	}
}
