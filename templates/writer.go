package templates

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"time"

	"ulika/internal/sys/text"
)

// The limits of one line of a card and of one message, in UTF-16 units.
const (
	LineWidth    = 200
	MessageWidth = 4000
)

// Data is what a template is given. A string is someone's text: it is kept to
// one line, and shortened to make the result fit. A time.Time becomes a Moment,
// a time.Duration becomes words, and a zero one of either is empty. Text,
// numbers and booleans pass as they are, and lists are converted in turn.
type Data map[string]any

// Verbatim returns a short string as Text that is never shortened, for an id or a link.
func Verbatim(s string) Text { return Text(text.Short(s, maxLink)) }

// A Writer renders a Set's templates at one moment, in that moment's zone.
// The zero Writer writes the built-in English.
type Writer struct {
	set *Set
	now time.Time
}

// At returns a Writer for a moment.
func (s *Set) At(now time.Time) Writer { return Writer{s, now} }

// Line renders a template as one line of at most LineWidth.
func (w Writer) Line(name string, data Data) Text { return w.Fit(name, data, LineWidth) }

// Word renders a template that takes no data, as plain text.
func (w Writer) Word(name string) string { return w.Line(name, nil).Plain() }

// Fit renders a template as one line of at most width.
func (w Writer) Fit(name string, data Data, width int) Text {
	return w.fit(name, data, width, singleSpaced)
}

func singleSpaced(s string) string { return strings.Join(strings.Fields(s), " ") }

// Block renders a template as a message of at most MessageWidth, without blank lines.
func (w Writer) Block(name string, data Data) Text {
	return w.fit(name, data, MessageWidth, func(out string) string {
		var lines []string
		for line := range strings.Lines(out) {
			if line = strings.TrimSpace(line); line != "" {
				lines = append(lines, line)
			}
		}
		return strings.Join(lines, "\n")
	})
}

// fit shortens the longest strings first, so the template's own words and the
// id at the end of a line survive.
func (w Writer) fit(name string, data Data, width int, tidy func(string) string) Text {
	const shortest = 8
	render := func(limit int) Text { return Text(tidy(w.set.execute(name, w.convertData(data, limit)))) }
	out := render(width)
	if out.Width() <= width {
		return out
	}
	cut := sort.Search(width-shortest, func(cut int) bool { return render(width-cut).Width() <= width })
	if out = render(width - cut); out.Width() <= width {
		return out
	}
	return Text(text.Cut(out.Plain(), width))
}

// convertData returns the data as a template sees it, with no string longer than limit.
func (w Writer) convertData(data Data, limit int) map[string]any {
	converted := make(map[string]any, len(data)+1)
	converted["Now"] = Moment{w, w.now}
	for name, value := range data {
		converted[name] = w.convert(value, limit)
	}
	return converted
}

func (w Writer) convert(value any, limit int) any {
	switch value := value.(type) {
	case Data:
		return w.convertData(value, limit)
	case []Data:
		return convertAll(w, value, limit)
	case []string:
		return convertAll(w, value, limit)
	case string:
		value = value[:min(len(value), 16*MessageWidth)]
		if w.set != nil && w.set.Filter != nil {
			value = w.set.Filter(value)
		}
		return text.Short(value, limit)
	case time.Time:
		if value.IsZero() {
			return ""
		}
		return Moment{w, value.In(w.now.Location())}
	case time.Duration:
		if value <= 0 {
			return ""
		}
		hours := int(value.Hours())
		return w.set.execute("span", map[string]int{"Minutes": max(1, int(value.Minutes())), "Hours": hours, "Days": hours / 24})
	}
	return value
}

func convertAll[T any](w Writer, values []T, limit int) []any {
	converted := make([]any, len(values))
	for i, value := range values {
		converted[i] = w.convert(value, limit)
	}
	return converted
}

// A Moment is a time inside a template. Printed as it is, it is as short as it
// can be without doubt: 09:00 today, Thu 08:30 in the coming days, else 02.08 08:31.
type Moment struct {
	w Writer
	t time.Time
}

func (m Moment) String() string {
	date := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	switch days := date(m.t).Sub(date(m.w.now)).Hours() / 24; {
	case days == 0:
		return m.Clock()
	case days > 0 && days < 7:
		return m.name("weekdays", int(m.t.Weekday())) + " " + m.Clock()
	}
	return m.Full()
}

// Clock returns the time of day: 08:31.
func (m Moment) Clock() string { return m.t.Format("15:04") }

// Date returns the day and month, and the year if that is in doubt: 02.08.
func (m Moment) Date() string {
	if m.t.Sub(m.w.now).Abs() > 180*24*time.Hour {
		return m.t.Format("02.01.2006")
	}
	return m.t.Format("02.01")
}

// Full returns Date and Clock.
func (m Moment) Full() string { return m.Date() + " " + m.Clock() }

// Stamp returns the time for a lasting record: 2026-08-02 08:31.
func (m Moment) Stamp() string { return m.t.Format("2006-01-02 15:04") }

// Day returns the day in words: Tue 4 Aug.
func (m Moment) Day() string {
	return fmt.Sprint(m.name("weekdays", int(m.t.Weekday())), " ", m.t.Day(), " ", m.name("months", int(m.t.Month())-1))
}

func (m Moment) name(list string, i int) string {
	if names := strings.Fields(m.w.set.execute(list, nil)); i < len(names) {
		return names[i]
	}
	return strconv.Itoa(i + 1)
}
