// Package prompts keeps for a week what the owner typed to agents, so that a quote from it can be checked.
package prompts

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

const (
	keptDays  = 7
	maxPrompt = 32 << 10
)

// A Log is a folder with a file for each day.
type Log struct {
	Dir  string
	Disk disk.Disk
}

type prompt struct {
	At   time.Time `json:"ts"`
	Text string    `json:"text"`
}

func (l Log) file(day time.Time) string {
	return filepath.Join(l.Dir, day.UTC().Format(time.DateOnly)+".jsonl")
}

// Add keeps a prompt.
func (l Log) Add(words string, now time.Time) error {
	line, err := disk.Line(prompt{now, text.Cut(words, maxPrompt)})
	if err != nil {
		return err
	}
	return errors.Join(l.Disk.Add(l.file(now), line), l.Prune(now))
}

// Prune removes the prompts that are over a week old.
func (l Log) Prune(now time.Time) (err error) {
	entries, _ := os.ReadDir(l.Dir) // no folder, no prompts
	for _, entry := range entries {
		if path := filepath.Join(l.Dir, entry.Name()); path < l.file(now.AddDate(0, 0, -keptDays)) {
			err = errors.Join(err, l.Disk.Remove(path))
		}
	}
	return err
}

// Find returns when the owner last typed a quote, or the zero time.
func (l Log) Find(quote string, now time.Time) (at time.Time) {
	for back := keptDays; back >= 0; back-- {
		_ = disk.Records(l.file(now.AddDate(0, 0, -back)), 0, func(p prompt, _ int64) error { // unread, it confirms nothing
			if text.Quotes(p.Text, quote) && now.Sub(p.At) <= keptDays*24*time.Hour {
				at = p.At
			}
			return nil
		})
	}
	return at
}
