package transcript

import (
	"cmp"
	"io"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/sessions"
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
// Gemini CLI's errors are looked for in tempDirs, the agent's temporary folders, and in this process's.
func Tail(program sessions.Program, path string, tempDirs ...string) sessions.Ending {
	file, info, err := open(path)
	if err != nil {
		return sessions.Ending{}
	}
	defer file.Close()
	last := func(size int64) sessions.Ending {
		return endingOf(formatOf(program), io.NewSectionReader(file, max(0, info.Size()-size), size))
	}
	ending := last(shortTail)
	if ending == (sessions.Ending{}) && info.Size() > shortTail {
		ending = last(longTail)
	}
	for _, dir := range slices.Compact(slices.Concat(tempDirs, []string{os.TempDir()})) {
		if program == sessions.Gemini && ending.Failure.Cause == "" && ending.Moved.After(ending.Answered) {
			ending.Failure = reportedFailure(path, dir, ending.Moved)
		}
	}
	ending.LastWords = text.Short(ending.LastWords, maxWords)
	return ending
}

func endingOf(f format, lines io.Reader) (ending sessions.Ending) {
	_ = disk.Lines(lines, func(line disk.RawLine) error { // what was read before a fault still holds
		if line.TooLong() || gjson.ValidBytes(line.Data) {
			f.end(gjson.ParseBytes(line.Data), &ending)
		}
		return nil
	})
	return ending
}

// moved notes a prompt or a tool's result. The turn that failed, if one did, is then no longer the latest.
func moved(ending *sessions.Ending, at time.Time) {
	if ending.Failure, ending.Interrupted = (sessions.Failure{}), (time.Time{}); at.After(ending.Moved) {
		ending.Moved = at
	}
}

// interrupted notes that the owner has ended a turn.
func interrupted(ending *sessions.Ending, at time.Time) {
	moved(ending, at)
	ending.Interrupted = at
}

// answered notes a good answer of the model's, which may have no words.
func answered(ending *sessions.Ending, at time.Time, words string) {
	moved(ending, at)
	ending.Answered, ending.LastWords = cmp.Or(at, ending.Answered), cmp.Or(words, ending.LastWords)
}
