package evidence

import (
	"os"
	"path/filepath"
	"testing"

	"ulika/internal/sys/disk"
)

func TestTheStartsOfAnEarlierReleaseComeToShareTheirFiles(t *testing.T) {
	starts := Starts{Dir: t.TempDir()}
	for _, task := range []string{"open", "also-open", "closed", "forgotten"} {
		for name, content := range map[string]string{"start.json": `{"root":"/shop","loose":{".env":{}}}`, "files/.env": "A=1"} {
			if err := starts.Disk.Overwrite(filepath.Join(starts.folder(task, "new"), name), []byte(content)); err != nil {
				t.Fatal(err)
			}
		}
	}
	known := map[string]bool{"open": true, "also-open": true, "closed": false}
	if err := starts.Prune(t.Context(), func() (map[string]bool, error) { return known, nil }); err != nil {
		t.Fatal(err)
	}
	saved := starts.Load("open", "new").saved(".env")
	if content, _ := os.ReadFile(saved); string(content) != "A=1" || saved != starts.Load("also-open", "new").saved(".env") {
		t.Errorf("%s has %q", saved, content)
	}
	if starts.Load("closed", "new").Loose[".env"].Was == "" || disk.Exists(starts.folder("closed", "new/files")) {
		t.Error("a closed task must keep its record, and no files")
	}
	if disk.Exists(starts.folder("forgotten", "")) {
		t.Error("a task that cannot be opened again must keep nothing")
	}
}
