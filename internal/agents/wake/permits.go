package wake

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
)

const (
	// Silence is how long a woken agent waits for a permission before it is denied.
	Silence = 30 * time.Minute
	// longestShown is the longest command that a message has room for.
	longestShown = 3000
)

// The files in the folder of a permit. The hook writes the first, and the tick the others.
const (
	requestFile = "request.json"
	shownFile   = "shown.json"
	answerFile  = "answer.json"
)

// A Permit is an agent's request for permission, for which its hook waits.
type Permit struct {
	ID      string    `json:"id"`
	Run     string    `json:"run,omitzero"` // "" for an agent at a terminal
	Session string    `json:"session"`
	Project string    `json:"project,omitzero"`
	Who     string    `json:"who"`
	Tool    string    `json:"tool,omitzero"`   // unless it is a command
	Folder  string    `json:"folder,omitzero"` // if it is not the agent's own
	Text    string    `json:"text"`            // the command, or all that the tool was given
	Whole   bool      `json:"whole"`           // Text is exactly that, and can be shown
	Asked   time.Time `json:"asked"`
	// Unconfined is set if the command is to run outside its program's sandbox.
	Unconfined bool `json:"unconfined,omitzero"`

	Shown Shown `json:"-"`
}

// Shown is the message that put a permit to the owner.
type Shown struct {
	Msg  string    `json:"msg"`
	Date time.Time `json:"date"` // by the chat's clock
	At   time.Time `json:"at"`
}

// SetText notes what is asked for. What has a secret in it, is too long, or has characters that a phone does not
// show as they are cannot be shown whole.
func (p *Permit) SetText(exact string, secrets secret.Set) {
	hidden := func(r rune) bool {
		return r != '\n' && r != '\t' && (!unicode.IsGraphic(r) || unicode.IsSpace(r) && r != ' ')
	}
	blanked := secrets.BlankCommand(secrets.Blank(exact))
	p.Whole = blanked == exact && text.Width(exact) <= longestShown && utf8.ValidString(exact) && !strings.ContainsFunc(exact, hidden)
	p.Text = exact
	if !p.Whole {
		p.Text = text.Short(blanked, 300)
	}
}

// Permits is the folder of the requests that wait.
type Permits struct {
	Runs Store
}

func (p Permits) folder(id string) string { return filepath.Join(p.Runs.Dir, "permits", id) }

// An Answer is the owner's word on a permit, or what stands for it.
type Answer string

// The answers. With none, the agent's program decides as it would without ulika.
const (
	Allow Answer = "allow"
	Deny  Answer = "deny"
)

// Ask files a request and waits for its answer, for as long as ctx lasts and the request is still wanted.
// It calls answered while the request is still on file, so that no tick sees an agent that waits with none.
func (p Permits) Ask(ctx context.Context, permit Permit, wanted func() bool, answered func()) (Answer, error) {
	exact := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t", permit.Tool, permit.Folder, permit.Text, permit.Unconfined))
	allowed := filepath.Join(p.Runs.Folder(permit.Run), "allowed", hex.EncodeToString(exact[:])) // until the run ends
	if permit.Run != "" && permit.Whole && disk.Exists(allowed) {
		return Allow, nil
	}
	for permit.ID == "" || disk.Exists(p.folder(permit.ID)) {
		permit.ID = fmt.Sprint(1000 + rand.IntN(9000))
	}
	folder := p.folder(permit.ID)
	unlock, err := p.Runs.Disk.Lock(ctx, folder, time.Second)
	if err != nil {
		return "", err
	}
	defer unlock()
	defer os.RemoveAll(folder)
	defer os.Remove(filepath.Join(folder, requestFile)) // first, or it could be seen without its answer, and be shown again
	if err := p.Runs.Disk.Save(filepath.Join(folder, requestFile), permit); err != nil {
		return "", err
	}
	pace := time.NewTicker(lookEvery)
	defer pace.Stop()
	for wanted() {
		answer := disk.Load[Answer](filepath.Join(folder, answerFile))
		if answer == Allow && permit.Run != "" {
			_ = p.Runs.Disk.Overwrite(allowed, nil) // or the owner is asked again
		}
		if answer != "" {
			answered()
			return answer, nil
		}
		select {
		case <-ctx.Done():
			return "", nil
		case <-pace.C:
		}
	}
	return "", nil
}

// Waiting returns the requests that have no answer and whose hooks still wait, oldest first, and the folders of dead hooks.
func (p Permits) Waiting(ctx context.Context) (waiting []Permit, dead []string) {
	entries, _ := os.ReadDir(p.folder("")) // no folder, no requests
	for _, entry := range entries {
		folder := p.folder(entry.Name())
		permit := disk.Load[Permit](filepath.Join(folder, requestFile))
		permit.Shown = disk.Load[Shown](filepath.Join(folder, shownFile))
		switch {
		case permit.ID == "": // its hook is about to write it
		case !isLocked(ctx, folder):
			dead = append(dead, folder)
		case !disk.Exists(filepath.Join(folder, answerFile)) && disk.Exists(filepath.Join(folder, requestFile)): // or it has just left
			waiting = append(waiting, permit)
		}
	}
	slices.SortStableFunc(waiting, func(a, b Permit) int { return a.Asked.Compare(b.Asked) })
	return waiting, dead
}

// Askers returns the sessions whose hooks wait, or have only just had their answer.
func (p Permits) Askers(ctx context.Context) (sessions []string) {
	entries, _ := os.ReadDir(p.folder("")) // no folder, no requests
	for _, entry := range entries {
		folder := p.folder(entry.Name())
		if permit := disk.Load[Permit](filepath.Join(folder, requestFile)); permit.ID != "" && isLocked(ctx, folder) {
			sessions = append(sessions, permit.Session)
		}
	}
	return sessions
}

// NoteShown records the message that has put a permit to the owner.
func (p Permits) NoteShown(permit Permit, shown Shown) error { return p.add(permit, shownFile, shown) }

// Answer hands the waiting hook its answer.
func (p Permits) Answer(permit Permit, answer Answer) error { return p.add(permit, answerFile, answer) }

func (p Permits) add(permit Permit, file string, value any) error {
	if !disk.Exists(p.folder(permit.ID)) { // its hook has just given up
		return nil
	}
	return p.Runs.Disk.Save(filepath.Join(p.folder(permit.ID), file), value)
}

// A Word is "allow" or "deny", as the owner wrote it.
type Word struct {
	ID      string // the number after it, if any
	Msg     string // <chat>/<id>
	ReplyTo string // the message that it answers, if any
	// Offered are the numbers on that message's buttons.
	Offered []string
	Date    time.Time
}

// Meant returns the permits that a word could be about. It is never one that was shown after the word was written,
// and for a reply only one that the answered message offers, so a reply about a request that is over allows no other.
func Meant(waiting []Permit, word Word) []Permit {
	return slices.DeleteFunc(slices.Clone(waiting), func(permit Permit) bool {
		switch shown := permit.Shown; {
		case shown.Msg == "" || word.Date.Before(shown.Date) || precedes(word.Msg, shown.Msg):
			return true
		case word.ID != "":
			return word.ID != permit.ID
		case word.ReplyTo == "" || word.ReplyTo == shown.Msg:
			return false
		default: // a number may be used again
			return !slices.Contains(word.Offered, permit.ID) || precedes(word.ReplyTo, shown.Msg)
		}
	})
}

// precedes reports whether one message came before another in the same chat. Dates are only to the second.
func precedes(msg, other string) bool {
	var chat, id, otherChat, otherID int64
	_, _ = fmt.Sscanf(msg, "%d/%d", &chat, &id) // a feed may give no number
	_, _ = fmt.Sscanf(other, "%d/%d", &otherChat, &otherID)
	return chat == otherChat && id != 0 && id < otherID
}

// Expired reports whether a woken agent has waited out the owner's silence. At a terminal the dialog stays.
func (p Permit) Expired(now time.Time) bool {
	return p.Run != "" && now.Sub(cmp.Or(p.Shown.At, p.Asked)) >= Silence
}
