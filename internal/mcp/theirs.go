package mcp

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"ulika/internal/sys/text"
	"ulika/internal/work"
)

var itemIDs = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Z]-\d+\w*`) })

// theirTexts returns what a tool's words may quote from people and programs: the call's arguments,
// the records and proofs of the items that it names, the owner's messages, alerts, and the titles of runs.
func theirTexts(ctx context.Context, a work.Agent, said string, in, result any) (theirs []string) {
	sources := []any{in}
	switch result := result.(type) {
	case work.Result:
		sources = append(sources, a.Tasks.Proofs.Read(result.ProofFile))
	case work.Details, work.Inbox, runsPage:
		sources = append(sources, result)
	case work.Briefing:
		for _, section := range result.Sections {
			if slices.Contains([]string{"alerts", "runs", "suspects"}, section.Name) { // their lines come from no named item
				sources = append(sources, section.Lines)
			}
		}
	}
	// What cannot be read now was not there to be quoted either.
	if state, err := a.Tasks.Recent(ctx); err == nil {
		for _, request := range state.Requests() {
			sources = append(sources, request.Said, a.Tasks.OwnersWords(request.Said))
		}
		for _, id := range slices.Compact(slices.Sorted(slices.Values(itemIDs().FindAllString(said, -1)))) {
			item, err := state.Find(id)
			if err != nil {
				_, item, err = a.Tasks.Find(ctx, id) // it ended long ago
			}
			if err != nil {
				continue
			}
			sources = append(sources, item.Origin(), item.History)
			if n := len(item.History); n > 0 {
				sources = append(sources, a.Tasks.Proofs.Read(item.History[n-1].ProofFile))
			}
		}
	}
	var collect func(_, value gjson.Result) bool
	collect = func(_, value gjson.Result) bool {
		if value.Type == gjson.JSON {
			value.ForEach(collect)
		} else if spellsCommandLine(value.Str) {
			theirs = append(theirs, text.OneLine(value.Str))
			for _, line := range text.Lines(value.Str) {
				theirs = append(theirs, strings.TrimPrefix(line, "| ")) // a proof file puts a bar before each line of output
			}
		}
		return true
	}
	data, _ := json.Marshal(sources) // plain data
	gjson.ParseBytes(data).ForEach(collect)
	return theirs
}

// mask hides each of their texts where it stands in said, whole or cut short with an ellipsis. The length stays.
func mask(said string, theirs []string) string {
	masked := []byte(said)
	for _, their := range slices.Compact(slices.Sorted(slices.Values(theirs))) {
		if !spellsCommandLine(their) {
			continue
		}
		for start := range len(said) {
			n := 0
			for n < len(their) && start+n < len(said) && their[n] == said[start+n] {
				n++
			}
			if n == len(their) || n > 0 && strings.HasPrefix(said[start+n:], "…") {
				copy(masked[start:], strings.Repeat("\x00", n))
			}
		}
	}
	return string(masked)
}
