package app

import (
	"log/slog"
	"time"

	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
)

// maxLog bounds data/ulika.log. One older file of that size is kept beside it.
const maxLog = 1 << 20

func newLog(w *config.Workspace, secrets secret.Set, now func() time.Time) *slog.Logger {
	return slog.New(slog.NewTextHandler(logFile{w}, &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == slog.TimeKey {
			return slog.String(attr.Key, now().Format(time.RFC3339))
		}
		return slog.String(attr.Key, text.Short(secrets.Blank(attr.Value.String()), 1000))
	}}))
}

// A logFile is opened for each line, since most commands log none.
type logFile struct{ w *config.Workspace }

func (l logFile) Write(line []byte) (int, error) {
	path := l.w.State("ulika.log")
	if disk.Size(path) > maxLog {
		_ = l.w.Disk.Move(path, path+".1") // or it grows a little more
	}
	return len(line), l.w.Disk.Add(path, line)
}
