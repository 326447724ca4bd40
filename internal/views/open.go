package views

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"ulika/cards"
	"ulika/internal/disk"
	"ulika/internal/text"
	"ulika/ledger"
	"ulika/templates"
)

const (
	blockBegin = "<!-- tasks:begin -->"
	blockEnd   = "<!-- tasks:end -->"
	blockLines = 18 // and its two markers
)

func (v Views) markdown(template string, data templates.Data, width int) string {
	return text.Markdown(v.Write.Fit(template, data, width).Plain())
}

func (v Views) item(it *ledger.Item, width int) string {
	data := cards.Describe(it)
	data["Build"], data["InWork"], data["Stalled"], data["Broken"] = it.Build, v.State.InWork(it, v.Now), v.State.Stalled(it, v.Now), !it.BrokenAt(v.Now).IsZero()
	data["Waits"], data["Check"] = templates.Text(""), ""
	if ask := v.State.WaitsOn(it); ask != nil {
		data["Waits"] = templates.Verbatim(ask.Label)
	}
	if width > templates.LineWidth {
		data["Check"] = it.Check
	}
	return "- " + v.markdown("open-item", data, width)
}

// Open rewrites tasks/OPEN.md.
func (v Views) Open() error {
	lines := []string{"# " + v.markdown("open-title", nil, templates.LineWidth), "", v.markdown("open-note", nil, templates.LineWidth)}
	agenda := v.State.Agenda(v.Now)
	for _, t := range []ledger.Type{ledger.Promise, ledger.Task, ledger.Ask} {
		heading := []string{"", "## " + v.markdown("open-section", templates.Data{"Type": templates.Text(t)}, templates.LineWidth), ""}
		for _, entry := range agenda {
			if entry.Type == t {
				lines, heading = append(append(lines, heading...), v.item(entry.Item, 5*templates.LineWidth)), nil
			}
		}
	}
	return v.rewrite("tasks/OPEN.md", func([]byte) ([]byte, error) { return []byte(strings.Join(lines, "\n") + "\n"), nil })
}

// NowBlock rewrites the block between the markers in NOW.md, and nothing else in it.
func (v Views) NowBlock() error {
	agenda := v.State.Agenda(v.Now)
	shown := len(agenda)
	if shown > blockLines {
		shown = blockLines - 1
	}
	lines := []string{blockBegin}
	for _, entry := range agenda[:shown] {
		lines = append(lines, v.item(entry.Item, templates.LineWidth))
	}
	if hidden := len(agenda) - shown; hidden > 0 || shown == 0 {
		lines = append(lines, "- "+v.markdown("now-rest", templates.Data{"Count": hidden}, templates.LineWidth))
	}
	return v.rewrite("NOW.md", func(old []byte) ([]byte, error) {
		newline := "\n"
		if bytes.Contains(old, []byte("\r\n")) {
			newline = "\r\n"
		}
		block := []byte(strings.Join(append(lines, blockEnd), newline))
		above, rest, begun := bytes.Cut(old, []byte(blockBegin))
		inside, below, ended := bytes.Cut(rest, []byte(blockEnd))
		switch {
		case bytes.Contains(old, []byte{0}):
			return nil, errors.New("NOW.md was left as it is, since it is not UTF-8; save it as UTF-8")
		case begun != ended || !begun && bytes.Contains(old, []byte(blockEnd)) || bytes.Contains(inside, []byte(blockBegin)):
			return nil, errors.New("NOW.md was left as it is; it needs " + blockBegin + " and, below that, " + blockEnd)
		case begun:
			return slices.Concat(above, block, bytes.ReplaceAll(below, []byte(blockBegin+blockEnd+newline), nil)), nil // a merge may leave two
		case len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")):
			return slices.Concat(old, []byte(newline+newline), block, []byte(newline)), nil
		}
		return slices.Concat(old, block, []byte(newline)), nil
	})
}

// Fold returns NOW.md with its block emptied onto one line, which no merge can tear.
func Fold(now []byte) []byte {
	above, rest, _ := bytes.Cut(now, []byte(blockBegin))
	if inside, below, whole := bytes.Cut(rest, []byte(blockEnd)); whole && !bytes.Contains(inside, []byte(blockBegin)) {
		return slices.Concat(above, []byte(blockBegin+blockEnd), below)
	}
	return now
}

// rewrite replaces a file, unless it would be the same.
func (v Views) rewrite(name string, edit func(old []byte) ([]byte, error)) error {
	path := v.Dir + "/" + name
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited, err := edit(old)
	if err != nil || bytes.Equal(edited, old) {
		return err
	}
	return v.Disk.Write(path, edited, disk.Public)
}
