// Package trust keeps the list of the ledger's commands that the user lets run outside the sandbox.
package trust

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/sys/disk"
)

// Folder returns where a user's list lies. That is in no workspace, since an agent can make or name one.
func Folder(home string) string { return filepath.Join(home, ".local", "state", "ulika") }

// A Scope is where a grant holds.
type Scope struct {
	Workspace string `json:"workspace"`
	Project   string `json:"project,omitzero"` // its name, or outside git its folder
}

// A Grant trusts one exact command, or the host of an address as url:HOST.
type Grant struct {
	Scope
	Command string `json:"command"` // with secrets blanked
	Sum     string `json:"sha256"`  // of the whole command
}

// NewGrant returns the grant for a command, which is shown as blanked.
func NewGrant(scope Scope, whole, blanked string) Grant {
	return Grant{Scope: scope, Command: blanked, Sum: fmt.Sprintf("%x", sha256.Sum256([]byte(whole)))}
}

func (g Grant) same(other Grant) bool { return g.Scope == other.Scope && g.Sum == other.Sum }

// A List is all that a user has trusted on this machine.
type List struct {
	All    bool    `json:"all"`
	Grants []Grant `json:"commands"`
}

// Allows reports whether the list covers a grant.
func (l List) Allows(g Grant) bool { return l.All || slices.ContainsFunc(l.Grants, g.same) }

// Add puts a grant on the list, once.
func (l *List) Add(g Grant) {
	l.Remove(g)
	l.Grants = append(l.Grants, g)
}

// Remove takes a grant off the list, and reports whether it was there.
func (l *List) Remove(g Grant) bool {
	before := len(l.Grants)
	l.Grants = slices.DeleteFunc(l.Grants, g.same)
	return len(l.Grants) < before
}

// A File is the list of the user whose home folder it has.
type File struct {
	Home string
	Disk disk.Disk
}

func (f File) path() string { return filepath.Join(Folder(f.Home), "trust.json") }

// Read returns the list. Beside an error it is empty, so that nothing is trusted.
func (f File) Read() (List, error) {
	if !filepath.IsAbs(f.Home) {
		return List{}, errors.New("HOME does not name your folder, so nothing can be trusted; set it to an absolute path")
	}
	content, err := disk.Text(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		return List{}, nil
	}
	var list List
	if err == nil {
		err = json.Unmarshal(content, &list)
	}
	if err != nil {
		return List{}, fmt.Errorf("%s cannot be read, so nothing is trusted: %w; mend or delete it", f.path(), err)
	}
	return list, nil
}

// Change edits the list, and saves it unless the edit fails.
func (f File) Change(ctx context.Context, edit func(*List) error) error {
	if _, err := f.Read(); err != nil {
		return err
	}
	unlock, err := f.Disk.Lock(ctx, Folder(f.Home), 10*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	list, err := f.Read()
	if err != nil {
		return err
	}
	if err := edit(&list); err != nil {
		return err
	}
	// The home folder may be a repository of settings, which would carry the list to other machines.
	if err := f.Disk.Overwrite(filepath.Join(Folder(f.Home), ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	return f.Disk.Save(f.path(), list)
}
