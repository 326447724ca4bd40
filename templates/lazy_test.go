package templates

import (
	"testing"
	"text/template"
)

// Files are parsed in whatever order they are needed, so none may depend on another having been parsed before.
func TestEachTemplateIsTheSameWhenItIsTheFirstUsed(t *testing.T) {
	for _, language := range Languages() {
		whole := Load(language, "")
		names := whole.Names()
		source := func(t *template.Template) string {
			if t == nil || t.Tree == nil {
				return ""
			}
			return t.Root.String()
		}
		for _, name := range names {
			s := Load(language, "")
			s.once.Do(s.parse)
			s.prepare(name)
			for called := range s.ready {
				if got, want := source(s.base.Lookup(called)), source(whole.base.Lookup(called)); got != want || got == "" {
					t.Errorf("%s, %s calls %s: got %q, want %q", language, name, called, got, want)
				}
			}
		}
	}
}
