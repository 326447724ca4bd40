package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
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
	Path   string
	Zone   *time.Location // of the times that name none; UTC if nil
	Limits Limits
	Cache  string // a folder for the disposable snapshot; optional
	Memo   *Memo  // optional, and of use only with a Cache
	// Copy, if set, is a file out of git's reach that gets every line written. Its events that the
	// ledger lacks stay in force, and the next write or PutBack returns them. A read does not.
	Copy string
	// Busy, if set, reports whether git needs the ledger left alone. A write then goes to the Copy only.
	Busy func() bool

	// Progress, if set, is told how far a read has come.
	Progress func(done, total int64)
	// Unreadable, if set, is told at each read of the first bad line, and of how many there are.
	Unreadable func(first Problem, count int)
	// Prepare, if set, is given each event that is about to be written, and can change or refuse it.
	Prepare func(*Event) error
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

func (f *File) disk() disk.Disk      { return disk.Disk{BeforeWrite: f.BeforeWrite} }
func (f *File) zone() *time.Location { return cmp.Or(f.Zone, time.UTC) }

// Read returns the state of the ledger.
func (f *File) Read(scope Scope) (state *State, err error) {
	if !disk.Exists(filepath.Dir(f.Path)) {
		b, err := f.load(nil, disk.Stamp{}, scope, false)
		if err != nil {
			return nil, err
		}
		return b.state(), nil
	}
	err = f.locked(scope, func(b *reader) error {
		state = b.state()
		return nil
	})
	return state, err
}

// Update is the one write path. Under the lock it reads the state, calls rule,
// and appends the events that rule returns, even beside an error. They are on
// disk when Update returns them. If one could not be read back or lacks a required
// field, Update writes none and returns a Refusal. rule must not run a command or a request.
func (f *File) Update(now time.Time, scope Scope, rule func(*State) ([]Event, error)) (written []Event, err error) {
	scope.summaryOnly = false // a change to an item must find it in the snapshot
	return f.update(now, scope, rule)
}

func (f *File) update(now time.Time, scope Scope, rule func(*State) ([]Event, error)) (written []Event, err error) {
	if err := f.makeFolder(); err != nil {
		return nil, err
	}
	err = f.locked(scope, func(b *reader) error {
		events, refusal := rule(b.state())
		if len(events) == 0 {
			return refusal
		}
		if err := f.prepare(events); err != nil {
			return err
		}
		lines, err := encode(events, b.decoder, now.In(f.zone()).Truncate(time.Second))
		if err != nil {
			return err
		}
		if err := f.write(b, lines); err != nil {
			return err
		}
		written = events
		return refusal
	})
	return written, err
}

func (f *File) prepare(events []Event) error {
	if f.Prepare == nil {
		return nil
	}
	for i := range events {
		if err := f.Prepare(&events[i]); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) makeFolder() error {
	folder := filepath.Dir(f.Path)
	if disk.Exists(folder) {
		return nil
	}
	if err := f.disk().Allow(folder); err != nil {
		return err
	}
	return os.MkdirAll(folder, 0o755)
}

// write appends new lines, after any that git took away.
func (f *File) write(b *reader, lines []byte) error {
	if f.Busy != nil && f.Busy() && disk.Exists(f.Copy) {
		return f.appendTo(f.Copy, lines, disk.Private)
	}
	if err := f.appendTo(f.Path, append(b.takenLines(), lines...), disk.Public); err != nil {
		return err
	}
	f.addToCopy(b, lines)
	f.extend(b, int64(len(lines)))
	return nil
}

func (f *File) appendTo(path string, lines []byte, mode fs.FileMode) error {
	if err := f.disk().Append(path, lines, mode); err != nil {
		return fmt.Errorf("%w: %w; check the disk and the file's permissions", ErrUnwritten, err)
	}
	return nil
}

// Append writes events that depend on no rule.
func (f *File) Append(now time.Time, events ...Event) error {
	_, err := f.Update(now, Scope{}, func(*State) ([]Event, error) { return events, nil })
	return err
}

// Create appends events that each create an item, under the next free ids. It reads
// no item, so it costs the same however many are open.
func (f *File) Create(now time.Time, events ...Event) ([]Event, error) {
	return f.update(now, Summary(), func(state *State) (created []Event, _ error) {
		for _, e := range events {
			if role, _ := e.Type().spec(); role != createsItem {
				return nil, Refuse("the event %q makes no item; use Append", e.Ev)
			}
			created = append(created, state.Create(e))
		}
		return created, nil
	})
}

// encode stamps the events and returns their lines.
func encode(events []Event, d *decoder, now time.Time) ([]byte, error) {
	var lines []byte
	seqs := map[string]int{}
	for i := range events {
		e := &events[i]
		e.TS = now
		e.UID = fmt.Sprintf("%016x", rand.Uint64())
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
		if len(line) > MaxEvent {
			return nil, Refuse("the text is over the limit of 64 KiB for one event; put it in a file and name the file")
		}
		if err := cmp.Or(err, d.check(string(line))); err != nil {
			return nil, Refuse("the event %q cannot be written: %v", text.Short(e.Ev, 40), err)
		}
		lines = append(lines, line...)
	}
	return lines, nil
}

// locked reads the ledger and calls use, all under the lock. The folder is what
// is locked, because git replaces the file.
func (f *File) locked(scope Scope, use func(*reader) error) error {
	unlock, err := disk.Lock(cmp.Or(f.ctx, context.Background()), filepath.Dir(f.Path), lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	stamp := disk.StampOf(f.Path)
	file, err := os.OpenFile(f.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe in its place must not hang
	if errors.Is(err, fs.ErrNotExist) {
		b, err := f.load(nil, disk.Stamp{}, scope, false)
		if err != nil {
			return err
		}
		return use(b)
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
	if b.summary.ProblemCount > 0 && f.Unreadable != nil {
		f.Unreadable(b.summary.Problems[0], b.summary.ProblemCount)
	}
	return use(b)
}

// load reads the file, which is nil if there is none, and what the Copy adds to it.
func (f *File) load(file *os.File, stamp disk.Stamp, scope Scope, fromSnapshot bool) (b *reader, err error) {
	b = f.newReader(file, stamp)
	current := false
	if fromSnapshot {
		if current, err = f.restoreSnapshot(b, stamp, scope.summaryOnly); err != nil {
			return nil, err
		}
	}
	if b.summary.Size < stamp.Size {
		if err := b.readTo(stamp.Size, f.Progress); err != nil {
			return nil, err
		}
	}
	learnt, err := f.findTaken(b)
	if err != nil {
		return nil, err
	}
	if file != nil && (!current || learnt) {
		f.save(b, stamp, current && b.summary.Sealed)
	}
	if err := b.reload(scope.refs(), scope.Since); err != nil {
		return nil, err
	}
	if b.partial != nil {
		if err := b.add(b.partial.decode(b.decoder), false); err != nil {
			return nil, err
		}
	}
	return b, b.addTaken(stamp.Size, scope)
}

func (s Scope) refs() map[ref]bool {
	refs := map[ref]bool{}
	for _, id := range s.IDs {
		r, _ := splitLabel(id)
		refs[r] = true
	}
	return refs
}

// Missing counts the events of an earlier copy of the ledger that neither the file
// nor its Copy has. Line ends, spacing and the order of keys do not count.
func (f *File) Missing(earlier io.Reader) (int, error) {
	decoder := newDecoder(f.zone())
	byEvent := func(line []byte) uint64 {
		if e, _ := decoder.decode(string(line)); e != nil { // an unreadable line is no loss
			return e.hash
		}
		return 0
	}
	present, err := hashes(textHash, f.Path, f.Copy) // so that only the lines whose text differs are decoded
	if err != nil {
		return 0, err
	}
	isAbsent := func(hash uint64) bool { return !present.has(hash) }
	var changed []uint64
	err = disk.Lines(earlier, func(line disk.RawLine) error {
		if isAbsent(textHash(line.Data)) && byEvent(line.Data) != 0 {
			changed = append(changed, byEvent(line.Data))
		}
		return nil
	})
	if err != nil || len(changed) == 0 {
		return 0, err
	}
	present, err = hashes(byEvent, f.Path, f.Copy)
	if err != nil {
		return 0, err
	}
	return len(filter(changed, isAbsent)), nil
}
