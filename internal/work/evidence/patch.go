package evidence

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"ulika/internal/sys/disk"
)

// Patch returns the changes as a unified diff, with each file's text passed through blank first.
// It reports false, and gives nothing, if that would be longer than limit.
func (c Changes) Patch(blank func([]byte) []byte, limit int) (_ []byte, whole bool) {
	var patch bytes.Buffer
	for _, file := range c.Names() {
		before, wasText := linesOf(c.was(file))
		after, isText := linesOf(c.is(file))
		fmt.Fprintf(&patch, "diff --git %s %s\n", nameInPatch("a/", file), nameInPatch("b/", file))
		if !wasText || !isText {
			patch.WriteString("Binary files differ\n") // as git says of what it does not show
			continue
		}
		blanked := func(lines []string) []string { return []string{string(blank([]byte(strings.Join(lines, ""))))} }
		fmt.Fprintf(&patch, "--- %s\n+++ %s\n%s", sideOf("a/", file, c.was(file)), sideOf("b/", file, c.is(file)),
			unified(blanked(before), blanked(after)))
		if patch.Len() > limit {
			return nil, false
		}
	}
	return patch.Bytes(), true
}

func sideOf(prefix, file, path string) string {
	if !disk.Exists(path) {
		return "/dev/null"
	}
	return nameInPatch(prefix, file)
}

// nameInPatch quotes a name that could pass for a line of the patch.
func nameInPatch(prefix, file string) string {
	if strings.ContainsFunc(file, unicode.IsControl) {
		return strconv.Quote(prefix + file)
	}
	return prefix + file
}

// SinceCommit is Open for work that has no check of its own: it only finds what has changed. Call Close afterwards.
func (s Site) SinceCommit(ctx context.Context, commit string) *Case {
	start := Start{Root: s.Root, Commits: map[string]string{"": commit}, Run: Run{Outcome: Failed}}
	return s.Open(ctx, start, start, nil)
}
