package config

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
)

// sshAgentsFile, in LocalPath, lists the sockets of the ssh agents that ulika has been started with, the latest first.
// The timer has no SSH_AUTH_SOCK, nor has the MCP server under some agent programs, and the path may change with each login.
const sshAgentsFile = "ssh-agents.json"

// noteSSHAgent adds this process's ssh agent to that list, and drops those that are gone.
func (w *Workspace) noteSSHAgent() {
	const most = 8
	socket := w.Env("SSH_AUTH_SOCK")
	if !isOwnSocket(socket) {
		return
	}
	known := disk.Load[[]string](w.Local(sshAgentsFile))
	if slices.Contains(known, socket) {
		return
	}
	known = slices.DeleteFunc(slices.Insert(known, 0, socket), func(path string) bool { return !isOwnSocket(path) })
	_ = w.Disk.Save(w.Local(sshAgentsFile), known[:min(len(known), most)]) // the next command tries again
}

// sshAgent returns the socket of the first of the user's ssh agents that answers, or "".
func (w *Workspace) sshAgent() string {
	given := []string{w.Env("SSH_AUTH_SOCK"), command.Variable(w.proofEnv(), "SSH_AUTH_SOCK")}
	found := disk.Load[[]string](w.Local(sshAgentsFile))
	if runtime := w.Env("XDG_RUNTIME_DIR"); runtime != "" { // where a desktop or systemd starts one, before any command has seen it
		for _, name := range []string{"ssh-agent.socket", "openssh_agent", "gcr/ssh", "keyring/ssh"} {
			found = append(found, filepath.Join(runtime, name))
		}
	}
	// Another user can make a path in /tmp anew, once the login that had it is over.
	found = slices.DeleteFunc(found, func(path string) bool { return !isOwnSocket(path) })
	for _, socket := range slices.Concat(given, found) {
		if filepath.IsAbs(socket) && answers(socket) {
			return socket
		}
	}
	return ""
}

func isOwnSocket(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == os.ModeSocket && isOwn(info)
}

func isOwn(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

// answers tells a live agent from the socket that a killed one has left.
func answers(socket string) bool {
	connection, err := net.DialTimeout("unix", socket, time.Second)
	if err == nil {
		_ = connection.Close()
	}
	return err == nil
}
