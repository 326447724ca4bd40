// Package transcript reads the files in which agent programs record their conversations: how one ends, and the tokens
// that it used. No program promises a format, so whatever cannot be understood is reported as that and never as an error.
package transcript

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
)

// A Format is how one program writes its transcripts, which all have a JSON object on each line.
type Format interface {
	// NoteLine moves an ending on by one line.
	NoteLine(line gjson.Result, ending *facts.Ending)
	// Usage returns the tokens that a line reports. The line may be a very long one without its middle.
	Usage(line gjson.Result, cursor *Cursor) (Usage, Meaning)
	// SubAgents returns the folder that has the transcripts of a session's sub-agents, or "".
	SubAgents(transcript, session string) string
}

// A FailureFinder is a Format whose program may leave a model's error out of the transcript.
type FailureFinder interface {
	// FindFailure looks in a temporary folder for the error that a request met. It returns the zero Failure for none.
	FindFailure(transcript, tempDir string, asked time.Time) facts.Failure
}

// Files returns a session's transcript, whether it exists or not, and then those of its sub-agents.
func Files(format Format, transcript, session string) []string {
	files := []string{transcript}
	if folder := format.SubAgents(transcript, session); folder != "" && transcript != "" {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // most sessions have no such folder
			if strings.HasSuffix(path, ".jsonl") {
				files = append(files, path)
			}
			return nil
		})
	}
	return files
}

// Open opens a regular file. It does not wait for the writer of a pipe.
func Open(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, fmt.Errorf("%s is not a regular file", path)
	}
	return file, info, nil
}

// TimeOf returns when a line was written, or the zero time.
func TimeOf(line gjson.Result) time.Time { return line.Get("timestamp").Time() }

// TextOf returns the words of a message, whose content is a string or a list of parts.
func TextOf(content gjson.Result) string {
	if !content.IsArray() {
		return strings.TrimSpace(content.Str)
	}
	var parts []string
	for _, part := range content.Array() {
		if words := part.Get("text").Str; words != "" && !part.Get("thought").Bool() {
			parts = append(parts, words)
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
