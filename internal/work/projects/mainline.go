package projects

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/ledger"
)

const (
	fetchTimeout = 20 * time.Second
	// fetchedRecently is how soon a fetch is not repeated, as when several agents open a session at once.
	fetchedRecently = time.Minute
)

// A fetch is how the latest attempts to reach a repository's origin went.
type fetch struct {
	At     time.Time `json:"at,omitzero"` // of the last that worked
	Failed bool      `json:"failed,omitzero"`
}

func (p Projects) fetchFile(common string) string {
	return filepath.Join(p.Dir, "fetched", disk.Name(common)+".json")
}

// Fetch brings ulika's own store of each origin up to date, for the repositories of some tasks. The owner merges on the
// forge, and nobody may pull for days. A failure is remembered, so that a card can say how old the view is.
func (p Projects) Fetch(ctx context.Context, tasks []*ledger.Item, now time.Time) {
	if !p.MayFetch {
		return
	}
	var group sync.WaitGroup
	seen := map[string]bool{"": true}
	for _, task := range tasks {
		common := p.repositoryOf(ctx, task)
		if seen[common] || !task.InCheckout() {
			continue
		}
		seen[common] = true
		last := disk.Load[fetch](p.fetchFile(common))
		if checkouts := git.Checkouts(common); len(checkouts) > 0 && now.Sub(last.At).Abs() >= fetchedRecently {
			group.Go(func() { p.fetch(ctx, checkouts[0], last, now) })
		}
	}
	group.Wait()
}

func (p Projects) fetch(ctx context.Context, checkout git.Checkout, last fetch, now time.Time) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	store, err := p.Git(checkout.Root).FetchOrigin(ctx)
	if err == nil {
		err = store.LearnDefault(ctx)
	}
	switch {
	case errors.Is(err, git.ErrNoOrigin):
		_ = p.Disk.Remove(p.fetchFile(checkout.Common)) // it may have had one
		return
	case err != nil:
		last.Failed = true
	default:
		last = fetch{At: now}
	}
	_ = p.Disk.Save(p.fetchFile(checkout.Common), last) // or the next one comes sooner
}

// A mainLine is a repository's main branch: here, and on its origin.
type mainLine struct {
	checkouts []git.Checkout // the main one first
	git       func(dir string) git.Repo
	repo      git.Repo // sees what ulika has fetched, too
	branch    string
	tips      []string // the newest first
	stale     Staleness
}

// Staleness says that origin could not be reached, so that what is known of it may be old.
type Staleness struct {
	Stale bool
	Seen  time.Time // when it last was; zero if never
}

// Staleness says how the latest attempt to reach the origin of a task's repository went.
func (p Projects) Staleness(ctx context.Context, task *ledger.Item) Staleness {
	if last := disk.Load[fetch](p.fetchFile(p.repositoryOf(ctx, task))); last.Failed && p.MayFetch {
		return Staleness{Stale: true, Seen: last.At}
	}
	return Staleness{}
}

// storeOf returns what ulika has fetched for the repository at a folder, and which branch origin called its default, if any.
func (p Projects) storeOf(ctx context.Context, root string) (_ git.Store, originsDefault string, fetched bool) {
	if !p.MayFetch {
		return git.Store{}, "", false
	}
	store, fetched := p.Git(root).Fetched(ctx)
	if !fetched {
		return git.Store{}, "", false
	}
	return store, store.Default(), true
}

// mainBranch returns the local name of the main line of the repository at a folder.
func (p Projects) mainBranch(ctx context.Context, root string) string {
	_, originsDefault, _ := p.storeOf(ctx, root)
	return p.Git(root).MainBranchGiven(ctx, originsDefault)
}

// mainLineOf returns the main line of a task's repository, if this machine has that.
func (p Projects) mainLineOf(ctx context.Context, task *ledger.Item) (line mainLine, found bool) {
	common := p.repositoryOf(ctx, task)
	line = mainLine{checkouts: p.checkouts(ctx, task), git: p.Git}
	root := common
	if len(line.checkouts) > 0 {
		root = line.checkouts[0].Root
	}
	if common == "" || !p.Git(root).Readable(ctx) {
		return line, false
	}
	store, originsDefault, fetched := p.storeOf(ctx, root)
	line.branch = p.Git(root).MainBranchGiven(ctx, originsDefault)
	line.tips = p.Git(root).Tips(ctx, line.branch)
	if fetched {
		line.git = func(dir string) git.Repo { return p.Git(dir).Seeing(store) }
		// The two names differ after a rename on the forge, and where the user has chosen another origin/HEAD.
		for _, branch := range slices.Compact([]string{line.branch, cmp.Or(originsDefault, line.branch)}) {
			if tip := store.Resolve(ctx, "refs/heads/"+branch); tip != "" {
				line.tips = append([]string{tip}, line.tips...)
			}
		}
	}
	line.repo = line.git(root)
	line.tips = line.repo.Newest(ctx, line.tips)
	line.stale = p.Staleness(ctx, task)
	return line, true
}
