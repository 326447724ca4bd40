package evidence

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/work/executor"
)

// makeAt makes a clean copy of a commit, with an overlay. Of the checkout it has only what git ignores,
// and the files that the command names and that were never committed.
func (c *copier) makeAt(ctx context.Context, commit string, files overlay) (executor.Executor, error) {
	c.reset()
	if err := c.exportRepository(ctx, "", commit, files); err != nil {
		return c.Runner, err
	}
	if !disk.Exists(filepath.Join(c.root(), c.Folder)) {
		return c.Runner, errNoFolder
	}
	for file := range files {
		if err := c.removeFromCopy(file); err != nil {
			return c.Runner, err
		}
	}
	return c.finish(files)
}

var errNoFolder = errors.New("the commit lacks the folder where the check runs")

func (c *copier) exportRepository(ctx context.Context, folder, commit string, skip overlay) error {
	repo, to := c.Git(c.path(folder)), filepath.Join(c.root(), folder)
	if err := c.borrowHistory(ctx, folder, commit); err != nil {
		return err
	}
	links, submodules, err := repo.ExportAll(ctx, commit, to)
	if err != nil {
		return err
	}
	for _, file := range links {
		if err := c.confineLink(path.Join(folder, file)); err != nil {
			return err
		}
	}
	for submodule, pinned := range submodules {
		inner := path.Join(folder, submodule)
		if git.Locate(c.path(inner)).Root != c.path(inner) || c.Git(c.path(inner)).Resolve(ctx, pinned) == "" {
			c.leftOut = true
		} else if err := c.exportRepository(ctx, inner, pinned, skip); err != nil {
			return err
		}
	}
	_, untracked, ignored, err := repo.Status(ctx)
	if err != nil {
		return err
	}
	own := c.files()
	named := keep(untracked, func(file string) bool {
		isFile := !strings.HasSuffix(file, "/") && kindOf(file) == plain
		return isFile && (c.withUntracked || own.Named[path.Join(folder, file)])
	})
	// Dependencies that nobody has told git to ignore are not work either.
	var dependencies []string
	for _, file := range untracked {
		if top := dependencyFolder(file); top != "" && !slices.Contains(dependencies, top) {
			dependencies = append(dependencies, top)
		}
	}
	return c.shareAll(ctx, folder, slices.Concat(ignored, named, dependencies), skip)
}

// dependencyFolder returns the folder of dependencies that a file lies in, or "".
func dependencyFolder(file string) (top string) {
	for folder := path.Dir(file); kindOf(folder+"/") == dependency; folder = path.Dir(folder) {
		top = folder
	}
	return top
}

// confineLink holds a committed symlink to the rule for links in a copy.
func (c *copier) confineLink(file string) error {
	aside := filepath.Join(c.scratch, "link")
	if err := os.Rename(filepath.Join(c.root(), file), aside); err != nil {
		return err
	}
	return c.copyFile(aside, file)
}

func (c *copier) removeFromCopy(file string) error {
	root, err := os.OpenRoot(c.root())
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(file)
}

// borrowHistory makes the copy a repository that reads the user's objects, for a check that asks git where it is.
// With no commit, it stands where the checkout does.
func (c *copier) borrowHistory(ctx context.Context, folder, commit string) error {
	checkout, gitDir := git.Locate(c.path(folder)), filepath.Join(c.root(), folder, ".git")
	repo := c.Git(checkout.Root)
	objects := []string{filepath.Join(checkout.Common, "objects")}
	if folder == "" {
		objects = append(objects, repo.AlsoSees()...)
	}
	for i, from := range objects {
		if c.copy.InPlace && disk.Within(c.Root, from) { // the copy covers them
			objects[i] = c.path(path.Join(folder, ".git", "borrowed"))
			c.copy.Mounts = append(c.copy.Mounts, executor.Mount{From: disk.Real(from), At: objects[i]})
		}
	}
	head := cmp.Or(commit, repo.Resolve(ctx, "HEAD"), "ref: refs/heads/main")
	if branch := repo.Branch(ctx); branch != "" && commit == "" {
		head = "ref: refs/heads/" + branch
	}
	config := "[core]\n\trepositoryformatversion = 0\n"
	if repo.ObjectFormat(ctx) == "sha256" {
		config = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
	}
	files := disk.Disk{}
	err := errors.Join(
		files.Overwrite(filepath.Join(gitDir, "HEAD"), []byte(head+"\n")),
		files.Overwrite(filepath.Join(gitDir, "config"), []byte(config)),
		files.Overwrite(filepath.Join(gitDir, "packed-refs"), repo.Refs(ctx)),
		files.Overwrite(filepath.Join(gitDir, "objects/info/alternates"), []byte(strings.Join(objects, "\n")+"\n")),
		os.MkdirAll(filepath.Join(gitDir, "refs"), 0o700),
		copyFile(filepath.Join(checkout.Common, "shallow"), filepath.Join(gitDir, "shallow")),
	)
	if commit == "" {
		entries, _ := os.ReadDir(checkout.GitDir) // git has just read it
		for _, entry := range entries {
			if name := entry.Name(); name == "index" || strings.HasPrefix(name, "sharedindex.") { // core.splitIndex makes those
				err = errors.Join(err, copyFile(filepath.Join(checkout.GitDir, name), filepath.Join(gitDir, name)))
			}
		}
	}
	return err
}
