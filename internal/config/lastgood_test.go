package config

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ulika/internal/sys/disk"
)

const paired = "language = 'en'\n[telegram]\nowner = 1001\n"

// rewritten loads a workspace again with other settings, or for "missing" with no file.
func rewritten(t *testing.T, w *Workspace, source string) *Workspace {
	t.Helper()
	err := os.WriteFile(w.Path(FileName), []byte(source), 0o600)
	if source == "missing" {
		err = os.Remove(w.Path(FileName))
	}
	if err != nil {
		t.Fatal(err)
	}
	return Load(w.Dir, w.Env, disk.Disk{})
}

func TestLostSettingsLeaveTheLastGoodOnesInUse(t *testing.T) {
	for source, want := range map[string]string{
		"": "empty", "\ufeff\r\n": "empty", "\xff\xfe": "empty", "# Settings of\n": "empty", "missing": "missing",
		"\x00\x00\x00": "ulika.toml:1", "language = 'en'\n[telegram]\n": "owner: is gone",
	} {
		w := rewritten(t, load(t, paired), source)
		kept, _ := os.ReadFile(w.Data(lastGoodFile))
		if !strings.Contains(fmt.Sprint(w.Broken), want) || !w.LastGood || w.Owner != 1001 || string(kept) != paired {
			t.Errorf("%q: the owner is %d, the copy is %q, and the fault is %v", source, w.Owner, kept, w.Broken)
		}
	}
}

func TestSettingsMayShrinkOnPurpose(t *testing.T) {
	if w := rewritten(t, load(t, paired), "telegram.owner = 7"); w.Broken != nil || w.Owner != 7 || w.Language != "ru" {
		t.Errorf("with only an owner: %+v (%v)", w.Settings, w.Broken)
	}
	if w := rewritten(t, load(t, "# Nothing yet\n"), ""); w.Broken != nil {
		t.Errorf("with nothing to lose: %v", w.Broken)
	}
	w := load(t, paired)
	if err := os.Remove(w.Data(lastGoodFile)); err != nil {
		t.Fatal(err)
	}
	if w = rewritten(t, w, ""); w.Broken != nil || w.Owner != 0 {
		t.Errorf("with the copy deleted: %+v (%v)", w.Settings, w.Broken)
	}
}

func TestSetInAnEmptiedFileKeepsTheOtherSettings(t *testing.T) {
	w := rewritten(t, load(t, paired), "")
	err := w.Set("telegram", "owner", "7")
	if got, _ := os.ReadFile(w.Path(FileName)); err != nil || string(got) != strings.Replace(paired, "1001", "7", 1) {
		t.Errorf("got %q (%v)", got, err)
	}
}
