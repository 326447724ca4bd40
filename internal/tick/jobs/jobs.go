// Package jobs is what the tick remembers between minutes: when each of its jobs
// last ran, and how that ended.
package jobs

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"ulika/cards"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/schedule"
	"ulika/templates"
)

// Replies is the job that reads what the owner wrote.
const Replies = "replies"

// ErrMissed is the error of a job whose slot went by while no tick ran.
var ErrMissed = errors.New("its slot was missed")

// Records has each job's record, by its name.
type Records map[string]schedule.Job

// Memory is data/last-runs.json. Only the tick saves it.
type Memory struct {
	Pulse schedule.Pulse `json:"tick"`
	Jobs  Records        `json:"jobs"`
	// Printing says that there is no bot, so messages go to the terminal and leave no receipt in the ledger.
	Printing bool `json:"-"`
	// PrintedAlone names the lines that were last printed outside a card, so that they are not printed every minute.
	PrintedAlone []string `json:"printed_alone,omitempty"`
	// Unsure is until when the owner may say which question a bare letter meant.
	Unsure time.Time `json:"unsure,omitzero"`
	// Edition is that of the ledger when it was last seen to have all that git has.
	Edition  *int64   `json:"edition,omitzero"`
	LastCard LastCard `json:"last_card,omitzero"`
	BotMenu  BotMenu  `json:"bot_menu,omitzero"`
	// For the page: the latest daily card of each kind that was delivered,
	// and by its key what each open ask's cost command last printed.
	Sent  map[cards.Kind]Dated[templates.Text] `json:"sent,omitempty"`
	Costs map[string]Dated[string]             `json:"costs,omitempty"`

	path string
	disk disk.Disk
}

// Dated is a text, and when it was true.
type Dated[T any] struct {
	Text T         `json:"text"`
	At   time.Time `json:"at"`
}

// LastCard is what the reply "more" continues.
type LastCard struct {
	Kind    cards.Kind `json:"kind,omitzero"`
	Project string     `json:"project,omitzero"`
	Shown   []string   `json:"shown,omitzero"`
	Counted []string   `json:"counted,omitzero"`
	Hidden  bool       `json:"hidden,omitzero"`
}

// BotMenu is the last attempt to register the bot's commands.
type BotMenu struct {
	Sum    uint32    `json:"sum"` // of the commands, and of whom they were for
	Failed time.Time `json:"failed,omitzero"`
}

// Load reads the memory in a folder.
func Load(dir string, files disk.Disk, printing bool) *Memory {
	m := &Memory{path: filepath.Join(dir, "last-runs.json"), disk: files, Printing: printing}
	m.Reload()
	return m
}

// Reload reads it again. Records that were handed out before stay those of the memory.
func (m *Memory) Reload() {
	stored := disk.Load[Memory](m.path)
	stored.Jobs = m.Jobs.refill(stored.Jobs)
	stored.Sent, stored.Costs = disk.OrEmpty(stored.Sent), disk.OrEmpty(stored.Costs)
	stored.path, stored.disk, stored.Printing = m.path, m.disk, m.Printing
	*m = stored
}

func (r Records) refill(from Records) Records {
	r = disk.OrEmpty(r)
	clear(r)
	maps.Copy(r, from)
	return r
}

// Save writes it.
func (m *Memory) Save() error { return m.disk.Save(m.path, m) }

// Stopped says that the timer has stopped, or returns "". A dead timer cannot
// speak, so every command says it instead.
func (m *Memory) Stopped(now time.Time) string {
	if !m.Pulse.Overdue(now) {
		return ""
	}
	since := m.Pulse.Last.In(now.Location()).Format("Mon 02.01 15:04")
	return "the tick has not run since " + since + ", so no card, default or alert goes out; run `ulika doctor`"
}

// Failures lists the jobs that failed last time, each cause once.
func (m *Memory) Failures(zone *time.Location) (faults []string) {
	said := map[string]bool{"": true}
	for _, name := range slices.Sorted(maps.Keys(m.Jobs)) {
		if job := m.Jobs[name]; !said[job.Error] {
			said[job.Error] = true
			since := job.Failing.In(zone).Format("02.01 15:04")
			faults = append(faults, fmt.Sprintf("Job %s, since %s: %s", name, since, text.Short(job.Error, 400)))
		}
	}
	return faults
}
