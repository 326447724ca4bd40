// Package wake starts an agent for the owner's work, watches that run, and carries its requests for permission.
//
// There is no daemon. A tick records a run and starts a supervisor, which is ulika itself, in a process that outlives the
// tick. The supervisor holds a lock on the run's folder for as long as the agent lives, and a later tick sees that it has ended.
package wake

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// Variable names the run in the environment of its agent, and so of all that the agent starts.
const Variable = "ULIKA_RUN"

// The files in the folder of a run.
const (
	runFile     = "run.json"
	specFile    = "spec.json" // the supervisor removes it, since it holds logins
	exportsFile = "exports.sh"
	outputFile  = "output"
	endFile     = "end.json"
	haltFile    = "halt"
)

// A Run is one start of an agent.
type Run struct {
	ID      string    `json:"id"`
	Project string    `json:"project,omitzero"`
	Folder  string    `json:"folder"`
	Program string    `json:"program"`
	Resumes string    `json:"resumes,omitzero"` // the session that it goes on with
	Work    []string  `json:"work,omitzero"`    // the keys of the owner's work that waited
	Order   Order     `json:"order,omitzero"`   // the owner's word; the zero one under auto
	Started time.Time `json:"started"`
	Until   time.Time `json:"until"`

	// By these it is known afterwards whether it has anything to show.
	LedgerSize int64  `json:"ledger_size"`
	Commits    uint64 `json:"commits,omitzero"`
	// Tidy says that the checkout had no uncommitted changes of anyone else's.
	Tidy bool `json:"tidy,omitzero"`

	Ended time.Time `json:"ended,omitzero"`
	Cause Cause     `json:"cause,omitzero"`
	// Idle is set if it ended with nothing to show, though nothing cut it short.
	Idle bool `json:"idle,omitzero"`
	// OnQuestion is set if it was idle because it ended on a question to the owner.
	OnQuestion bool `json:"on_question,omitzero"`
	// Unheard is set if no hook of its session fired.
	Unheard bool   `json:"unheard,omitzero"`
	Left    uint64 `json:"left,omitzero"` // stands for the uncommitted changes that it left
}

// place tells the runs that must not overlap: those of a project, or outside any, of a folder.
func (r Run) place() string { return cmp.Or(r.Project, r.Folder) }

// ByOwner reports whether the owner's word started the run, and not auto.
func (r Run) ByOwner() bool { return r.Order.Key != "" }

// Crashed reports whether the run's program failed before it had anything to show.
func (r Run) Crashed() bool { return r.Cause == Failed && r.Idle }

// A Cause is why a run ended.
type Cause string

// The causes.
const (
	Finished Cause = "finished"
	Failed   Cause = "failed" // its program could not start, or exited with an error
	TimeUp   Cause = "time-up"
	Stopped  Cause = "stopped" // by the owner
	Lost     Cause = "lost"    // its supervisor died, as in a reboot
	CutOff   Cause = "cut-off" // by a usage limit
)

// An Order is the owner's word "wake".
type Order struct {
	Key     string    `json:"key"` // of the message
	Number  int64     `json:"number,omitzero"`
	Date    time.Time `json:"date"`
	Project string    `json:"project,omitzero"`
	Task    string    `json:"task,omitzero"`
	// Answers is when ulika asked which project, if the word is a reply to that.
	Answers time.Time `json:"answers,omitzero"`
}

// A Store is the folder that keeps orders and runs. Only a tick changes it, apart from what a supervisor adds to its own run.
type Store struct {
	Dir  string
	Disk disk.Disk
}

// Folder returns that of a live run.
func (s Store) Folder(id string) string { return filepath.Join(s.Dir, "live", id) }

func (s Store) historyFile() string { return filepath.Join(s.Dir, "runs.jsonl") }

func (s Store) orderFile(key string) string {
	return filepath.Join(s.Dir, "orders", disk.Name(key)+".json")
}

// AddOrder keeps an order for the step that starts agents.
func (s Store) AddOrder(order Order) error { return s.Disk.Save(s.orderFile(order.Key), order) }

// RemoveOrder forgets an order that has been answered.
func (s Store) RemoveOrder(order Order) error { return s.Disk.Remove(s.orderFile(order.Key)) }

// Orders returns those that wait, oldest first.
func (s Store) Orders() (orders []Order) {
	folder := filepath.Dir(s.orderFile(""))
	entries, _ := os.ReadDir(folder) // no folder, no orders
	for _, entry := range entries {
		if order := disk.Load[Order](filepath.Join(folder, entry.Name())); order.Key != "" && strings.HasSuffix(entry.Name(), ".json") {
			orders = append(orders, order)
		}
	}
	slices.SortFunc(orders, func(a, b Order) int { return cmp.Or(a.Date.Compare(b.Date), cmp.Compare(a.Number, b.Number)) })
	return orders
}

// Live returns the runs whose end has not been recorded, oldest first.
func (s Store) Live() (runs []Run) {
	entries, _ := os.ReadDir(s.Folder("")) // no folder, no runs
	for _, entry := range entries {
		if run := s.Get(entry.Name()); run.ID != "" {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.place(), b.place())) })
	return runs
}

// Get returns a live run, or the zero one.
func (s Store) Get(id string) Run {
	if !filepath.IsLocal(id) {
		return Run{}
	}
	return disk.Load[Run](filepath.Join(s.Folder(id), runFile))
}

// All returns the latest runs, oldest first: some hundreds that have ended, and the live ones.
func (s Store) All() (all []Run) {
	ended, _ := disk.Tail[Run](s.historyFile(), 512<<10) // unread, they are unknown
	for _, run := range append(ended, s.Live()...) {
		if !slices.ContainsFunc(all, func(other Run) bool { return other.ID == run.ID }) { // a crash can leave it in both
			all = append(all, run)
		}
	}
	return all
}

// NewID returns the name for a run.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Start records a run before anything is started, so that no crash can start it twice.
// One that cannot be started ends as failed, which the next tick finds.
func (s Store) Start(ctx context.Context, launch Launcher, run Run, spec Spec) error {
	folder := s.Folder(run.ID)
	spec.Env = append(spec.Env, Variable+"="+run.ID)
	if err := s.Disk.Save(filepath.Join(folder, runFile), run); err != nil {
		return err
	}
	if len(spec.exports) > 0 {
		var script []byte
		for _, variable := range spec.exports {
			script = fmt.Appendln(script, "export", text.Shell(variable))
		}
		if err := s.Disk.Overwrite(filepath.Join(folder, exportsFile), script); err != nil {
			return err
		}
	}
	if err := s.Disk.Save(filepath.Join(folder, specFile), spec); err != nil {
		return err
	}
	err := launch(ctx, folder, spec.RunFor)
	if err == nil {
		err = awaitStart(ctx, folder)
	}
	if err != nil {
		return s.Disk.Save(filepath.Join(folder, endFile), Ending{Cause: Failed, Reason: err.Error()})
	}
	return nil
}

// Halt asks a run's supervisor to end it.
func (s Store) Halt(run Run, cause Cause) error {
	_, err := s.Disk.Create(filepath.Join(s.Folder(run.ID), haltFile), []byte(cause), disk.Private)
	return err
}

// Running reports whether a run's supervisor lives.
func (s Store) Running(ctx context.Context, run Run) bool { return isLocked(ctx, s.Folder(run.ID)) }

func isLocked(ctx context.Context, folder string) bool {
	unlock, err := disk.Lock(ctx, folder, 0)
	if err == nil {
		unlock()
	}
	return errors.Is(err, disk.ErrBusy)
}

// An Ending is what a supervisor leaves.
type Ending struct {
	Cause  Cause  `json:"cause"`
	Reason string `json:"reason,omitzero"` // such as "exit 1"
}

// Ending returns how a run ended, and the end of what it printed.
func (s Store) Ending(run Run) (_ Ending, printed string) {
	end := disk.Load[Ending](filepath.Join(s.Folder(run.ID), endFile))
	output, _ := os.ReadFile(filepath.Join(s.Folder(run.ID), outputFile)) // it may never have started
	end.Cause = cmp.Or(end.Cause, Lost)
	return end, strings.ToValidUTF8(text.WithoutEscapes(string(output)), "")
}

// Remove ends whatever is left of a run, since its supervisor may have died first, and removes its folder.
func (s Store) Remove(run Run) error {
	sweep(run.ID)
	return os.RemoveAll(s.Folder(run.ID))
}

// Archive records a run as ended, and removes its folder.
func (s Store) Archive(run Run) error {
	if err := s.Disk.AppendJSON(s.historyFile(), run); err != nil {
		return err
	}
	return s.Remove(run)
}
