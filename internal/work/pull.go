package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// escalations is the folder where other agents leave their questions.
const escalations = "inbox-directors"

// Pull turns each file in inbox-directors/ into an ask, exactly once. One that
// cannot be an ask is set aside with the reason, and one over the cap waits.
func (a Asks) Pull(ctx context.Context, _ NoInput) (result Result, err error) {
	entries, err := os.ReadDir(a.Workspace.Path(escalations))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return result, err
	}
	var errs []error
	for _, entry := range entries {
		name := entry.Name()
		if !entry.Type().IsRegular() || strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".tmp") {
			continue
		}
		id, err := a.pullOne(ctx, name)
		refusal, refused := errors.AsType[ledger.Refusal](err)
		shown := text.Short(name, 60)
		switch {
		case errors.Is(err, fs.ErrNotExist): // another pull took it
		case errors.As(err, new(tooManyQuestions)):
			result.say("%s waits in the inbox: three questions are open.", shown)
		case refused:
			result.say("%s is set aside in %s/rejected/: %s.", shown, escalations, refusal)
			errs = append(errs, a.moveTo(name, "rejected", string(refusal)))
		case err != nil:
			errs = append(errs, err)
		default:
			result.ID = cmp.Or(result.ID, id)
			result.IDs = append(result.IDs, id)
			result.say("%s is %s.", shown, id)
			errs = append(errs, a.moveTo(name, "taken", ""))
		}
	}
	if result.Text == "" {
		result.say("Nothing to pull.")
	}
	return result, errors.Join(errs...)
}

func (a Asks) pullOne(ctx context.Context, name string) (id string, err error) {
	data, err := disk.Text(filepath.Join(a.Workspace.Path(escalations), name))
	if errors.Is(err, disk.ErrTooBig) {
		return "", ledger.Refuse("it is over 1 MiB")
	}
	if err != nil {
		return "", err
	}
	in, err := escalation(data)
	if err != nil {
		return "", err
	}
	ask, err := newAsk(in, false, a.Now())
	if err != nil {
		return "", err
	}
	// The ledger remembers the file, so a crash before it is moved makes no second ask.
	ask.Src = ledger.SrcDirector
	ask.Anchor = "file:" + disk.Name(name+"\n"+string(data))
	same := func(e *ledger.Event) bool { return e.Anchor == ask.Anchor }
	_, err = a.Update(ctx, ledger.Recent(a.Now()), func(state *ledger.State) ([]ledger.Event, error) {
		for _, old := range state.All(ledger.Ask) {
			if same(old.Origin()) {
				id = old.Label
				return nil, nil
			}
		}
		if task, err := state.Find(ask.Task); err != nil || !task.Open() {
			ask.Task = "" // it is another agent's word, and the question stands without it
		}
		events, err := createAsk(state, ask)
		if err == nil {
			id = events[0].ID
		} else if slices.ContainsFunc(state.Standalone(ledger.EvAskRefused), same) {
			events = nil // the refusal is on record already
		}
		return events, err
	})
	return id, err
}

// escalation reads the fields of an ask. Commands are not among them.
func escalation(data []byte) (AskInput, error) {
	if !json.Valid(data) || !gjson.ParseBytes(data).IsObject() || !utf8.Valid(data) {
		return AskInput{}, ledger.Refuse("it is not one JSON object in UTF-8")
	}
	values := map[string]string{}
	for name, value := range gjson.ParseBytes(data).Map() {
		values[keyword(name, "")] = value.String()
	}
	if !isNeed(keyword(values["need"], "")) {
		return AskInput{}, ledger.Refuse(`its "need" must be decision, access or hands`)
	}
	isListSyntax := func(r rune) bool { return strings.ContainsRune(`[]",`, r) }
	return AskInput{
		Title:        values["title"],
		Need:         values["need"],
		A:            values["a"],
		B:            values["b"],
		Default:      values["default"],
		Undo:         values["undo"],
		Deadline:     values["deadline"],
		Irreversible: keyword(values["irreversible"], "false") != "false",
		Task:         values["task"],
		Cost:         values["cost"],
		Tags:         strings.FieldsFunc(values["tags"], isListSyntax), // a JSON list, or one string with commas
	}, nil
}

// moveTo moves a file out of the inbox, over no other.
func (a Asks) moveTo(name, folder, why string) error {
	inbox := a.Workspace.Path(escalations)
	to := filepath.Join(inbox, folder, name)
	for n := 2; disk.Exists(to); n++ {
		to = filepath.Join(inbox, folder, fmt.Sprint(n, "-", name))
	}
	err := a.Workspace.Disk.Move(filepath.Join(inbox, name), to)
	if errors.Is(err, fs.ErrNotExist) { // another pull took it
		return nil
	}
	if err != nil || why == "" {
		return err
	}
	return a.Workspace.Disk.Write(to+".why.txt", []byte(why+"\n"), disk.Public)
}
