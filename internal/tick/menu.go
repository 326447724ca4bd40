package tick

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ulika/cards"
	"ulika/internal/chat/replies"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/templates"
)

// A menu button is one of these marks and a name.
const markOn, markOff, markLanguage = "🔔 ", "🔕 ", "🌐 "

// A tap is a press of a menu button: it flips a report, or sets the language.
type tap struct{ report, language string }

func reportLabel(write templates.Writer, report string) string {
	return wording.ReportName.Line(write, wording.NameData{Name: report}).Plain()
}

// switches returns the names of all that the menu switches.
func switches(w *config.Workspace) (names []string) {
	for _, kind := range cards.Daily() {
		names = append(names, string(kind))
	}
	for _, report := range allReports(w) {
		if !report.At.Off() {
			names = append(names, report.Name)
		}
	}
	return names
}

func (r Replies) writeIn(language string) templates.Writer {
	return templates.Load(language, r.Workspace.Path(config.TemplatesPath)).At(r.Store.Now())
}

// tapOf reads a button's label in either language, since an old keyboard may be on screen.
func (r Replies) tapOf(label string) tap {
	mark, name, _ := strings.Cut(text.OneLine(label), " ")
	if mark += " "; mark != markOn && mark != markOff && mark != markLanguage {
		return tap{}
	}
	for _, language := range templates.Languages() {
		write := r.writeIn(language)
		if mark == markLanguage && name == wording.Language.Plain(write) {
			return tap{language: language}
		}
		for _, report := range switches(r.Workspace) {
			if mark != markLanguage && name == reportLabel(write, report) {
				return tap{report: report}
			}
		}
	}
	return tap{}
}

// menu applies a tap, if there is one, and answers with the menu as it then stands.
func (r Replies) menu(q request) error {
	w := r.Workspace
	if choices := w.Choices; q.tap != (tap{}) && choices.LastTap != q.Key() {
		choices.LastTap, choices.Language = q.Key(), cmp.Or(q.tap.language, choices.Language)
		choices.Reports = disk.OrEmpty(maps.Clone(choices.Reports))
		if q.tap.report != "" {
			choices.Reports[q.tap.report] = !choices.On(q.tap.report)
		}
		if err := w.Choose(choices); err != nil {
			return err
		}
	}
	write := r.Write()
	var labels, languages []string
	for _, report := range switches(w) {
		mark := markOff
		if w.Choices.On(report) {
			mark = markOn
		}
		labels = append(labels, mark+reportLabel(write, report))
	}
	for _, language := range templates.Languages() {
		languages = append(languages, markLanguage+wording.Language.Plain(r.writeIn(language)))
	}
	data := wording.MenuData{On: w.Choices.On(q.tap.report), Language: q.tap.language != ""}
	if q.tap.report != "" {
		data.Flipped = reportLabel(write, q.tap.report)
	}
	status := []string{cards.Button(write, string(replies.Status), r.Receiver.KnownBot(), w.Shared())}
	r.answer(q, wording.Menu.Block(write, data), append(slices.Collect(slices.Chunk(labels, 2)), languages, status))
	return nil
}
