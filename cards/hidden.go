package cards

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ulika/internal/wording"
	"ulika/templates"
)

// hiddenLine counts what has no room, by project.
func (b *builder) hiddenLine(hidden []entry) templates.Text {
	counts := map[string]int{}
	for _, e := range hidden {
		counts[e.project] += e.count()
	}
	var projects []string
	for _, project := range slices.Sorted(maps.Keys(counts)) {
		if project != "" {
			projects = append(projects, fmt.Sprint(project, " ", counts[project]))
		}
	}
	data := wording.HiddenData{Count: countOf(hidden), Shared: b.Shared, Projects: strings.Join(projects, ", ")}
	return wording.Hidden.Line(b.write, data)
}

func (e entry) count() int { return max(1, len(e.merged)) }

func countOf(entries []entry) (count int) {
	for _, e := range entries {
		count += e.count()
	}
	return count
}

// toldByCount returns the Refs of the news that an evening card tells by counting it, so that no backlog builds up.
func toldByCount(kind Kind, hidden []entry) (refs []string) {
	for _, e := range hidden {
		if e.countable && (kind == Evening || kind == Return) {
			refs = append(refs, e.tells...)
		}
	}
	return refs
}
