package app

import (
	"fmt"
	"os"
	"time"

	"ulika/internal/disk"
	"ulika/internal/run"
	"ulika/internal/text"
)

// maxLog bounds data/ulika.log. One older file of that size is kept beside it.
const maxLog = 1 << 20

// Logf adds a line to the log. A log that cannot be written stops nothing.
func (a *App) Logf(format string, args ...any) {
	line := run.Redact(fmt.Sprintf(format, args...), a.Runner.Secret)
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
