package wording

import (
	"path"
	"strings"

	"ulika/ledger"
)

// Showing the owner the work.
const (
	File        Template[FileData] = "file"
	Diff        Template[DiffData] = "diff"
	DiffWhat    Template[IDData]   = "diff-what"
	FileRefused Word               = "file-refused"
	WordDiff    Word               = "word-diff"
)

// Their data.
type (
	FileData struct {
		Item
		Name    string
		Missing bool // this machine has no copy
	}
	DiffData struct {
		Item
		Changes
		Missing bool // there are changes, and this machine has no patch of them
	}
	// Changes are the files that a closure's work changed.
	Changes struct {
		Changed    []string // the first few
		OtherFiles int
	}
)

// ChangesOf returns what an item's closure changed, if it has one.
func ChangesOf(it *ledger.Item) Changes {
	done := it.Latest(ledger.EvDone)
	if done == nil {
		return Changes{}
	}
	return Changes{Changed: done.Changed, OtherFiles: max(0, done.ChangedCount-len(done.Changed))}
}

// FileNames returns the names of an event's files, as one text.
func FileNames(refs []string) string {
	var names []string
	for _, ref := range refs {
		names = append(names, path.Base(ref))
	}
	return strings.Join(names, ", ")
}
