// Package config finds the workspace and reads its settings, falling back to
// their last good copy.
package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/sandbox"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// Paths in a workspace. Either of the first two marks a folder as one.
const (
	FileName      = "ulika.toml"
	LedgerPath    = "tasks/ledger.jsonl"
	ProofPath     = "tasks/proof"
	VoicePath     = "archive/voice"
	TemplatesPath = "templates"
	// LocalPath is for what is true of this machine alone and must outlive data/. The folder has git ignore it.
	LocalPath = "channels/ulika"
	// WrittenFile, in LocalPath, has the ledger lines that ulika wrote here.
	WrittenFile = "written.jsonl"
	// SeenFile, in LocalPath, says when the ledger was first seen with events. It is kept only outside git.
	SeenFile = "ledger-seen"
)

// A Workspace is one owner's folder and its settings.
type Workspace struct {
	Settings
	Choices Choices
	Dir     string
	Env     func(string) string
	Environ []string // the whole environment, if it is known, for its secrets
	Disk    disk.Disk
	Sandbox *sandbox.Sandbox // this machine's, unless a demo or a test does without

	// ForAgent says that it was opened by LoadForAgent, for a caller in CallerDir.
	ForAgent  bool
	CallerDir string

	// Broken is why ulika.toml cannot be used. The Settings are then the last
	// good ones if LastGood, and otherwise whatever could be read.
	Broken   error
	LastGood bool

	// Unwritable is why data/ cannot be written; see CheckState.
	Unwritable error
	Stateless  bool // nor can any spare folder
	state      string
}

// Load reads a workspace's settings. It cannot fail, because alerts must go out
// whatever is broken.
func Load(dir string, env func(string) string, files disk.Disk) *Workspace {
	w := &Workspace{Dir: dir, Env: env, Disk: files, Sandbox: sandbox.New(), state: filepath.Join(dir, "data")}
	w.loadSettings()
	if isWorkspace(dir) {
		w.HidePrivate()
		w.noteSSHAgent()
	}
	w.ReloadChoices()
	return w
}

// Path returns a path in the workspace. An absolute one stays as it is, and ~ is the home folder.
func (w *Workspace) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.Env("HOME"), rest)
	} else if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Dir, name)
}

// Data returns a path in data/.
func (w *Workspace) Data(name string) string { return filepath.Join(w.Dir, "data", name) }

// Local returns a path in LocalPath.
func (w *Workspace) Local(name string) string { return filepath.Join(w.Dir, LocalPath, name) }

// HidePrivate has git ignore the private files on whatever branch, even one that lacks the workspace's .gitignore.
func (w *Workspace) HidePrivate() {
	if ignore := w.Local(".gitignore"); !disk.Exists(ignore) {
		_ = w.Disk.Overwrite(ignore, []byte("*\n")) // what is written there next reports the fault
	}
	checkout := git.Locate(w.Dir)
	if !checkout.Exists() {
		return
	}
	exclude := filepath.Join(checkout.Common, "info", "exclude")
	old, _ := disk.Text(exclude) // a repository may have none
	have, missing := text.Lines(string(old)), ""
	for _, line := range w.IgnoreLines(checkout.Rel(w.Dir)) {
		if !slices.Contains(have, line) {
			missing += line + "\n"
		}
	}
	if missing != "" {
		_ = w.Disk.Append(exclude, []byte(missing), disk.Public) // a sandbox may refuse; the next tick tries again
	}
}

// IgnoreLines returns git's rules for the private files, where the workspace is a folder below the rules, or "".
func (w *Workspace) IgnoreLines(folder string) []string {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?").Replace
	patterns := Private()
	if rel, err := filepath.Rel(w.Dir, w.Path(w.Hear.OurBots)); err == nil && filepath.IsLocal(rel) && rel != "." {
		patterns = append(patterns, literal(rel))
	}
	lines := []string{"# ulika's private files"}
	for _, pattern := range patterns {
		lines = append(lines, "/"+literal(folder)+text.If(folder != "", "/")+pattern)
	}
	return lines
}

// Token returns the bot's token, or "". It is never TELEGRAM_BOT_TOKEN, which
// belongs to an agent's own bot.
func (w *Workspace) Token() string {
	if token := strings.TrimSpace(w.Env("ULIKA_TOKEN")); token != "" {
		return token
	}
	data, _ := disk.Text(w.Data("token")) // no file is no token
	return strings.TrimSpace(string(data))
}

// CommandEnv returns the small environment of every command that ulika runs, the
// same from a terminal and from the timer.
func (w *Workspace) CommandEnv() []string { return append(w.baseEnv(), w.proofEnv()...) }

func (w *Workspace) baseEnv() []string {
	recorded, _ := os.ReadFile(w.Data("path"))
	path := cmp.Or(strings.TrimSpace(string(recorded)), w.Env("PATH"), "/usr/local/bin:/usr/bin:/bin")
	env := []string{"HOME=" + w.Env("HOME"), "PATH=" + path}
	if folder := w.RuntimeDir(); folder != "" {
		env = append(env, "XDG_RUNTIME_DIR="+folder)
	}
	return env
}

// Secrets returns what must stay out of proofs, logs and messages. Nothing is read until it is used.
func (w *Workspace) Secrets() secret.Set {
	return secret.From(func() secret.Sources {
		logins, _ := w.EnvFile(AgentEnvFile) // doctor reports a bad line
		given := append(w.proofEnv(), w.Proxy().Passwords()...)
		return secret.Sources{Token: w.Token(), Given: given, Environ: slices.Concat(w.Environ, logins)}
	})
}

// proofEnv returns the variables of data/proof.env.
func (w *Workspace) proofEnv() (env []string) {
	env, _ = w.EnvFile(ProofEnvFile) // doctor reports a bad line
	return env
}

// MayRun reports whether commands from the ledger may run. With no usable
// settings, the wrapper that should confine them is unknown.
func (w *Workspace) MayRun() bool { return w.Broken == nil || w.LastGood }

// RuntimeDir returns the folder by which `systemctl --user` finds the user's systemd, or "".
// The variable is not enough: cron does not set it, and su leaves another user's.
func (w *Workspace) RuntimeDir() string {
	for _, folder := range []string{fmt.Sprint("/run/user/", os.Getuid()), w.Env("XDG_RUNTIME_DIR")} {
		if ownFolder(folder) {
			return folder
		}
	}
	return ""
}

// Listens refuses a name that no heartbeat has, since its beat would be lost in silence.
func (w *Workspace) Listens(name string) error {
	var names []string
	for _, watched := range w.Watches {
		if watched.Heartbeat() {
			names = append(names, watched.Name)
		}
	}
	short := text.Short(name, 60)
	switch {
	case slices.Contains(names, name) || w.Broken != nil:
		return nil
	case len(names) == 0:
		return ledger.Refuse("no watch listens for %q; add a [[watch]] with that name and beat = SLOT to ulika.toml", short)
	default:
		return ledger.Refuse("no watch listens for %q; did you mean %q? Else add a [[watch]] with beat = SLOT to ulika.toml",
			short, Nearest(name, names))
	}
}

// State returns a path in the folder of ulika's memory of what it has sent and
// run. That is data/, unless CheckState found it unwritable.
func (w *Workspace) State(name string) string { return filepath.Join(w.state, name) }

// CheckState makes sure that the memory can be written, since a tick without it
// would repeat itself every minute. While data/ refuses writes, a spare folder
// stands in.
func (w *Workspace) CheckState() {
	data := w.Data("")
	w.state = data
	w.Stateless = false
	w.Unwritable = w.probe(data)
	if w.Unwritable == nil {
		for _, spare := range w.spareFolders() {
			if ownFolder(spare) && w.copyNewer(spare, data) {
				_ = os.RemoveAll(spare) // if it stays, its files are not newer next time
			}
		}
		return
	}
	for _, spare := range w.spareFolders() {
		_ = os.Mkdir(spare, 0o700) // it may be there already
		if ownFolder(spare) && w.probe(spare) == nil {
			w.state = spare
			w.copyNewer(data, spare)
			return
		}
		if ownFolder(spare) {
			_ = os.Remove(spare) // only if it is empty
		}
	}
	w.Stateless = true
}

// spareFolders returns the folders that may stand in for data/, best first.
// XDG_RUNTIME_DIR and /dev/shm are in memory, so a full disk leaves them alone.
func (w *Workspace) spareFolders() (folders []string) {
	for _, parent := range []string{w.Env("XDG_RUNTIME_DIR"), w.Env("TMPDIR"), "/dev/shm", "/tmp"} {
		if parent != "" {
			folders = append(folders, filepath.Join(parent, "ulika"+disk.Name(w.Dir)))
		}
	}
	return folders
}

func (w *Workspace) probe(folder string) error {
	path := filepath.Join(folder, ".writable")
	defer os.Remove(path)
	return w.Disk.Overwrite(path, make([]byte, 4096))
}

// ownFolder guards against a folder that another user put in a shared /tmp.
func ownFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && isOwn(info)
}

func (w *Workspace) copyNewer(from, to string) bool {
	entries, _ := os.ReadDir(from) // an unreadable folder has nothing to give
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if filepath.Ext(source) != ".json" || disk.StampOf(source).Modified <= disk.StampOf(target).Modified {
			continue
		}
		if data, err := os.ReadFile(source); err == nil && w.Disk.Write(target, data, disk.Private) != nil {
			return false
		}
	}
	return true
}
