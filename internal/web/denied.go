package web

import (
	"crypto/rand"
	"html/template"
	"net/http"
	"strings"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
)

// A denial is why the guard turned a request away. Anyone may read it, so it holds nothing of the workspace.
type denial struct {
	status int
	why    string // for a program
	wording.DeniedData
}

func wrongHost() denial {
	return denial{
		status:     http.StatusForbidden,
		why:        "this Host is not ours; start `ulika serve --host NAME` for a tunnel's name",
		DeniedData: wording.DeniedData{Reason: "host"},
	}
}

func anotherSite() denial {
	return denial{
		status:     http.StatusForbidden,
		why:        "another site cannot use this page",
		DeniedData: wording.DeniedData{Reason: "site"},
	}
}

func wrongSecret(inLink bool) denial {
	reason := "no-secret"
	if inLink {
		reason = "old-link"
	}
	return denial{
		status:     http.StatusUnauthorized,
		why:        "the secret is missing or wrong; open the link that `ulika serve` prints",
		DeniedData: wording.DeniedData{Reason: reason},
	}
}

func secretFailed(err error) denial {
	cause := rootCause(err).Error()
	return denial{
		status:     http.StatusInternalServerError,
		why:        "data/page-secret cannot be read or written: " + cause + "; check that file and its folder",
		DeniedData: wording.DeniedData{Reason: "file", Cause: cause},
	}
}

// denier returns what answers a denied request: with JSON for a program, and with a page for a person.
func (s *Server) denier() func(http.ResponseWriter, *http.Request, denial) {
	page := template.Must(template.ParseFS(static, "static/denied.html"))
	styles, _ := static.ReadFile("static/page.css") // embedded; it goes inline, as /static/ is behind the guard too
	return func(w http.ResponseWriter, r *http.Request, d denial) {
		if strings.HasPrefix(r.URL.Path, "/api/") || strings.HasPrefix(r.URL.Path, "/static/") {
			refuse(w, d.status, d.why)
			return
		}
		a := s.Open()
		nonce := rand.Text()
		title, rest, _ := strings.Cut(wording.Denied.Block(a.Write(), d.DeniedData).Plain(), "\n")
		var paragraphs []paragraph
		for _, line := range text.Lines(rest) {
			line, isCommand := strings.CutPrefix(line, "$ ")
			paragraphs = append(paragraphs, paragraph{line, isCommand})
		}
		w.Header().Set("Content-Security-Policy", policy+"'nonce-"+nonce+"'")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(d.status)
		_ = page.Execute(w, map[string]any{ // only a client that has gone fails it
			"Language": a.Language, "Nonce": nonce, "Styles": template.CSS(styles), "Title": title, "Paragraphs": paragraphs,
		})
	}
}

type paragraph struct {
	Text      string
	IsCommand bool
}
