package web

import (
	"cmp"
	"html/template"
	"net/http"
	"strings"

	"ulika/internal/app"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/templates"
)

// frame serves the page that a view's script fills.
func (s *Server) frame(view string) http.HandlerFunc {
	page := template.Must(template.ParseFS(static, "static/page.html"))
	return func(w http.ResponseWriter, _ *http.Request) {
		a := s.Open()
		words := map[string]string{}
		builtIn := templates.Load(a.Language, "").At(a.Now()) // an override may lack the newer words
		for _, write := range []templates.Writer{builtIn, a.Write()} {
			for _, line := range text.Lines(templates.Join(wording.TodayWords.Block(write), wording.Page.Block(write)).Plain()) {
				name, value, _ := strings.Cut(line, " = ")
				words[name] = value
			}
		}
		data := map[string]any{"Language": a.Language, "Words": words, "View": cmp.Or(view, firstView(a))}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = page.Execute(w, data) // only a client that has gone fails it
	}
}

// firstView is what the page opens with: Runs where there can be runs, and else Today.
func firstView(a *app.App) string {
	if a.RunsServer != "" {
		return "runs"
	}
	return "today"
}
