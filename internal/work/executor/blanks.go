package executor

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
)

// A blank is the placeholder for a name such as .mcp.json. A folder there would break a suite that parses every *.json,
// and git would offer a file for the next commit. So on the disk it is a dead socket, which git does not show, and in the
// sandbox a read-only file with {} lies over that.

// holdBlanks puts a blank at each of some paths that is named *.json and has nothing, and returns their rules.
// Commands that run side by side share them, and the last to call release removes them.
func (e Executor) holdBlanks(paths []string) (rules []sandbox.Rule, release func()) {
	held := map[string]*os.File{}
	for _, path := range paths {
		if filepath.Ext(path) != ".json" || !e.Sandbox.Mounts() {
			continue
		}
		if content := e.holdBlank(path); content != nil {
			held[path] = content
			rules = append(rules, sandbox.Rule{Path: path, Access: sandbox.Read, From: content.Name()})
		}
	}
	return rules, func() {
		for path, content := range held {
			if syscall.Flock(int(content.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil && isSocket(path) {
				_ = os.Remove(path) // or the next command does
			}
			content.Close()
		}
	}
}

// holdBlank returns the file that a command finds at a path, with a shared lock on it, or nil if no blank can be there.
func (e Executor) holdBlank(path string) *os.File {
	folder, err := e.makeCache("settings")
	if err != nil {
		return nil
	}
	content, err := os.OpenFile(filepath.Join(folder, disk.Name(path)+".blank"), os.O_WRONLY|os.O_CREATE, disk.Private)
	if err != nil {
		return nil
	}
	_ = syscall.Flock(int(content.Fd()), syscall.LOCK_SH) // with no locks, none is removed either
	if _, err := content.WriteString("{}\n"); err == nil {
		_ = syscall.Mknod(path, syscall.S_IFSOCK|0o600, 0) // something may be there, or the disk may know no sockets
		if isSocket(path) {
			return content
		}
	}
	content.Close()
	return nil
}

func isSocket(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSocket != 0
}
