// Package botclaim keeps a bot's updates for one workspace on this machine. A
// second reader would swallow an answer, and the first would take a default over it.
package botclaim

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/chat"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

const lockWait = 5 * time.Second

// A Claim is one workspace's wish to read one bot.
type Claim struct {
	Workspace *config.Workspace
	BotID     int64
}

// A record says who reads a bot.
type record struct {
	Dir string `json:"workspace"`
	// Stored says that the workspace's own files named the bot, and so will show when it has another.
	// A bot that only its environment names cannot be checked from outside.
	Stored bool `json:"stored"`
}

// folder goes by HOME alone, since a timer lacks the XDG variables of a shell. With no HOME it is "".
func folder(w *config.Workspace) string {
	return text.If(filepath.IsAbs(w.Env("HOME")), filepath.Join(w.Env("HOME"), ".local", "state", "ulika"))
}

// RemoveDrafts removes what a crash left among the claims before some time.
func RemoveDrafts(w *config.Workspace, before time.Time) {
	if folder := folder(w); folder != "" {
		disk.RemoveDrafts(filepath.Join(folder, "bot-*.json"), before)
	}
}

func (c Claim) path() string {
	server := xxhash.Sum64String(address(c.Workspace.APIURL))
	return filepath.Join(folder(c.Workspace), fmt.Sprintf("bot-%d-%016x.json", c.BotID, server))
}

func address(apiURL string) string { return strings.TrimRight(apiURL, "/") }

// Check returns a chat.Conflict if another workspace reads the bot. It writes nothing.
func (c Claim) Check() error {
	if folder(c.Workspace) == "" {
		return nil
	}
	held := disk.Load[record](c.path())
	if held.Dir == "" || sameFolder(held.Dir, c.Workspace.Dir) || c.lapsed(held) {
		return nil
	}
	return &chat.Error{Class: chat.Conflict, Text: fmt.Sprintf("the workspace %s reads this bot's updates, "+
		"so this one does not, or each would swallow the other's answers; "+
		"give this one a bot of its own with `ulika pair`, or retire that one with `ulika -C %s uninstall`",
		held.Dir, text.Shell(held.Dir))}
}

// Take is Check, but also makes a free bot this workspace's. Where that cannot be
// recorded, it goes ahead: a lone workspace must not go deaf over it.
func (c Claim) Take(ctx context.Context) error {
	w := c.Workspace
	if folder(w) == "" {
		return nil
	} else if held := disk.Load[record](c.path()); sameFolder(held.Dir, w.Dir) && (held.Stored || !c.storedIn(w.Dir)) {
		return nil
	} else if err := c.Check(); err != nil {
		return err
	}
	unlock, err := w.Disk.Lock(ctx, folder(w), lockWait)
	if errors.Is(err, disk.ErrBusy) {
		return err
	} else if err != nil {
		return nil
	}
	defer unlock()
	if err := c.Check(); err != nil { // another may have been quicker
		return err
	}
	if w.Disk.Save(c.path(), record{w.Dir, c.storedIn(w.Dir)}) == nil {
		_, _ = release(w, c.path()) // the claim on a former bot only keeps others from that one
	}
	return nil
}

// lapsed reports whether the holder is gone, or no longer polls the bot.
func (c Claim) lapsed(held record) bool {
	has := func(name string) bool { return disk.Exists(filepath.Join(held.Dir, name)) }
	if !has(config.FileName) && !has(config.LedgerPath) && !has(config.LocalPath) {
		return true
	}
	settings, known := settingsOf(held.Dir)
	return known && settings.Feed || held.Stored && !c.storedIn(held.Dir)
}

// storedIn reports whether a workspace's files name the bot.
func (c Claim) storedIn(dir string) bool {
	id, _, _ := strings.Cut((&config.Workspace{Dir: dir, Env: noEnv}).Token(), ":")
	if id != strconv.FormatInt(c.BotID, 10) {
		return false
	}
	settings, known := settingsOf(dir)
	return !known || address(settings.APIURL) == address(c.Workspace.APIURL)
}

// settingsOf writes nothing into the workspace, as config.Load may. Settings that are
// broken, or away on another branch, are not known, and so end no claim.
func settingsOf(dir string) (settings config.Settings, known bool) {
	source, unread := disk.Text(filepath.Join(dir, config.FileName))
	settings, err := config.Parse(source, noEnv)
	return settings, unread == nil && err == nil
}

func noEnv(string) string { return "" }

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Release gives up any bot that a workspace holds, and reports whether there was one.
func Release(ctx context.Context, w *config.Workspace) (bool, error) {
	if !disk.Exists(folder(w)) {
		return false, nil
	}
	unlock, err := disk.Lock(ctx, folder(w), lockWait)
	if err != nil {
		return false, err
	}
	defer unlock()
	return release(w, "")
}

func release(w *config.Workspace, except string) (released bool, err error) {
	entries, err := os.ReadDir(folder(w))
	for _, entry := range entries {
		path := filepath.Join(folder(w), entry.Name())
		if strings.HasPrefix(entry.Name(), "bot-") && path != except && sameFolder(disk.Load[record](path).Dir, w.Dir) {
			released, err = true, errors.Join(err, w.Disk.Remove(path))
		}
	}
	return released, err
}

// Guard returns an inbox that asks for no update until the claim is this workspace's.
func (c Claim) Guard(inbox chat.Inbox) chat.Inbox { return guarded{inbox, c} }

type guarded struct {
	chat.Inbox
	claim Claim
}

func (g guarded) Fetch(ctx context.Context, keep func([]chat.Message) error) (time.Time, error) {
	if err := g.claim.Take(ctx); err != nil {
		return time.Time{}, err
	}
	return g.Inbox.Fetch(ctx, keep)
}

// Wait confirms nothing, but Telegram would end the holder's own wait for it.
func (g guarded) Wait(ctx context.Context) (bool, error) {
	if err := g.claim.Check(); err != nil {
		return false, err
	}
	return g.Inbox.Wait(ctx)
}
