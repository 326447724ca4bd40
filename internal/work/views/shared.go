package views

import (
	"bytes"
	"regexp"
	"slices"

	"ulika/internal/wording"
	"ulika/templates"
)

// Shared returns the files that may hold the user's text beside ulika's.
func Shared() []string { return []string{NowFile, decisionsFile, changelogFile} }

// OwnPart returns the committed text of a Shared file, with ulika's part of its present text and none of the user's.
func OwnPart(write templates.Writer, name string, committed, present []byte) []byte {
	switch {
	case bytes.Contains(committed, []byte{0}): // not UTF-8, so nothing can be added to it
		return committed
	case name == NowFile:
		return withBlockOf(committed, present)
	case name == decisionsFile:
		return withRecordsOf(committed, present, heading(write, wording.DecisionsTitle))
	}
	return withRecordsOf(committed, present, heading(write, wording.ChangelogTitle))
}

func withBlockOf(committed, present []byte) []byte {
	_, rest, _ := bytes.Cut(present, []byte(blockBegin))
	inside, _, whole := bytes.Cut(rest, []byte(blockEnd))
	if !whole || bytes.Contains(inside, []byte(blockBegin)) {
		return committed
	}
	inside = bytes.ReplaceAll(inside, []byte("\r\n"), []byte("\n"))
	if edited, err := withBlock(committed, blockBegin+string(inside)+blockEnd); err == nil {
		return edited
	}
	return committed
}

func withRecordsOf(committed, present, heading []byte) []byte {
	record := regexp.MustCompile(`^- .* <!-- ([0-9a-f]{16}|h[0-9a-f]+) -->\r?\n$`)
	have := marks(committed)
	var added []byte
	for line := range bytes.Lines(present) {
		if match := record.FindSubmatch(line); match != nil && !have[string(match[1])] {
			added = append(added, line...)
		}
	}
	switch {
	case len(added) == 0:
		return committed
	case len(committed) == 0 && bytes.HasPrefix(present, heading):
		return slices.Concat(heading, added)
	case len(committed) > 0 && !bytes.HasSuffix(committed, []byte("\n")):
		return slices.Concat(committed, []byte("\n"), added)
	}
	return slices.Concat(committed, added)
}
