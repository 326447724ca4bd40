package disk

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestOnlyAForbiddenWriteNamesItsFolder(t *testing.T) {
	dir := t.TempDir()
	for cause, want := range map[error]string{
		&fs.PathError{Op: "open", Path: dir + "/a", Err: syscall.EROFS}:       dir,
		&fs.PathError{Op: "mkdir", Path: dir + "/a", Err: syscall.EACCES}:     dir,
		&os.LinkError{Op: "rename", New: dir + "/a", Err: syscall.EPERM}:      dir,
		&fs.PathError{Op: "write", Path: dir + "/a", Err: syscall.ENOSPC}:     "",
		&fs.PathError{Op: "fork/exec", Path: dir + "/a", Err: syscall.EACCES}: "",
		os.NewSyscallError("connect", syscall.EPERM):                          "",
	} {
		if got := Unwritable(fmt.Errorf("wrapped: %w", cause)); got != want {
			t.Errorf("%v: %q", cause, got)
		}
	}
}
