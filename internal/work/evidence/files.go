package evidence

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cespare/xxhash/v2"
)

// describeFile returns what matters of a file: where a symlink leads, or its content and whether it is executable.
// A folder or a missing file is "".
func describeFile(path string) string {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return ""
	} else if !info.Mode().IsRegular() {
		target, _ := os.Readlink(path) // a pipe or a socket leads nowhere
		return "-> " + target
	}
	sum := xxhash.New()
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(sum, file) // what cannot be read differs from what can
	}
	return fmt.Sprint(info.Mode()&0o100, sum.Sum64())
}

func sameFile(a, b string) bool { return describeFile(a) == describeFile(b) }

// copyFile copies a file with its mode, or a symlink as it is. Anything else, or nothing, is passed over.
func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return nil //nolint:nilerr // a file that git lists may have been deleted
	} else if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	return copyRegular(from, to, info.Mode())
}

// copyRegular copies a plain file into a folder that exists.
func copyRegular(from, to string, mode fs.FileMode) error {
	// Files that are opened as non-blocking save the four calls in which Go would try that mode out.
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

// replaceFile makes a path what another is, or removes it if there is no other.
func replaceFile(from, to string) error {
	if info, err := os.Lstat(to); err == nil && !info.IsDir() {
		if err := os.Remove(to); err != nil {
			return err
		}
	}
	return copyFile(from, to)
}
