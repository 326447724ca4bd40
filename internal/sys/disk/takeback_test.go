package disk

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
)

// withRoomFor has the kernel end every write of this process at a size, as a full disk does, while do runs.
func withRoomFor(t *testing.T, size uint64, do func() error) error {
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	return errors.Join(do(), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
}

func TestAFullDiskTakesNoneOfTheLines(t *testing.T) {
	long := strings.Repeat("x", 1<<20) // so that the limit is past the end of the test's own log
	lines := []byte("first\nsecond\n")
	for name, add := range map[string]func(path string) error{
		"Append": func(path string) error { return Disk{}.Append(path, lines, Private) },
		"Add":    func(path string) error { return Disk{}.Add(path, lines) },
	} {
		for _, before := range []string{long + "\n", long} {
			path := t.TempDir() + "/lines"
			if err := os.WriteFile(path, []byte(before), Private); err != nil {
				t.Fatal(err)
			}
			err := withRoomFor(t, uint64(len(before)+len("first\nsec")), func() error { return add(path) })
			if after, _ := os.ReadFile(path); !errors.Is(err, syscall.EFBIG) || string(after) != before {
				t.Errorf("%s left %q (%v)", name, strings.TrimLeft(string(after), "x"), err)
			}
		}
	}
}

func TestTakingBackSparesWhatAnotherWriterHasAdded(t *testing.T) {
	path := t.TempDir() + "/lines"
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, Private)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	_, err = file.WriteString("old\ntorn")
	if err = errors.Join(err, Disk{}.Add(path, []byte("theirs\n"))); err != nil {
		t.Fatal(err)
	}
	takeBack(file, len("torn"))
	if got, _ := os.ReadFile(path); string(got) != "old\n\n  \ntheirs\n" {
		t.Errorf("got %q", got)
	}
}
