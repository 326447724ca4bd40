package sessions

import (
	"testing"
	"time"
)

func TestTheFolderOfASessionThatDoesNotNameItself(t *testing.T) {
	board := Board{Dir: t.TempDir()}
	for i, s := range []Session{
		{ID: "a", Program: "gemini", Folder: "/shop"},
		{ID: "b", Program: "gemini", Folder: "/blog"},
		{ID: "c", Program: "gemini", Folder: "/old", State: Ended},
		{ID: "d", Program: "codex", Folder: "/papers"},
	} {
		s.Heard = time.Unix(int64(i), 0)
		if err := board.Update(t.Context(), s.ID, func(stored *Session) { *stored = s }); err != nil {
			t.Fatal(err)
		}
	}
	for from, want := range map[string]string{"/shop/api": "/shop", "/papers": "/blog", "/old": "/blog"} {
		if got := board.FolderOf("gemini", "", from); got != want {
			t.Errorf("from %s: got %q, want %q", from, got, want)
		}
	}
}
