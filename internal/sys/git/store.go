package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
)

// A Store is a bare repository of ulika's own that has the branches of a repository's origin, under refs/heads.
// ulika fetches there, since a fetch in the user's repository would move their refs, and run what its config names.
type Store struct {
	Repo
	source Repo   // the user's repository
	common string // its git folder
	url    string
}

// OnOrigin asks origin itself whether one of its branches holds the commit.
func (r Repo) OnOrigin(ctx context.Context, sha string) (bool, error) {
	store, err := r.FetchOrigin(ctx)
	if err != nil {
		return false, err
	}
	full := store.Resolve(ctx, sha)
	if !strings.HasPrefix(full, strings.ToLower(sha)) {
		return false, nil
	}
	branch, err := store.git(ctx, "for-each-ref", "--count=1", "--contains", full, "refs/heads")
	return branch != "", err
}

// ErrNoOrigin means that there is nothing to fetch.
var ErrNoOrigin = errors.New("git has no remote called origin; run `git remote add origin URL`")

// Fetched returns the repository's Store as the last fetch left it, if there was one.
func (r Repo) Fetched(ctx context.Context) (Store, bool) {
	store, err := r.store(ctx)
	return store, err == nil && disk.Exists(filepath.Join(store.runner.Dir, "HEAD"))
}

// Seeing returns the Repo with a Store's commits in sight, by their hashes. Nothing is written into the repository.
func (r Repo) Seeing(store Store) Repo {
	objects := filepath.Join(store.runner.Dir, "objects")
	r = r.with("GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(objects)).allowed(sandbox.Read, objects)
	r.alsoSees = []string{objects}
	return r
}

// AlsoSees returns the folders of objects that Seeing has added.
func (r Repo) AlsoSees() []string { return r.alsoSees }

// FetchOrigin brings the repository's Store up to date, and returns it.
func (r Repo) FetchOrigin(ctx context.Context) (Store, error) {
	store, err := r.store(ctx)
	if err != nil {
		return Store{}, err
	}
	unlock, err := disk.Disk{}.Lock(ctx, filepath.Dir(store.runner.Dir), r.runner.Timeout)
	if err != nil {
		return Store{}, err
	}
	defer unlock()
	if !disk.Exists(filepath.Join(store.runner.Dir, "HEAD")) {
		if err := store.create(ctx, true); err != nil {
			return Store{}, err
		}
	}
	if err := store.fetch(ctx); err == nil || errors.Is(err, errSlow) || !store.reachable(ctx) {
		return store, err
	}
	// The fault is here: borrowed objects have been pruned or, in a partial clone, were never there.
	for _, borrow := range []bool{true, false} {
		if err = store.create(ctx, borrow); err == nil {
			err = store.fetch(ctx)
		}
		if err == nil {
			break
		}
	}
	return store, err
}

var errSlow = errors.New("origin is slow; try again")

// store takes origin's URL from the repository, and nothing else.
func (r Repo) store(ctx context.Context) (Store, error) {
	checkout := Locate(r.runner.Dir)
	home := r.variable("HOME")
	if !checkout.Exists() {
		return Store{}, ErrNoRepository
	}
	if !filepath.IsAbs(home) {
		return Store{}, errors.New("there is no folder to fetch origin into; set HOME")
	}
	if _, err := r.git(ctx, "rev-parse", "--git-dir"); err != nil {
		return Store{}, err
	}
	urls, _ := r.git(ctx, "config", "--get-all", "remote.origin.url") // it fails if there is none
	url, _, _ := strings.Cut(urls, "\n")
	if url == "" {
		return Store{}, ErrNoOrigin
	}
	url = absoluteURL(url, checkout.Root, home)
	dir := filepath.Join(home, ".cache", "ulika", "remotes", disk.Name(checkout.Common+"\n"+url), "store.git")
	own := r.with("PATH="+r.path(), "GIT_DIR="+dir)
	own.runner.Dir = dir
	own = own.allowed(sandbox.Read, append(borrowed(checkout.Common), checkout.Common)...)
	return Store{Repo: own, source: r, common: checkout.Common, url: url}, nil
}

// absoluteURL returns a remote's URL so that it means the same in any folder.
func absoluteURL(url, root, home string) string {
	if rest, inHome := strings.CutPrefix(url, "~/"); inHome {
		return filepath.Join(home, rest)
	}
	beforeSlash, _, _ := strings.Cut(url, "/")
	if !strings.Contains(beforeSlash, ":") { // git's rule for a path
		return resolve(root, url)
	}
	return url
}

// create makes the store anew. With the repository's objects borrowed, a fetch brings only what that lacks.
func (s Store) create(ctx context.Context, borrow bool) error {
	if err := errors.Join(os.RemoveAll(s.runner.Dir), os.MkdirAll(s.runner.Dir, 0o700)); err != nil {
		return err
	}
	sameHash := s.with("GIT_DEFAULT_HASH=" + s.source.ObjectFormat(ctx)) // the user's default may be the other
	if _, err := sameHash.git(ctx, "init", "--quiet", "--bare", "--template="); err != nil || !borrow {
		return err
	}
	return disk.Disk{}.Overwrite(s.alternates(), []byte(filepath.Join(s.common, "objects")+"\n"))
}

func (s Store) alternates() string {
	return filepath.Join(s.runner.Dir, "objects", "info", "alternates")
}

func (s Store) fetch(ctx context.Context) error {
	var tips string
	if disk.Exists(s.alternates()) {
		if err := s.copyShallow(); err != nil {
			return err
		}
		tips, _ = s.source.git(ctx, "for-each-ref", "--count=200", "--sort=-committerdate", "--format=%(objectname)",
			"refs/remotes/origin", "refs/heads") // with none, the fetch is only slower
	}
	// Left to itself, git lists what it borrows by running in the other repository, under that one's config.
	listTips := "core.alternateRefsCommand=for tip in " + strings.Join(strings.Fields(tips), " ") + "; do echo $tip; done #"
	args := append(settings(listTips, "core.askPass=", "gc.auto=0", "maintenance.auto=false"),
		"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--", s.url, "+refs/heads/*:refs/heads/*")
	result := s.towardOrigin().call(ctx, nil, args...)
	switch {
	case result.Code == 0:
		return nil
	case result.Cause == "timeout":
		return fmt.Errorf("git fetch: %s: %w", result.Reason, errSlow)
	}
	return failure(args, result)
}

// copyShallow tells the store where the borrowed history is cut off.
func (s Store) copyShallow() error {
	var files disk.Disk
	own := filepath.Join(s.runner.Dir, "shallow")
	commits, err := disk.Text(filepath.Join(s.common, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return files.Remove(own)
	} else if err != nil {
		return err
	}
	return files.Overwrite(own, commits)
}

func (s Store) reachable(ctx context.Context) bool {
	_, err := s.originsHead(ctx)
	return err == nil
}

// originsHead returns what origin says of its HEAD.
func (s Store) originsHead(ctx context.Context) (string, error) {
	return s.towardOrigin().git(ctx, "-c", "core.askPass=", "ls-remote", "--symref", "--", s.url, "HEAD")
}

// LearnDefault asks origin which branch is its default. A clone is told that once, if ever, and the forge can change it.
func (s Store) LearnDefault(ctx context.Context) error {
	answer, err := s.originsHead(ctx)
	if err != nil {
		return err
	}
	for line := range strings.Lines(answer) {
		target, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if branch, named := strings.CutPrefix(target, "ref: refs/heads/"); named && name == "HEAD" {
			return disk.Disk{}.Write(s.defaultFile(), []byte(branch+"\n"), disk.Private)
		}
	}
	return disk.Disk{}.Remove(s.defaultFile())
}

// Default returns origin's default branch as LearnDefault last heard it, or "".
func (s Store) Default() string { return firstLine(s.defaultFile()) }

// defaultFile lies beside the repository, which may be made anew. That one's HEAD names a branch whether origin does or not.
func (s Store) defaultFile() string {
	return filepath.Join(filepath.Dir(s.runner.Dir), "default-branch")
}

// towardOrigin returns the Repo for a call that talks to origin.
// An origin on this machine needs no network, and may be an agent's.
func (s Store) towardOrigin() Repo {
	r := s.with("GIT_ALLOW_PROTOCOL=file:ssh:git:http:https", "GIT_NO_LAZY_FETCH=1",
		"SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	folder := strings.TrimPrefix(s.url, "file://")
	if !filepath.IsAbs(folder) {
		r.online = true
		return r
	}
	if disk.Exists(filepath.Join(folder, "objects")) || disk.Exists(filepath.Join(folder, ".git")) {
		r = r.allowed(sandbox.Read, folder)
	}
	return r.allowed(sandbox.Write, s.runner.Dir)
}
