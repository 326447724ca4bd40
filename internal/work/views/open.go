package views

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

const (
	blockBegin = "<!-- tasks:begin -->"
	blockEnd   = "<!-- tasks:end -->"
	blockLines = 18 // and its two markers
)

func markdown(line templates.Text) string { return text.Markdown(line.Plain()) }

// item returns an open item's line. Only one wider than a card's line has room for the check.
func (v Views) item(it *ledger.Item, width int) string {
	data := wording.OpenItemData{
		Item:       wording.Of(it),
		TaskStatus: wording.StatusOf(v.State, it, v.Now),
		Build:      it.Build,
		Broken:     !it.BrokenAt(v.Now).IsZero(),
	}
	if width > templates.LineWidth {
		data.Check = it.Check
	}
	return "- " + markdown(wording.OpenItem.Fit(v.Write, data, width))
}

// Open rewrites tasks/OPEN.md.
func (v Views) Open() error {
	agenda := v.State.Agenda(v.Now)
	lines := []string{"# " + markdown(wording.OpenTitle.Line(v.Write)), "", markdown(wording.OpenNote.Line(v.Write))}
	for _, t := range []ledger.Type{ledger.Promise, ledger.Task, ledger.Ask} {
		var items []string
		for _, entry := range agenda {
			if entry.Type == t {
				items = append(items, v.item(entry.Item, 5*templates.LineWidth))
			}
		}
		if len(items) > 0 {
			title := wording.OpenSection.Line(v.Write, wording.OpenSectionData{Type: templates.Text(t)})
			lines = append(lines, "", "## "+markdown(title), "")
			lines = append(lines, items...)
		}
	}
	return v.Disk.WriteLines(v.Dir+"/"+OpenFile, slices.Values(lines), disk.Public)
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
		lines = append(lines, "- "+markdown(wording.NowRest.Line(v.Write, wording.CountData{Count: hidden})))
	}
	block := strings.Join(append(lines, blockEnd), "\n")
	return v.rewrite(NowFile, func(old []byte) ([]byte, error) { return withBlock(old, block) })
}

// withBlock returns a text of NOW.md with another block, markers and all, in that text's line ends.
func withBlock(old []byte, lines string) ([]byte, error) {
	newline := "\n"
	if bytes.Contains(old, []byte("\r\n")) {
		newline = "\r\n"
	}
	block := []byte(strings.ReplaceAll(lines, "\n", newline))
	above, rest, begun := bytes.Cut(old, []byte(blockBegin))
	inside, below, ended := bytes.Cut(rest, []byte(blockEnd))
	switch {
	case bytes.Contains(old, []byte{0}):
		return nil, notUTF8(NowFile)
	case begun != ended || !begun && bytes.Contains(old, []byte(blockEnd)) || bytes.Contains(inside, []byte(blockBegin)):
		return nil, errors.New("NOW.md was left as it is; it needs " + blockBegin + " and, below that, " + blockEnd)
	case begun:
		below = bytes.ReplaceAll(below, []byte(blockBegin+blockEnd+newline), nil) // a merge may leave a second, folded block
		return slices.Concat(above, block, below), nil
	case len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")):
		return slices.Concat(old, []byte(newline+newline), block, []byte(newline)), nil
	}
	return slices.Concat(old, block, []byte(newline)), nil
}

// Fold returns NOW.md with its block emptied onto one line, so that a merge cannot split it.
func Fold(now []byte) []byte {
	above, rest, _ := bytes.Cut(now, []byte(blockBegin))
	if inside, below, whole := bytes.Cut(rest, []byte(blockEnd)); whole && !bytes.Contains(inside, []byte(blockBegin)) {
		return slices.Concat(above, []byte(blockBegin+blockEnd), below)
	}
	return now
}

// rewrite replaces a file, unless it would be the same.
func (v Views) rewrite(name string, edit func(old []byte) ([]byte, error)) error {
	old, err := v.read(name)
	if err != nil {
		return err
	}
	edited, err := edit(old)
	if err != nil || bytes.Equal(edited, old) {
		return err
	}
	return v.Disk.Write(v.Dir+"/"+name, edited, disk.Public)
}
