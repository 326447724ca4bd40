package simulation

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// gitConfig stands in for the user's own, and keeps git from leaving work to the background.
const gitConfig = `[user]
name = Owner
email = owner@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
`

// tryGit runs real git as the user does, at the world's time.
func (w *world) tryGit(dir string, args ...string) error {
	git, date := exec.Command("git", args...), fmt.Sprint(w.now.Unix(), " +0000")
	git.Dir = dir
	git.Env = []string{"HOME=" + w.root, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	if out, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, out)
	}
	return nil
}

func (w *world) git(dir string, args ...string) { w.check("the user's git", w.tryGit(dir, args...)) }

func (w *world) put(dir, name, content string) {
	w.check("writing a file", errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)))
}

func (w *world) commitAll(dir string) {
	w.git(dir, "add", "--all")
	w.git(dir, "commit", "--quiet", "--allow-empty", "--message", "work")
}

// newRepository commits what a folder has, with some code, and leaves the branch "first" at that commit.
func (w *world) newRepository(dir string) {
	w.put(w.root, ".gitconfig", gitConfig)
	w.put(dir, "code.txt", filepath.Base(dir)+"\n")
	w.git(dir, "init", "--quiet", "--template=")
	w.commitAll(dir)
	w.git(dir, "branch", "first")
}
