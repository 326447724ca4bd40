// Package kept holds copies of the files that the owner is to see: drafts, screenshots, and the patches of closures.
// They stay on this machine, out of git. The ledger has only their names.
package kept

import (
	"bytes"
	"crypto/rand"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// MaxSize is the largest file that Telegram takes from a bot.
const MaxSize = 50_000_000

// lasts is how long a copy is kept.
const lasts = 2 * ledger.Memory

// Files is the folder of the copies. Each is known by a reference, "<random>/<name>".
type Files struct {
	Dir     string
	Disk    disk.Disk
	Secrets secret.Set
}

// Name returns the name of the file behind a reference.
func Name(ref string) string { return path.Base(ref) }

// Blank returns a text without its secrets, and any other content as it is.
func (f Files) Blank(content []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // as PowerShell saves a log
	if bytes.Contains(decoded, []byte{0}) {
		return content
	}
	if blanked := f.Secrets.BlankFile(string(decoded)); blanked != string(decoded) {
		return []byte(blanked)
	}
	return content
}

// Keep stores a copy, and returns its reference.
func (f Files) Keep(name string, content []byte) (string, error) {
	name = strings.ReplaceAll(text.Short(f.Secrets.Blank(name), 100), "/", "_")
	ref := strings.ToLower(rand.Text()[:12]) + "/" + name
	return ref, f.Disk.Write(f.Path(ref), content, disk.Private)
}

// Path returns where a copy would be. The reference comes from the ledger, so it cannot lead out of the folder.
func (f Files) Path(ref string) string {
	return filepath.Join(f.Dir, "files", filepath.Join("/", ref))
}

// Has reports whether this machine has a copy.
func (f Files) Has(ref string) bool {
	info, err := os.Lstat(f.Path(ref))
	return err == nil && info.Mode().IsRegular()
}

func (f Files) mark(ref string) string { return filepath.Join(f.Dir, "unsent", disk.Name(ref)) }

// Owe notes that some copies are to be sent, once the owner has been told what they belong to.
func (f Files) Owe(refs []string) error {
	for _, ref := range refs {
		if err := f.Disk.Save(f.mark(ref), ref); err != nil {
			return err
		}
	}
	return nil
}

// Owed returns the copies that are still to be sent.
func (f Files) Owed() (refs []string) {
	folder := filepath.Dir(f.mark(""))
	entries, _ := os.ReadDir(folder) // no folder, nothing owed
	for _, entry := range entries {
		if ref := disk.Load[string](filepath.Join(folder, entry.Name())); ref != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Settle notes that a copy is not to be sent any more.
func (f Files) Settle(ref string) error { return f.Disk.Remove(f.mark(ref)) }

// Discard removes copies that no event names.
func (f Files) Discard(refs []string) {
	for _, ref := range refs {
		_ = f.Settle(ref) // Prune takes what is left
		_ = os.RemoveAll(filepath.Dir(f.Path(ref)))
	}
}

// Prune removes the old copies. now is by the clock that dates files.
func (f Files) Prune(now time.Time) {
	for _, folder := range []string{f.Path(""), filepath.Dir(f.mark(""))} {
		entries, _ := os.ReadDir(folder) // no folder, nothing old
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > lasts {
				_ = os.RemoveAll(filepath.Join(folder, entry.Name())) // or tomorrow
			}
		}
	}
}
