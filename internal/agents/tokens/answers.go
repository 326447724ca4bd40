package tokens

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/sys/disk"
)

// An answer is tokens that were counted for one answer of a model. The ids are hashes.
type answer struct {
	ID      uint64 `json:"id"`
	Session uint64 `json:"s"`
	At      int64  `json:"at"` // in Unix milliseconds
	Tokens  int    `json:"n"`
}

// answers has a file for each day in UTC, by which a repeat is known and a task is charged. Only as much of a file
// counts as the totals include, so what a crash left after that is counted afresh.
type answers struct {
	dir   string
	disk  disk.Disk
	sizes map[string]int64
	days  map[string]*answersOfDay
}

type answersOfDay struct {
	all    []answer
	saved  int // of all
	tokens map[uint64]int
}

func (m Meter) answers(c *counts) *answers {
	return &answers{dir: filepath.Join(m.Dir, "answers"), disk: m.Disk, sizes: c.Answers, days: map[string]*answersOfDay{}}
}

func (a *answers) path(date string) string { return filepath.Join(a.dir, date+".jsonl") }

func (a *answers) on(at time.Time) *answersOfDay {
	date := dateOf(at.UTC())
	if a.days[date] == nil {
		d := &answersOfDay{tokens: map[uint64]int{}}
		_ = disk.Records(a.path(date), 0, func(record answer, next int64) error { // a fault shows when it is saved
			if next > a.sizes[date] {
				return io.EOF
			}
			d.add(record)
			return nil
		})
		d.saved = len(d.all)
		a.days[date] = d
	}
	return a.days[date]
}

func (d *answersOfDay) add(record answer) {
	d.all = append(d.all, record)
	d.tokens[record.ID] += record.Tokens
}

func (a *answers) add(record answer) { a.on(time.UnixMilli(record.At)).add(record) }

// counted returns what an answer has been counted with. Its lines may lie on both sides of midnight.
func (a *answers) counted(id uint64, at time.Time) int {
	const longest = time.Hour
	before, after := a.on(at.Add(-longest)), a.on(at.Add(longest))
	if before == after {
		return before.tokens[id]
	}
	return before.tokens[id] + after.tokens[id]
}

// save writes the new answers, and removes the files that are too old to be asked.
func (a *answers) save(now time.Time) error {
	for date, d := range a.days {
		if err := a.saveDay(date, d.all[d.saved:]); err != nil {
			return err
		}
	}
	oldest := dateOf(now.Add(-answersFor - day).UTC())
	for date := range a.sizes {
		if date < oldest && a.disk.Remove(a.path(date)) == nil {
			delete(a.sizes, date)
		}
	}
	return nil
}

// saveDay appends answers to a day's file, in place of what a crash may have left at its end.
func (a *answers) saveDay(date string, records []answer) error {
	if len(records) == 0 {
		return nil
	}
	var lines []byte
	for _, record := range records {
		line, _ := disk.Line(record) // it is plain data
		lines = append(lines, line...)
	}
	path := a.path(date)
	if err := a.disk.Allow(path); err != nil {
		return err
	}
	if err := os.Truncate(path, min(a.sizes[date], disk.Size(path))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := a.disk.Append(path, lines, disk.Private); err != nil {
		return err
	}
	a.sizes[date] = disk.Size(path)
	return nil
}
