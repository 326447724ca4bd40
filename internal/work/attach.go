package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work/kept"
	"ulika/internal/work/projects"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// maxFiles is how many files go with one ask, reply or closure.
const maxFiles = 5

// Attacher copies the files that an agent wants the owner to see.
type Attacher struct {
	Here
	Kept kept.Files
	// Private are the places of keys and logins, and ulika's own.
	Private func() []string
}

// An attachment is a file as it was when it was named.
type attachment struct {
	name    string
	content []byte
}

// read reads all the files, or refuses them all. It writes nothing.
func (a Attacher) read(paths []string) (files []attachment, _ error) {
	paths = slices.DeleteFunc(slices.Clone(paths), blank)
	if len(paths) > maxFiles {
		return nil, ledger.Refuse("at most %d files go with one call; pack them into one archive", maxFiles)
	}
	for _, path := range paths {
		content, err := a.readOne(path)
		if err != nil {
			return nil, ledger.Refuse("the file %s cannot be sent: %v", text.Short(path, 200), err)
		}
		files = append(files, attachment{filepath.Base(path), a.Kept.Blank(content)})
	}
	return files, nil
}

func (a Attacher) readOne(path string) ([]byte, error) {
	folder, foreign := a.Caller.OwnFolder()
	if foreign != "" {
		return nil, errors.New("it is not in the folder where this agent's session works")
	}
	if !filepath.IsAbs(path) {
		path = a.Caller.Dir + "/" + path // Join would drop a ".." before the link that it follows is resolved
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, fmt.Errorf("there is no such file, counted from %s", a.Caller.Dir)
	}
	inside, _ := filepath.Rel(folder, path) // both are absolute
	if !filepath.IsLocal(inside) {
		return nil, fmt.Errorf("it lies outside %s; only your own checkout or folder can be sent from", folder)
	}
	if slices.Contains(strings.Split(inside, "/"), ".git") ||
		slices.ContainsFunc(a.Private(), func(private string) bool { return disk.Within(private, path) }) {
		return nil, errors.New("keys and logins are kept there")
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file; pack a folder into an archive")
	case info.Size() == 0:
		return nil, errors.New("it is empty")
	case info.Size() > kept.MaxSize:
		return nil, errors.New("it is over the 50 MB that Telegram takes; send a part of it, or a link")
	}
	file, err := os.OpenInRoot(folder, inside) // in case a link has just taken its place
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, kept.MaxSize))
}

// keep stores the copies, and returns their references.
func (a Attacher) keep(files []attachment) (refs []string, _ error) {
	for _, file := range files {
		ref, err := a.Kept.Keep(file.name, file.content)
		if err != nil {
			a.Kept.Discard(refs)
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// sendWith keeps files, and has write put their references in the ledger. The tick then sends them.
func (a Attacher) sendWith(files []attachment, write func(refs []string) error) error {
	refs, err := a.keep(files)
	if err == nil {
		err = a.Kept.Owe(refs)
	}
	if err == nil {
		err = write(refs)
	}
	if err != nil {
		a.Kept.Discard(refs)
	}
	return err
}

// closureFiles are the files of a closure: those that are sent, and those of its file: proofs, which are offered.
type closureFiles struct{ sent, shown []attachment }

// filesOf reads them before any proof runs. It also refuses a bad link.
func (t Tasks) filesOf(in DoneInput, proofs []proof.Proof) (files closureFiles, err error) {
	var shown []string
	for _, p := range proofs {
		if p.Form == proof.File {
			shown = append(shown, p.Target)
		}
	}
	if files.shown, err = t.Attacher.read(shown); err != nil {
		return files, err
	}
	files.sent, err = t.Attacher.read(in.File)
	return files, cmp.Or(err, t.checkLink(strings.TrimSpace(in.Link)))
}

// closeWith is close, for a closure that may have files.
func (t Tasks) closeWith(
	ctx context.Context, files closureFiles, task *ledger.Item, done ledger.Event, work projects.Work, explanation advice.Text,
) (result Result, err error) {
	if done.Shows, err = t.Attacher.keep(files.shown); err != nil {
		return result, err
	}
	err = t.Attacher.sendWith(files.sent, func(refs []string) (err error) {
		done.Files = refs
		result, err = t.close(ctx, task, done, work, explanation)
		return err
	})
	return result, err
}
