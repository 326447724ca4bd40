package work

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/config"
	"ulika/internal/sys/git"
	"ulika/internal/work/views"
)

// MendLostLines is what to do about LostLines.
const MendLostLines = "bring them back with `git show HEAD:./tasks/ledger.jsonl >> tasks/ledger.jsonl` " +
	"(doubled lines count once), or commit the file yourself if you meant it"

var errLostLines = errors.New("nothing is committed")

// LostLines counts the events that the last commit has and that are no longer in force.
func (h History) LostLines(ctx context.Context) (int, error) {
	if !h.Repo.Exists() {
		return 0, nil
	}
	committed, pipe := io.Pipe()
	defer committed.Close()
	go func() { pipe.CloseWithError(h.Repo.Show(ctx, config.LedgerPath, pipe)) }()
	return h.File.Missing(committed)
}

// withCommitLock waits for ulika's other commits, and then calls do if the repository is ready for one.
func (h History) withCommitLock(ctx context.Context, do func() error) error {
	unlock, err := h.Repo.Lock(ctx)
	if err != nil {
		return h.noteCommit(err)
	}
	defer unlock()
	if _, err := h.Repo.Ready(ctx, h.Branch, config.LedgerPath); err != nil {
		return h.noteCommit(err)
	}
	return do()
}

// commit puts back what git took away, and commits. It refuses a ledger that has lost
// other lines, since that would hide the loss. With allOfNowFile, the user's part of NOW.md is committed too.
func (h History) commit(ctx context.Context, allOfNowFile bool) (committed bool, err error) {
	defer func() { err = h.noteCommit(err) }()
	if err := errors.Join(h.File.WithContext(ctx).PutBack(), h.Proofs.PutBack()); err != nil {
		return false, err
	}
	lost, err := h.LostLines(ctx)
	if err != nil {
		return false, err
	}
	if lost > 0 {
		return false, fmt.Errorf("%w, because the ledger lacks %d lines that git has; %s", errLostLines, lost, MendLostLines)
	}
	committed, err = h.commitOwn(ctx, allOfNowFile)
	if committed && !h.holdsCode() { // in a repository of code, the user's own git packs it
		_ = h.Repo.Pack(ctx) // the next commit tries again
	}
	return committed, err
}

// commitOwn commits what ulika wrote and nothing else, whatever is staged. Where the repository
// holds no code, all of NOW.md is the agent's own notes, so all of it is committed.
func (h History) commitOwn(ctx context.Context, allOfNowFile bool) (bool, error) {
	alone := !h.holdsCode()
	return h.Repo.Commit(ctx, git.Change{
		Message: "chore: record the ledger and its views",
		Whole:   []string{config.LedgerPath, views.OpenFile, config.ProofPath, config.VoicePath},
		Shared:  views.Shared(),
		Alone:   alone,
		Part: func(path string, committed, present []byte) []byte {
			if path == views.NowFile && (allOfNowFile || alone) {
				return present
			}
			return views.OwnPart(h.Write(), path, committed, present)
		},
	})
}

// holdsCode reports whether the checkout has more at its top than ulika's files, dotfiles and Markdown.
func (h History) holdsCode() bool {
	entries, err := os.ReadDir(git.Locate(h.Dir).Root)
	own := []string{config.FileName, config.TemplatesPath, "tasks", "data", "channels", "archive"}
	return err != nil || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return !slices.Contains(own, entry.Name()) && !strings.HasPrefix(entry.Name(), ".") && filepath.Ext(entry.Name()) != ".md"
	})
}

// noteCommit remembers for the tick how an attempt to commit ended, and returns its error.
func (h History) noteCommit(err error) error {
	switch {
	case err == nil || errors.Is(err, git.ErrNoRepository):
		h.Commits.Succeeded()
	case !errors.As(err, new(git.NotNow)) && !errors.Is(err, errLostLines): // lost lines have an alert of their own
		h.Commits.Failed(h.Now(), err)
	}
	return err
}
