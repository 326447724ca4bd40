package disk

import "golang.org/x/sys/unix"

// A Stamp changes whenever its file does, within the grain of the kernel's clock.
type Stamp struct {
	Inode    uint64
	Size     int64
	Modified int64 // nanoseconds
	Changed  int64
}

// StampOf returns the stamp of a file, or the zero Stamp if there is none.
func StampOf(path string) Stamp {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return Stamp{}
	}
	return Stamp{stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}
}
