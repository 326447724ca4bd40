package simulation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ulika/internal/app"
	"ulika/internal/chat"
	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
	"ulika/internal/sys/sandbox/sandboxtest"
	"ulika/ledger"
	"ulika/templates"
)

const owner = 1001

// The kinds of life.
const (
	plain    = "plain"    // two clones, and no git
	checkout = "checkout" // the workspace shares a repository with code
	home     = "home"     // projects, each with its agents
	auto     = "auto"     // projects whose agents ulika starts
)

// Real git costs processes, so most lives are plain, and the others are short.
var lifeDays = map[string]int{plain: 92, checkout: 24, home: 12, auto: 30}

// One life in eight is that of a server whose timer misses no minute. At 1,440 ticks a day, it is short too.
const serverShare, serverDays = 8, 4

func kindOf(seed uint64) string { return []string{auto, plain, checkout, home, plain}[seed%5] }

// A world is one life of one workspace. Telegram keeps the true time; the
// machine's clock is off by skew.
type world struct {
	kind         string
	random       *rand.Rand
	root         string
	words        *templates.Set
	config       [2]*config.Workspace // the clone that ticks, and a laptop
	now          time.Time
	skew         time.Duration
	lastClosed   string // the name of the task
	lastClosedID string
	leisure      float64 // 1 is a busy server; 3 is a laptop that is shut most of the time
	server       bool    // it ticks every minute
	calm         bool    // no more faults

	finishGit func()    // ends what the user of a checkout is in the middle of
	crew      []*worker // of a home

	hooked   bool   // under auto, the program that is started has hooks
	launched []*run // by the tick that is being played
	runs     []*run // that have not ended

	mu      sync.Mutex // commands run side by side
	fuse    int        // the process dies at this many more writes and sends; negative is never
	dead    bool
	outage  time.Time
	queue   []written
	lastID  int64
	phone   []*received
	holding map[string]bool // the proofs that pass

	judge
}

// A written is a message of the owner's.
type written struct {
	id   int64
	at   time.Time
	text string
}

// A received is a message on the owner's phone.
type received struct {
	at, machine time.Time
	text        string
	unsure      bool // the sender never learnt, or died before it could note, that it arrived
}

func newWorld(seed uint64, kind, root string, words *templates.Set) (*world, error) {
	w := &world{kind: kind, random: rand.New(rand.NewPCG(seed, 0)), root: root, words: words, holding: map[string]bool{}, judge: newJudge()}
	if w.leisure = []float64{1, 2, 3, 3}[seed%4]; kind != plain {
		w.leisure = 1 // a short life has no weeks to sleep through
	}
	w.server = seed%serverShare == serverShare/2 && kind != auto
	zone := []string{"Asia/Tashkent", "Europe/Berlin", "America/Santiago"}[w.random.IntN(3)]
	w.now = time.Date(2026, 1, 1, 6, 0, 0, 0, time.UTC).AddDate(0, 0, w.random.IntN(365))
	for clone := range w.config {
		if err := w.configure(clone, zone); err != nil {
			return nil, err
		}
	}
	if err := sandboxtest.TrustAll(root); err != nil {
		return nil, err
	}
	switch kind {
	case checkout:
		w.shareRepository()
	case home:
		w.makeProjects()
	case auto:
		w.makeWorkplaces()
	}
	return w, w.broken
}

// configure writes a clone's settings, and reads them.
func (w *world) configure(clone int, zone string) error {
	dir := filepath.Join(w.root, fmt.Sprint(clone))
	top, sections := w.autoSettings()
	settings := fmt.Sprintf("home = %t\ntimezone = %q\nlanguage = \"en\"\n%s[telegram]\nowner = %d\n%s",
		w.kind == home || w.kind == auto, zone, top, owner, sections)
	if err := errors.Join(os.MkdirAll(dir+"/tasks", 0o755), os.WriteFile(dir+"/ulika.toml", []byte(settings), 0o644)); err != nil {
		return err
	}
	env := map[string]string{"TMPDIR": w.root, "HOME": w.root, "PATH": w.binDir() + ":" + os.Getenv("PATH")}
	w.config[clone] = config.Load(dir, func(name string) string { return env[name] }, disk.Disk{BeforeWrite: w.beforeWrite})
	return w.config[clone].Broken
}

// setVariable gives one process a variable.
func setVariable(a *app.App, name, value string) {
	env := a.Env
	a.Env = func(asked string) string {
		if asked == name {
			return value
		}
		return env(asked)
	}
}

// beforeWrite lets a process die at any write but one: a line that has reached the
// ledger and not its copy is never copied later, so git can still take it away.
func (w *world) beforeWrite(path string) error {
	w.mu.Lock()
	spared := path == w.copyPath() && !w.dead && *known != beforeCopy
	if w.mu.Unlock(); spared {
		return nil
	}
	return w.step()
}

func oneOf[T any](w *world, all []T) T { return all[w.random.IntN(len(all))] }

func (w *world) machine() time.Time { return w.now.Add(w.skew).In(w.config[0].Zone) }

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

func (w *world) ledgerPath(clone int) string { return w.config[clone].Path(config.LedgerPath) }

// copyPath is where a workspace in a checkout keeps what it wrote. Others have no such file.
func (w *world) copyPath() string {
	if w.kind != checkout || w.config[0] == nil {
		return ""
	}
	return w.config[0].Local(config.WrittenFile)
}

func (w *world) ledgerLines(clone int) []string {
	data, _ := os.ReadFile(w.ledgerPath(clone)) // there may be none
	return slices.Collect(strings.Lines(string(data)))
}

// inForce returns a clone's ledger as ulika reads it.
func (w *world) inForce(clone int) *ledger.File {
	return &ledger.File{Path: w.ledgerPath(clone), Zone: w.config[clone].Zone, Cache: w.config[clone].Data("cache"), Copy: w.copyPath()}
}

// process runs one ulika process, which may die at any write, send or command.
// To the world outside, a process whose every later act is refused is dead.
func (w *world) process(clone int, do func(*app.App) error) (survived bool, err error) {
	w.fuse, w.dead = -1, false
	if !w.calm && w.chance(0.08) {
		w.fuse = w.random.IntN(1 + w.random.IntN(60))
	}
	workspace := *w.config[clone]
	a := app.New(&workspace, w.machine, io.Discard)
	a.Templates, a.Sender, a.Inbox, a.Runner.StandIn, a.Random = w.words, w, w, w.command, rand.New(rand.NewPCG(w.random.Uint64(), 0))
	a.Launch = w.launch
	if w.kind == home { // the stand-in cannot tell in which checkout it runs
		a.Runner.StandIn, a.Sandbox = nil, sandbox.None()
	}
	before := len(w.phone)
	if err = do(a); w.dead {
		w.Crashes++
		for _, message := range w.phone[before:] {
			message.unsure = true
		}
	}
	survived, w.fuse, w.dead = !w.dead, -1, false
	return survived, err
}

func (w *world) step() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fuse--; w.fuse == -1 {
		w.dead = true
	}
	if w.dead {
		return errors.New("the process is dead")
	}
	return nil
}

func (w *world) command(script string) command.Result {
	if w.step() != nil {
		return command.Result{Outcome: command.Unknown}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	verb, subject, _ := strings.Cut(script, " ")
	if verb != "check" {
		w.ran(verb, subject)
	}
	if verb == "check" && !w.holding[subject] || strings.HasSuffix(subject, "7") && verb != "check" {
		return command.Result{Outcome: command.Fail, Code: 1, Output: "state=red"}
	}
	return command.Result{Outcome: command.OK, Output: "state=green", Stdout: "state=green"}
}

func (w *world) reach() error {
	if w.step() != nil || w.now.Before(w.outage) {
		return &chat.Error{Class: chat.Unreachable}
	} else if !w.calm && w.chance(0.005) {
		return &chat.Error{Class: chat.Limited, RetryAfter: 10 * time.Minute}
	}
	return nil
}

func (w *world) Send(_ context.Context, out chat.Outgoing) (chat.Receipt, error) {
	if err := w.reach(); err != nil {
		return chat.Receipt{}, err
	}
	w.lastID++
	message := &received{at: w.now, machine: w.machine(), text: out.Text.Plain(), unsure: !w.calm && w.chance(0.03)}
	w.phone = append(w.phone, message)
	if w.judgeMessage(message); message.unsure {
		return chat.Receipt{}, &chat.Error{Class: chat.Unknown}
	}
	return chat.Receipt{Ref: chat.Ref(out.Chat, w.lastID), Date: w.now}, nil
}

// Fetch makes two calls for each page, as the Bot API needs, and either may fail.
func (w *world) Fetch(_ context.Context, keep func([]chat.Message) error) (time.Time, error) {
	for confirmed := int64(0); ; confirmed = w.lastID {
		if err := w.reach(); err != nil {
			return time.Time{}, err
		}
		w.queue = slices.DeleteFunc(w.queue, func(m written) bool { return m.id <= confirmed || w.now.Sub(m.at) >= 24*time.Hour })
		if !w.calm && w.chance(0.02) {
			return time.Time{}, &chat.Error{Class: chat.Unknown}
		} else if len(w.queue) == 0 {
			return w.now, nil
		}
		var page []chat.Message
		for _, m := range w.queue {
			page = append(page, chat.Message{Chat: owner, ID: m.id, Date: m.at.UTC(), From: chat.User{ID: owner}, Text: m.text})
		}
		if err := keep(page); err != nil {
			return time.Time{}, err
		}
	}
}

func (w *world) Wait(context.Context) (bool, error) { return len(w.queue) > 0, nil }

func (w *world) Me(context.Context) (chat.Bot, error) {
	return chat.Bot{ID: 1, Username: "sim_bot", Clock: w.now}, w.reach()
}

func (w *world) write(text string) {
	w.lastID++
	w.queue, w.lastWrote = append(w.queue, written{id: w.lastID, at: w.now, text: text}), w.now
}

// merge does what git's union merge does: both clones get both sides' lines, in
// either order and some of them twice, in a new file.
func (w *world) merge() error {
	if w.kind != plain { // only that has a second clone
		return nil
	}
	sides := [2][]string{w.ledgerLines(0), w.ledgerLines(1)}
	common := 0
	for common < min(len(sides[0]), len(sides[1])) && sides[0][common] == sides[1][common] {
		common++
	}
	first := w.random.IntN(2)
	lines := slices.Concat(sides[first], sides[1-first][common:])
	if len(lines) > 0 && w.chance(0.3) {
		lines = append(lines, lines[w.random.IntN(len(lines))])
	}
	for clone := range sides {
		if err := (disk.Disk{}).Write(w.ledgerPath(clone), []byte(strings.Join(lines, "")), disk.Public); err != nil {
			return err
		}
	}
	w.Merges++
	return nil
}
