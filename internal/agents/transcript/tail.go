package transcript

import (
	"io"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

const (
	// Tail reads the first of these sizes, and the second if that holds no part of the conversation.
	shortTail, longTail = 256 << 10, 4 << 20
	// maxWords is how much of a model's words or of an error is kept.
	maxWords = 500
)

// Tail returns what the end of a transcript shows. For a file that cannot be read, that is nothing.
// A FailureFinder looks in tempDirs, the agent's temporary folders, and in this process's.
func Tail(format Format, path string, tempDirs ...string) facts.Ending {
	file, info, err := Open(path)
	if err != nil {
		return facts.Ending{}
	}
	defer file.Close()
	last := func(size int64) facts.Ending {
		return endingOf(format, io.NewSectionReader(file, max(0, info.Size()-size), size))
	}
	ending := last(shortTail)
	if ending.Moved.IsZero() && ending.Failure.Cause == "" && info.Size() > shortTail {
		ending = last(longTail)
	}
	if finder, ok := format.(FailureFinder); ok && ending.Moved.After(ending.Answered) {
		for _, dir := range slices.Compact(slices.Concat(tempDirs, []string{os.TempDir()})) {
			if ending.Failure.Cause == "" {
				ending.Failure = finder.FindFailure(path, dir, ending.Moved)
			}
		}
	}
	ending.LastWords = text.Short(ending.LastWords, maxWords)
	return ending
}

func endingOf(format Format, lines io.Reader) (ending facts.Ending) {
	_ = disk.Lines(lines, func(line disk.RawLine) error { // what was read before a fault still holds
		if line.TooLong() || gjson.ValidBytes(line.Data) {
			format.NoteLine(gjson.ParseBytes(line.Data), &ending)
		}
		return nil
	})
	return ending
}
