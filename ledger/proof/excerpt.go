package proof

import (
	"slices"
	"strings"

	"ulika/internal/sys/text"
	"ulika/internal/work/testrunner"
)

// A proof file keeps this much of each output.
const (
	keptLines = 40
	keptWidth = 400

	// Little comes before the line that decided, so that whoever reads only the top of the file sees it.
	linesAtTop  = 5
	linesAround = 2
	bytesAround = 100
)

// excerpt returns what is kept of a finding's output: its beginning, the line that decided, and its end.
func excerpt(f Finding, blank func(string) string) []string {
	lines := slices.Collect(strings.Lines(f.Output))
	decisive := f.decisiveLine(lines)
	head, tail := keptLines/2, keptLines/2
	if decisive >= 0 {
		head = linesAtTop
		tail = keptLines - head - 2*linesAround - 1
	}
	var kept []string
	skipping := false
	for i, line := range lines {
		near := decisive >= 0 && i >= decisive-linesAround && i <= decisive+linesAround
		keep := len(lines) <= keptLines || i < head || i >= len(lines)-tail || near
		switch {
		case keep && i == decisive:
			kept = append(kept, f.Expected.around(text.OneLine(blank(line))))
		case keep:
			kept = append(kept, text.Short(blank(line), keptWidth))
		case !skipping:
			kept = append(kept, "…")
		}
		skipping = !keep
	}
	return kept
}

// decisiveLine returns the index of the line that shows what was expected, or of a failure's first error, or else -1.
func (f Finding) decisiveLine(lines []string) int {
	if f.Outcome == OK {
		return slices.IndexFunc(lines, f.Expected.onLine)
	}
	cause := testrunner.FirstError(f.Output)
	return slices.IndexFunc(lines, func(line string) bool { return cause != "" && strings.Contains(line, cause) })
}

// onLine is In for one line of a longer output, where a bare value shows nothing.
func (e Expected) onLine(line string) bool {
	return !e.IsZero() && strings.Contains(line, e.Name) && strings.Contains(line, e.Value) && e.In(line)
}

// around cuts a line to keptWidth. Of a long one, as a whole page can be, it keeps the part that shows what is expected.
func (e Expected) around(line string) string {
	if start := text.Cut(line, keptWidth); start == line || !e.onLine(line) || e.onLine(start) {
		return start
	}
	for from := 0; ; from++ {
		i := strings.Index(line[from:], e.Value)
		if i < 0 {
			return text.Cut(line, keptWidth)
		}
		from += i
		begin, end := max(0, from-bytesAround), min(len(line), from+len(e.Value)+bytesAround)
		if e.onLine(line[begin:end]) {
			return text.Cut("…"+strings.ToValidUTF8(line[begin:], ""), keptWidth)
		}
	}
}
