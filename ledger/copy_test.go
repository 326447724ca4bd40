package ledger

import (
	"os"
	"strings"
	"testing"

	"ulika/internal/sys/disk"
)

func TestTheCopyKeepsOwnLinesInForce(t *testing.T) {
	task := func(id, title, uid string) Event { return Event{Ev: "new", ID: id, Title: title, UID: uid} }
	lines := linesOf(t, task("M-0001", "Own", ""), task("M-0002", "Foreign", "-"))
	dir := t.TempDir()
	f := &File{Path: dir + "/ledger.jsonl", Cache: dir + "/cache", Copy: dir + "/copy/written.jsonl"}
	replace := func(content string) { must(t, os.WriteFile(f.Path, []byte(content), 0o600)) }
	titles := func() string {
		var all []string
		for _, it := range read(t, f, Scope{}).All(Task) {
			all = append(all, it.Label+" "+it.Title)
		}
		return strings.Join(all, ", ")
	}
	replace(lines)
	equal(t, "at first", titles(), "M-0001 Own, M-0002 Foreign")

	replace(strings.NewReplacer("Own", "Edited", "Foreign", "Mended").Replace(lines))
	equal(t, "after an edit", titles(), "M-0001 Edited, M-0002 Mended")

	must(t, disk.Disk{}.Add(f.Copy, []byte(`{"ev":"torn`)))
	_, err := f.Create(noon(), task("", "After the tear", ""))
	must(t, err)
	equal(t, "the snapshot knows the copy", read(t, f, Scope{}).summary.Copied, disk.StampOf(f.Copy))

	replace("")
	equal(t, "with the file emptied", titles(), "M-0001 Own, M-0003 After the tear")
	equal(t, "the size after a read", disk.Size(f.Path), 0)
	must(t, f.PutBack())
	f.Copy = ""
	equal(t, "once put back", titles(), "M-0001 Own, M-0003 After the tear")
}
