package disk

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWriteLinesWritesOnlyAChange(t *testing.T) {
	for _, c := range []struct {
		old    string
		writes int
	}{{"a\nb\n", 0}, {"missing", 1}, {"", 1}, {"a\n", 1}, {"a\nb", 1}, {"a\nx\n", 1}, {"a\nb\nc\n", 1}, {"a\r\nb\r\n", 1}} {
		path, writes := filepath.Join(t.TempDir(), "file"), 0
		if c.old != "missing" {
			if err := os.WriteFile(path, []byte(c.old), Private); err != nil {
				t.Fatal(err)
			}
		}
		counting := Disk{BeforeWrite: func(string) error { writes++; return nil }}
		err := counting.WriteLines(path, slices.Values([]string{"a", "b"}), Private)
		if got, _ := os.ReadFile(path); err != nil || string(got) != "a\nb\n" || writes != c.writes {
			t.Errorf("over %q: got %q in %d writes (%v)", c.old, got, writes, err)
		}
	}
}
