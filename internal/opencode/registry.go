// Package opencode is the registry of sub-agent work. It ties each run on an
// OpenCode server to a key, so that it can be found and continued.
package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"ulika/internal/sys/disk"
)

// maxKey is the longest key, in bytes.
const maxKey = 200

// A Status is how a run stands.
type Status string

// The statuses. Completed, Error and Aborted are ends.
const (
	Running   Status = "running"
	Completed Status = "completed"
	Error     Status = "error"
	Aborted   Status = "aborted"
	// Quiet is for filters and counts only. Such an Attempt itself is Running, since it may yet end.
	Quiet Status = "quiet"
)

// An Attempt is how one try at a run is doing.
type Attempt struct {
	Status Status `json:"status"`
	Error  string `json:"error,omitzero"`
	// Quiet says that it has not ended, although the server is not working on it.
	Quiet bool `json:"quiet,omitzero"`
	// Retrying says that the model has failed, and that the server will ask it again.
	Retrying   bool   `json:"retrying,omitzero"`
	RetryCause string `json:"retry_cause,omitzero"`
}

func (a Attempt) ended() bool { return a.Status != Running && a.Status != "" }

// countsAs returns the status under which the attempt is filtered and counted.
func (a Attempt) countsAs() Status {
	if a.Quiet && !a.ended() {
		return Quiet
	}
	return a.Status
}

// A Run is one sub-agent's session. Its own Attempt never changes once it has ended.
type Run struct {
	ID      string `json:"id"`
	Key     string `json:"key"`
	Session string `json:"session,omitzero"` // none if the sub-agent never started
	Parent  string `json:"parent"`
	Title   string `json:"title"`
	Agent   string `json:"agent,omitzero"`
	Attempt
	Attempts int       `json:"attempts"`
	Latest   *Attempt  `json:"latest,omitzero"` // of a run that was resumed
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`

	OtherKeys []string `json:"other_keys,omitzero"` // those of later calls that continued its session

	Calls   []string  `json:"calls,omitzero"`   // the parent's tool calls that started or continued it
	Prompts []string  `json:"prompts,omitzero"` // the messages that its session was given, by anyone
	Direct  int       `json:"direct,omitzero"`  // how many of its attempts were begun in OpenCode itself
	Resumed time.Time `json:"resumed,omitzero"`

	IdempotencyKey string `json:"idempotency_key,omitzero"` // of the last resume that arrived

	// These are set in lists only.
	HasNewer bool     `json:"has_newer,omitzero"`        // a later session has the same key
	Arrived  []string `json:"idempotency_keys,omitzero"` // of all resumes that are known to have arrived
}

// Keys returns every key under which the run is found.
func (r Run) Keys() []string { return append([]string{r.Key}, r.OtherKeys...) }

// Now returns how the run's latest attempt is doing.
func (r Run) Now() Attempt {
	if r.Latest != nil {
		return *r.Latest
	}
	return r.Attempt
}

// ParseKey returns the key of a text that begins "Task <key>: " or "Задача <key>: ".
func ParseKey(text string) (string, bool) {
	for _, word := range []string{"Task ", "Задача "} {
		rest, begins := strings.CutPrefix(text, word)
		key, after, _ := strings.Cut(rest, ":")
		key = strings.Trim(key, " ")
		valid := key != "" && len(key) <= maxKey && !strings.ContainsFunc(key, unicode.IsControl)
		if begins && valid && strings.HasPrefix(after, " ") {
			return key, true
		}
	}
	return "", false
}

const (
	// RescanEvery is the least time between two scans.
	RescanEvery = 5 * time.Second
	scanTime    = 5 * time.Minute
	lockWait    = time.Minute
	format      = 1
)

// ErrNoServer means that the settings name no server.
var ErrNoServer = errors.New(`no OpenCode server is set; add [runs] server = "http://127.0.0.1:4096" to ulika.toml`)

// A Registry is the runs of one workspace, in a folder. Any number of processes may share it.
type Registry struct {
	Dir    string
	Disk   disk.Disk
	Server Server
	Clock  func() time.Time
	// Cache, if set, saves reading the registry again while it has not changed.
	Cache *Cache
}

// A Cache is for a process that lists again and again. The zero Cache is ready to use.
type Cache struct {
	mu    sync.Mutex
	stamp disk.Stamp
	index *index
}

// stored is runs.json.
type stored struct {
	Format int              `json:"format"`
	Runs   []Run            `json:"runs"` // newest first
	Read   map[string]int64 `json:"read"` // each session's time.updated when it was last read

	Sendings []sending `json:"sendings,omitzero"` // oldest first
}

// A Contact is how the last scans went.
type Contact struct {
	Tried   time.Time `json:"tried,omitzero"`
	Scanned time.Time `json:"scanned,omitzero"` // the list is as of then
	Error   string    `json:"error,omitzero"`
	// WrongPassword says that the error is ErrPassword.
	WrongPassword bool `json:"wrong_password,omitzero"`
}

func (r Registry) path(name string) string { return filepath.Join(r.Dir, name) }

func (r Registry) contact() Contact { return disk.Load[Contact](r.path("contact.json")) }

func (r Registry) load() (*stored, error) {
	st := &stored{}
	data, err := os.ReadFile(r.path("runs.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return st, nil
	}
	if err == nil && json.Unmarshal(data, st) != nil {
		err = fmt.Errorf("%s is damaged; delete it, and a rescan rebuilds all but the record of resumes", r.path("runs.json"))
	}
	return st, err
}

// change rewrites the registry under its lock, unless that would change nothing.
func (r Registry) change(ctx context.Context, edit func(*stored)) error {
	unlock, err := r.Disk.Lock(ctx, r.Dir, lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	st, err := r.load()
	if err != nil {
		return err
	}
	before, _ := disk.Line(st) // it was JSON a moment ago
	edit(st)
	st.Format = format
	after, err := disk.Line(st)
	if err != nil || string(after) == string(before) {
		return err
	}
	return r.Disk.Write(r.path("runs.json"), after, disk.Private)
}

// Rescan reads the server again, unless that was tried within RescanEvery, and
// reports whether it did. After any fault of the server's the registry is as it was.
func (r Registry) Rescan(ctx context.Context) (scanned bool, err error) {
	if r.Server.URL == "" {
		return false, ErrNoServer
	}
	unlock, err := r.Disk.Lock(ctx, r.path("scan"), lockWait)
	if err != nil {
		return false, err
	}
	defer unlock()
	now := r.Clock()
	contact := r.contact()
	if since := now.Sub(contact.Tried); since >= 0 && since < RescanEvery {
		return false, nil
	}
	old, err := r.load()
	if err != nil {
		return false, err
	}
	bounded, cancel := context.WithTimeout(ctx, scanTime)
	defer cancel()
	snapshots, err := r.Server.scan(bounded, old)
	if ctx.Err() != nil {
		return false, ctx.Err() // the caller gave up, which says nothing of the server
	}
	contact.Tried = now
	if err != nil {
		contact.Error = err.Error()
		contact.WrongPassword = errors.Is(err, ErrPassword)
	} else if err = r.change(ctx, func(st *stored) { st.apply(snapshots, now) }); err == nil {
		contact = Contact{Tried: now, Scanned: now}
	}
	return err == nil, errors.Join(err, r.Disk.Save(r.path("contact.json"), contact))
}

func (r Registry) index() (*index, error) {
	cache := cmp.Or(r.Cache, &Cache{})
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if stamp := disk.StampOf(r.path("runs.json")); cache.index == nil || stamp != cache.stamp {
		st, err := r.load()
		if err != nil {
			return nil, err
		}
		cache.stamp, cache.index = stamp, newIndex(st)
	}
	return cache.index, nil
}
