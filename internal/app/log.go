package app

import (
	"fmt"
	"os"
	"strings"
	"time"

	"ulika/internal/disk"
	"ulika/internal/text"
)

// maxLog bounds data/ulika.log. One older file of that size is kept beside it.
const maxLog = 1 << 20

// Logf adds a line to the log. A log that cannot be written stops nothing.
func (a *App) Logf(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if a.Runner.Secret != "" {
		line = strings.ReplaceAll(line, a.Runner.Secret, "[token]")
	}
	path := a.State("ulika.log")
	if disk.Size(path) > maxLog {
		_ = a.Disk.Move(path, path+".1")
	}
	if a.Disk.Allow(path) != nil || os.MkdirAll(a.State(""), 0o700) != nil {
		return
	}
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, disk.Private); err == nil {
		defer file.Close()
		fmt.Fprintln(file, a.Now().Format(time.RFC3339), text.Short(line, 1000))
	}
}
