package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
)

// A Checkout is one working tree of a repository. It is read from git's folders, with no process started,
// since a hook looks for it after every tool call. It knows nothing of refs, which may not be files. The zero Checkout is none.
type Checkout struct {
	Root   string // the top of the working tree
	GitDir string // its own HEAD and index
	Common string // what all of the repository's working trees share
}

// Locate returns the checkout that holds a folder. Its paths have no symlinks in them.
func Locate(dir string) Checkout {
	dir, err := filepath.EvalSymlinks(dir)
	for ; err == nil && filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if c := checkoutAt(dir); c.Exists() || dir == filepath.Dir(dir) {
			return c
		}
	}
	return Checkout{}
}

func checkoutAt(root string) Checkout {
	gitDir := filepath.Join(root, ".git")
	if link, isLink := strings.CutPrefix(firstLine(gitDir), "gitdir: "); isLink { // a worktree or a submodule
		gitDir = resolve(root, link)
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil { // it may be a link to a ref that is no file
		return Checkout{}
	}
	return Checkout{Root: root, GitDir: gitDir, Common: resolve(gitDir, firstLine(filepath.Join(gitDir, "commondir")))}
}

func firstLine(path string) string {
	data, _ := os.ReadFile(path) // a folder or a missing file has no line
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSuffix(line, "\r")
}

func resolve(from, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(from, path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Exists reports whether there is a checkout.
func (c Checkout) Exists() bool { return c.Root != "" }

// Acknowledged reports whether the repository counts this checkout as one of its own.
// Anyone can write a .git file that leads to somebody else's repository.
func (c Checkout) Acknowledged() bool { return c.Exists() && slices.Contains(Checkouts(c.Common), c) }

// Worktree returns git's name for a linked worktree, or "" for the main checkout.
func (c Checkout) Worktree() string {
	if c.GitDir == c.Common {
		return ""
	}
	return filepath.Base(c.GitDir)
}

// Born returns when the checkout was made, by the clock that dates files, or zero if nothing shows it. That is the time of a
// file which git writes once, and which a move leaves as it is. A worktree's name is not enough, since git gives it out again.
func (c Checkout) Born() time.Time {
	for _, name := range []string{"commondir", "description"} { // of a linked worktree, and of a clone
		if info, err := os.Stat(filepath.Join(c.GitDir, name)); err == nil && c.Exists() {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// Rel returns a folder's path from the top of the checkout, which is "" for the top itself.
func (c Checkout) Rel(dir string) string {
	rel, err := filepath.Rel(c.Root, resolve("", dir))
	if err != nil || rel == "." || !filepath.IsLocal(rel) {
		return ""
	}
	return rel
}

// MainOf returns the main checkout of the repository in a Common folder. A bare repository has none.
func MainOf(common string) Checkout {
	config, _ := disk.Text(filepath.Join(common, "config")) // with none, nothing is special
	root := filepath.Dir(common)
	for line := range strings.Lines(string(config)) {
		key, value, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		value = strings.Trim(value, " \t\r\n\"")
		switch {
		case key == "bare" && value == "true":
			return Checkout{}
		case key == "worktree": // as a submodule has it
			root = resolve(common, value)
		}
	}
	if c := checkoutAt(root); c.GitDir == common {
		return c
	}
	return Checkout{}
}

// Checkouts returns all the working trees that the repository in a Common folder still has, the main one first.
func Checkouts(common string) (all []Checkout) {
	if main := MainOf(common); main.Exists() {
		all = append(all, main)
	}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // most repositories have none
	for _, entry := range entries {
		admin := filepath.Join(common, "worktrees", entry.Name())
		if c := checkoutAt(filepath.Dir(resolve(admin, firstLine(filepath.Join(admin, "gitdir"))))); c.GitDir == admin {
			all = append(all, c)
		}
	}
	return all
}
