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

	"ulika/internal/agents/sessions"
)

// A format is how one program writes its transcripts, which all have a JSON object on each line.
type format interface {
	// end moves an ending on by one line.
	end(line gjson.Result, ending *sessions.Ending)
	// usage returns the tokens that a line reports. The line may be a very long one without its middle.
	usage(line gjson.Result, cursor *Cursor) (Usage, meaning)
	// subAgents returns the folder that has the transcripts of a session's sub-agents, or "".
	subAgents(session sessions.Session) string
}

func formatOf(program sessions.Program) format {
	switch program {
	case sessions.Codex:
		return codex{}
	case sessions.Gemini:
		return gemini{}
	}
	return claude{}
}

// Files returns a session's transcript, whether it exists or not, and then those of its sub-agents.
func Files(session sessions.Session) []string {
	files := []string{session.Transcript}
	if folder := formatOf(session.Program).subAgents(session); folder != "" && session.Transcript != "" {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // most sessions have no such folder
			if strings.HasSuffix(path, ".jsonl") {
				files = append(files, path)
			}
			return nil
		})
	}
	return files
}

// open opens a regular file. It does not wait for the writer of a pipe.
func open(path string) (*os.File, fs.FileInfo, error) {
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

// timeOf returns when a line was written, or the zero time.
func timeOf(line gjson.Result) time.Time { return line.Get("timestamp").Time() }

// textOf returns the words of a message, whose content is a string or a list of parts.
func textOf(content gjson.Result) string {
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
