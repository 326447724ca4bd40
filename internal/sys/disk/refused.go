package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Unwritable returns the folder in which a write was forbidden, if that is what an error is about, or "".
func Unwritable(err error) string {
	if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		return ""
	}
	var path string
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		path = link.New
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op != "fork/exec" {
		path = failed.Path
	} else {
		return ""
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrPermission) { // it cannot be read either, so the error may be about reading
		return ""
	}
	if err == nil {
		_ = file.Close()
	}
	return filepath.Dir(path)
}
