package templates

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"ulika/internal/sys/text"
)

// Text is rendered text. Bold and links are marked in it by control
// characters, which no data can hold, so only a template can make markup.
type Text string

const (
	markOpen  = "\x01" // followed by the link's address, or nothing for bold
	markLabel = "\x02"
	markClose = "\x03"
	maxLink   = 1000
	codeBlock = "code" // in place of an address
)

func bold(label any) Text { return Text(markOpen + markLabel + fmt.Sprint(label) + markClose) }

// Code returns a text that is shown exactly as it is, line by line. The chat makes no link or command of any word in it.
func Code(exact string) Text {
	unmarked := strings.NewReplacer(markOpen, "", markLabel, "", markClose, "").Replace(exact)
	return Text(markOpen + codeBlock + markLabel + unmarked + markClose)
}

func link(label, address any) Text {
	if !Linkable(fmt.Sprint(address)) {
		return Text(fmt.Sprint(label))
	}
	return Text(markOpen + fmt.Sprint(address) + markLabel + fmt.Sprint(label) + markClose)
}

// address links an address by its own words, so that the reader sees where it leads.
func address(to any) Text {
	const longest = 70
	return link(text.Cut(fmt.Sprint(to), longest), to)
}

// Linkable reports whether an address is safe to show as a link, and would work as one.
func Linkable(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.User == nil &&
		strings.Contains(parsed.Hostname(), ".") && len(address) <= maxLink
}

// Join puts each Text on a line of its own.
func Join(lines ...Text) Text {
	var joined strings.Builder
	for _, line := range lines {
		joined.WriteString("\n" + string(line))
	}
	return Text(strings.TrimPrefix(joined.String(), "\n"))
}

// Plain returns the text as the owner sees it.
func (t Text) Plain() string {
	return t.format(func(s string) string { return s }, func(_, label string) string { return label })
}

// HTML returns the text in Telegram's HTML, which browsers read too.
func (t Text) HTML() string {
	return t.format(html.EscapeString, func(address, label string) string {
		if address == codeBlock {
			return "<pre>" + label + "</pre>"
		}
		if !Linkable(address) {
			return "<b>" + label + "</b>"
		}
		return `<a href="` + html.EscapeString(address) + `">` + label + "</a>"
	})
}

// Width returns the length of Plain in UTF-16 units.
func (t Text) Width() int { return text.Width(t.Plain()) }

func (t Text) format(escape func(string) string, wrap func(address, label string) string) string {
	dropMarks := func(s string) string {
		return strings.ReplaceAll(strings.ReplaceAll(s, markLabel, ""), markClose, "")
	}
	var out strings.Builder
	for i, part := range strings.Split(string(t), markOpen) {
		if i > 0 {
			address, rest, _ := strings.Cut(part, markLabel)
			var label string
			label, part, _ = strings.Cut(rest, markClose)
			out.WriteString(wrap(address, escape(dropMarks(label))))
		}
		out.WriteString(escape(dropMarks(part)))
	}
	return out.String()
}
