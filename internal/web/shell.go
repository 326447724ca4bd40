package web

import (
	"cmp"
	"html/template"
	"net/http"
	"strings"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/templates"
)

// shell serves the frame that a view's script fills. With no view named, that is Runs where there can be runs, and else Today.
func (s *Server) shell(view string) http.HandlerFunc {
	frame := template.Must(template.ParseFS(static, "static/page.html"))
	return func(w http.ResponseWriter, _ *http.Request) {
		a, words := s.Open(), map[string]string{}
		builtIn := templates.Load(a.Language, "").At(a.Now()) // an override may lack the newer words
		for _, write := range []templates.Writer{builtIn, a.Write()} {
			for _, line := range text.Lines(templates.Join(wording.TodayWords.Block(write), wording.Page.Block(write)).Plain()) {
				name, value, _ := strings.Cut(line, " = ")
				words[name] = value
			}
		}
		data := map[string]any{"Language": a.Language, "Words": words, "View": cmp.Or(view, text.If(a.RunsServer != "", "runs"), "today")}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = frame.Execute(w, data) // only a client that has gone fails it
	}
}
