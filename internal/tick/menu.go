package tick

import (
	"slices"
	"strings"

	"ulika/cards"
	"ulika/internal/disk"
	"ulika/internal/text"
	"ulika/templates"
)

// A menu button is one of these marks and a name.
const (
	markOn       = "🔔 "
	markOff      = "🔕 "
	markLanguage = "🌐 "
)

// A tap is a press of a menu button: it flips a report, or sets the language.
type tap struct{ report, language string }

func labelOf(write templates.Writer, report string) string {
	return write.Line("report-name", templates.Data{"Name": report}).Plain()
}

func (t *tick) reportLabel(report string) string { return labelOf(t.Write(), report) }

// tapOf reads a button's label in either language, since an old keyboard may be on screen.
func (t *tick) tapOf(label string) (tap, bool) {
	mark, name, _ := strings.Cut(text.OneLine(label), " ")
	if mark += " "; mark != markOn && mark != markOff && mark != markLanguage {
		return tap{}, false
	}
	for _, language := range templates.Languages() {
		write := templates.Load(language, t.Path("templates")).At(t.Now())
		if mark == markLanguage && name == write.Word("language") {
			return tap{language: language}, true
		}
		for _, report := range t.switches() {
			if mark != markLanguage && name == labelOf(write, report) {
				return tap{report: report}, true
			}
		}
	}
	return tap{}, false
}

// menu applies a tap, if there is one, and answers with the menu as it then stands.
func (t *tick) menu(h heard) error {
	choices := t.Choices()
	if h.tap != (tap{}) && choices.LastTap != h.Key() {
		choices.LastTap, choices.Reports = h.Key(), disk.OrEmpty(choices.Reports)
		if h.tap.language != "" {
			choices.Language = h.tap.language
		} else {
			choices.Reports[h.tap.report] = !choices.On(h.tap.report)
		}
		if err := t.SaveChoices(choices); err != nil {
			return err
		}
	}
	if h.tap.language != "" {
		t.Language, t.Words = h.tap.language, templates.Load(h.tap.language, t.Path("templates"))
	}
	var labels, languages []string
	for _, report := range t.switches() {
		labels = append(labels, map[bool]string{true: markOn, false: markOff}[choices.On(report)]+t.reportLabel(report))
	}
	for _, language := range templates.Languages() {
		languages = append(languages, markLanguage+templates.Load(language, t.Path("templates")).At(t.Now()).Word("language"))
	}
	data := templates.Data{"Flipped": "", "On": choices.On(h.tap.report), "Language": h.tap.language != ""}
	if h.tap.report != "" {
		data["Flipped"] = t.reportLabel(h.tap.report)
	}
	t.answer(h, t.Write().Block("menu", data), append(slices.Collect(slices.Chunk(labels, 2)), languages, []string{cards.Button(t.Write(), "status", t.KnownBot().Username, t.Shared())}))
	return nil
}
