package wording

import (
	"strings"
	"testing"

	"ulika/templates"
)

func TestEveryAlertHasARiskAndAFix(t *testing.T) {
	for _, language := range templates.Languages() {
		write := templates.Load(language, "").At(noon())
		for _, template := range catalogue() {
			for _, flag := range []bool{false, true} {
				name, data := template.sample(flag)
				isAlert := strings.HasPrefix(name, "alert-") || strings.HasPrefix(name, "fault-")
				if !isAlert || name == string(AlertBrief) {
					continue
				}
				for _, part := range []string{name + "-risk", name + "-fix"} {
					if out := write.Line(part, data).Plain(); out == "" || strings.Contains(out, "<no value>") {
						t.Errorf("%s in %s: %q", part, language, out)
					}
				}
			}
		}
	}
}
