package secret

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"ulika/internal/sys/disk"
)

const lockWait = 30 * time.Second

// A Vault keeps the commands that hold secrets, on this machine alone. The ledger gets each
// as a stored text, with its secrets blanked. A Vault with no Dir blanks, and keeps nothing.
type Vault struct {
	Dir     string
	Disk    disk.Disk
	Secrets Set
}

// A kept is one file of a Vault. It is named after the stored text, which tells nothing of the secret.
type kept struct {
	Command string   `json:"command"`
	Values  []string `json:"values,omitempty"` // to blank in its output
}

// Keep returns the text that stands for a command or a proof in the ledger. One with no secret, such as
// a text that Keep has returned, comes back unchanged. Commands that differ only in their secrets
// are told apart by a number in the first mark: [secret], [secret 2].
func (v Vault) Keep(command string) (stored string, err error) {
	before, target, after := splitProof(command)
	after = v.Secrets.Blank(after)
	values := v.Secrets.valuesIn(target)
	found := v.Secrets.with(values).find(target, true)
	if len(found) == 0 || v.load(target).Command != "" {
		return before + target + after, nil
	}
	if v.Dir == "" {
		return before + replace(target, found, Mark) + after, nil
	}
	stored, err = v.save(kept{Command: target, Values: values}, found)
	if err != nil {
		return "", fmt.Errorf("the command holds a secret, and cannot be kept in %s: %w", v.Dir, err)
	}
	return before + stored + after, nil
}

// save returns the first stored text that is this command's already, or is free.
func (v Vault) save(command kept, found []span) (stored string, err error) {
	unlock, err := v.Disk.Lock(context.Background(), v.Dir, lockWait)
	if err != nil {
		return "", err
	}
	defer unlock()
	for n := 1; ; n++ {
		stored = replace(command.Command, found, numberedMark(n))
		if !disk.Exists(v.path(stored)) {
			return stored, v.Disk.Save(v.path(stored), command)
		}
		if v.load(stored).Command == command.Command {
			return stored, nil
		}
	}
}

// Whole returns the command that a stored text stands for, and any other command as it is. The secrets
// are those to blank in its output. It is not ok if the command was blanked, and this machine does not have it.
func (v Vault) Whole(command string) (whole string, secrets Set, ok bool) {
	before, target, after := splitProof(command)
	k := v.load(target)
	if k.Command == "" {
		k = kept{Command: target, Values: v.Secrets.valuesIn(target)}
	}
	return before + k.Command + after, v.Secrets.with(k.Values), !Marked(k.Command)
}

// load returns what a stored text stands for, or the zero kept.
func (v Vault) load(stored string) kept {
	if v.Dir == "" || !Marked(stored) {
		return kept{}
	}
	return disk.Load[kept](v.path(stored))
}

func (v Vault) path(stored string) string {
	return filepath.Join(v.Dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(stored))))
}

// splitProof cuts out the command or the address as proof.Parse does, so that it is found
// under one name with its prefix and without. The three parts add up to what was written.
func splitProof(written string) (before, target, after string) {
	from, to := 0, len(written)
	prefix, _, hasPrefix := strings.Cut(written, ":")
	form := strings.ToLower(strings.TrimSpace(prefix))
	if hasPrefix && (form == "cmd" || form == "probe" || form == "url") {
		from = len(prefix) + len(":")
	}
	if bar := strings.IndexByte(written, '|'); hasPrefix && bar >= 0 && (form == "url" || form == "http" || form == "https") {
		to = bar
	}
	target = strings.TrimSpace(written[from:to])
	from += strings.Index(written[from:to], target)
	return written[:from], target, written[from+len(target):]
}
