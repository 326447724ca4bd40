package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"ulika/internal/disk"
)

const (
	lockWait = 30 * time.Second
	// MaxEvent is the most bytes that ulika writes as one event.
	MaxEvent = 64 << 10
)

// ErrUnwritten marks the error of an Update whose events the disk refused.
var ErrUnwritten = errors.New("cannot write the ledger")

// A File is a ledger on disk. A missing file is an empty ledger.
type File struct {
	Path  string
	Zone  *time.Location // of the times that name none; required
	Cache string         // a folder for the disposable snapshot; optional

	// Progress, if set, is told how far a read has come.
	Progress func(done, total int64)
	// Unreadable, if set, is told at each read of the first bad line, and of how many there are.
	Unreadable func(first Problem, count int)
	// BeforeWrite, if set, is called before every write and can refuse it.
	BeforeWrite func(path string) error

	ctx context.Context
}

// WithContext returns a shallow copy of f whose waits for the lock end with ctx.
func (f *File) WithContext(ctx context.Context) *File {
	bound := *f
	bound.ctx = ctx
	return &bound
}

func (f *File) disk() disk.Disk { return disk.Disk{BeforeWrite: f.BeforeWrite} }

// Read returns the state of the ledger.
func (f *File) Read(scope Scope) (state *State, err error) {
	if !disk.Exists(filepath.Dir(f.Path)) {
		return f.newBook(nil, disk.Stamp{}).state(), nil
	}
	err = f.locked(scope, func(b *book) error {
		state = b.state()
		return nil
	})
	return state, err
}

// Update is the one write path. Under the lock it reads the state, calls rule,
// and appends the events that rule returns, even beside an error. They are on
// disk when Update returns them. rule must not run a command or a request.
func (f *File) Update(now time.Time, scope Scope, rule func(*State) ([]Event, error)) (written []Event, err error) {
	if folder := filepath.Dir(f.Path); !disk.Exists(folder) {
		if err := f.disk().Allow(folder); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return nil, err
		}
	}
	err = f.locked(scope, func(b *book) error {
		events, refusal := rule(b.state())
		if len(events) == 0 {
			return refusal
		}
		lines, err := encode(events, now.In(f.Zone).Truncate(time.Second))
		if err != nil {
			return err
		}
		if err := f.disk().Append(f.Path, lines, disk.Public); err != nil {
			return fmt.Errorf("%w: %w; check the disk and the file's permissions", ErrUnwritten, err)
		}
		written = events
		f.extend(b, int64(len(lines)))
		return refusal
	})
	return written, err
}

// Append writes events that depend on no rule.
func (f *File) Append(now time.Time, events ...Event) error {
	_, err := f.Update(now, Scope{}, func(*State) ([]Event, error) { return events, nil })
	return err
}

// Create appends events that each make an item, under the next free ids. It reads
// no item, so it costs the same however many are open.
func (f *File) Create(now time.Time, events ...Event) ([]Event, error) {
	return f.Update(now, Scope{headOnly: true}, func(state *State) (made []Event, _ error) {
		for _, e := range events {
			if roleOf(e.Ev) != makes {
				return nil, Refuse("the event %q makes no item; use Append", e.Ev)
			}
			made = append(made, state.Create(e))
		}
		return made, nil
	})
}

// encode stamps the events and returns their lines.
func encode(events []Event, now time.Time) ([]byte, error) {
	var lines []byte
	seqs := map[string]int{}
	for i := range events {
		e := &events[i]
		e.TS, e.UID = now, newUID()
		for _, t := range []*time.Time{&e.Due, &e.Deadline, &e.Date} {
			if !t.IsZero() {
				*t = t.In(now.Location()).Truncate(time.Second)
			}
		}
		if !e.After.After(now) {
			e.After = time.Time{}
		}
		if e.Item != "" {
			e.Seq = max(e.Seq, seqs[e.Item]+1)
			seqs[e.Item] = e.Seq
		}
		line, err := disk.Line(e)
		if err != nil {
			return nil, Refuse("the event cannot be written: %v", err)
		}
		if len(line) > MaxEvent {
			return nil, Refuse("the text is over the limit of 64 KiB for one event; put it in a file and name the file")
		}
		lines = append(lines, line...)
	}
	return lines, nil
}

// locked reads the ledger and calls use, all under the lock. The folder is what
// is locked, because git replaces the file.
func (f *File) locked(scope Scope, use func(*book) error) error {
	unlock, err := disk.Lock(cmp.Or(f.ctx, context.Background()), filepath.Dir(f.Path), lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	stamp := disk.StampOf(f.Path)
	file, err := os.OpenFile(f.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe in its place must not hang
	if errors.Is(err, fs.ErrNotExist) {
		return use(f.newBook(nil, stamp))
	} else if err != nil {
		return fmt.Errorf("cannot read the ledger: %w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("cannot read the ledger: %s is not a file; restore it from git", f.Path)
	}
	b, err := f.load(file, stamp, scope, f.Cache != "")
	if errors.Is(err, errStale) {
		b, err = f.load(file, stamp, scope, false)
	}
	if err != nil {
		return fmt.Errorf("cannot read the ledger %s: %w", f.Path, err)
	}
	if b.head.ProblemCount > 0 && f.Unreadable != nil {
		f.Unreadable(b.head.Problems[0], b.head.ProblemCount)
	}
	return use(b)
}

func (f *File) load(file *os.File, stamp disk.Stamp, scope Scope, fromSnapshot bool) (b *book, err error) {
	b = f.newBook(file, stamp)
	current := false
	if fromSnapshot {
		if current, err = f.resume(b, stamp, scope.headOnly); err != nil {
			return nil, err
		}
	}
	if b.head.Size < stamp.Size {
		if err := b.readTo(stamp.Size, f.Progress); err != nil {
			return nil, err
		}
	}
	if !current {
		f.save(b, stamp, false)
	}
	wanted := map[ref]bool{}
	for _, id := range scope.IDs {
		r, _ := splitLabel(id)
		wanted[r] = true
	}
	if err := b.thaw(wanted, scope.Since); err != nil {
		return nil, err
	}
	if b.torn != nil {
		err = b.add(b.torn.decode(b.decoder), false)
	}
	return b, err
}
