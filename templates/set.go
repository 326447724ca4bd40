// Package templates holds every word that the owner sees, in a folder for each
// language, and renders it so that other people's text stays text.
package templates

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"text/template"

	"ulika/internal/sys/disk"
)

//go:embed en ru
var builtIn embed.FS

// Languages returns the languages that have templates.
func Languages() []string { return []string{"en", "ru"} }

// A Problem is a user's template that could not be used.
type Problem struct {
	File string // its base name
	Err  error
}

// A Set is the templates of one language, with a user's overrides. They are
// parsed at first use. A Set is safe for concurrent use. The zero Set is the
// built-in English.
type Set struct {
	// Filter, if set, is applied to each string of a template's Data before that is shortened.
	Filter func(string) string

	language string
	folder   string

	once       sync.Once
	base, user *template.Template

	mu       sync.Mutex
	unparsed map[string][]byte // the built-in files' sources, by name
	ready    map[string]bool   // the built-in templates that are parsed, with all that they call
	problems map[string]error
}

// Load returns the templates of a language; an unknown one is English.
// Overrides are the files folder/<language>/*.tmpl, and folder may be "".
func Load(language, folder string) *Set {
	if !slices.Contains(Languages(), language) {
		language = "en"
	}
	return &Set{language: language, folder: folder}
}

// Language returns the Set's language.
func (s *Set) Language() string { return cmp.Or(s.language, "en") }

// Names returns the names of the built-in templates, sorted.
func (s *Set) Names() []string {
	s.once.Do(s.parse)
	s.parseAll()
	var names []string
	for _, t := range s.base.Templates() {
		if t.Tree != nil && strings.TrimSpace(t.Root.String()) != "" {
			names = append(names, t.Name())
		}
	}
	slices.Sort(names)
	return names
}

// Problems returns the overrides that failed to parse, or to render so far. The
// built-in templates were used in their place.
func (s *Set) Problems() []Problem {
	s.once.Do(s.parse)
	s.mu.Lock()
	defer s.mu.Unlock()
	var problems []Problem
	for _, file := range slices.Sorted(maps.Keys(s.problems)) {
		problems = append(problems, Problem{file, s.problems[file]})
	}
	return problems
}

// parse reads the overrides. A built-in file waits until it is needed, since parsing them all takes longer than most commands.
func (s *Set) parse() {
	s.problems = map[string]error{}
	s.unparsed = map[string][]byte{}
	s.ready = map[string]bool{}
	functions := template.FuncMap{"aside": aside, "bold": bold, "grouped": grouped, "link": link, "address": address, "plural": plural}
	s.base = template.New("").Funcs(functions)
	entries, _ := builtIn.ReadDir(s.Language()) // embedded, and parsed by every test
	for _, entry := range entries {
		s.unparsed[strings.TrimSuffix(entry.Name(), ".tmpl")], _ = builtIn.ReadFile(s.Language() + "/" + entry.Name())
	}
	if s.folder == "" {
		return
	}
	entries, _ = os.ReadDir(filepath.Join(s.folder, s.language)) // most workspaces have none
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".tmpl"); ok && !strings.HasPrefix(name, ".") {
			if err := s.override(name); err != nil {
				s.problems[entry.Name()] = err
			}
		}
	}
}

// parseAll parses every built-in file.
func (s *Set) parseAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for file := range s.unparsed {
		s.parseFile(file)
	}
}

func (s *Set) parseFile(file string) {
	template.Must(s.base.New(file).Parse(string(s.unparsed[file])))
	delete(s.unparsed, file)
}

// prepare parses the built-in files that define a template and those that it calls. The caller holds mu.
func (s *Set) prepare(name string) {
	if s.ready[name] {
		return
	}
	s.ready[name] = true
	for file, source := range s.unparsed {
		if file == name || bytes.Contains(source, []byte(`define "`+name+`"`)) {
			s.parseFile(file)
		}
	}
	if t := s.base.Lookup(name); t != nil && t.Tree != nil {
		for _, call := range strings.Split(t.Root.String(), `{{template "`)[1:] {
			called, _, _ := strings.Cut(call, `"`)
			s.prepare(called)
		}
	}
}

// override adds a user's file to the Set. If any of it is faulty, none of it is used.
func (s *Set) override(name string) error {
	source, err := disk.Text(filepath.Join(s.folder, s.language, name+".tmpl"))
	if err != nil {
		return err
	}
	s.parseAll()
	// Only an override is strict: a built-in template must do without the fields that an older caller lacks.
	next := template.Must(cmp.Or(s.user, s.base).Clone()).Option("missingkey=error")
	parsed, err := next.New(name).Parse(string(source))
	if err != nil {
		return err
	}
	if s.base.Lookup(name) == nil && parsed.Tree != nil && strings.TrimSpace(parsed.Root.String()) != "" {
		return fmt.Errorf("no built-in template is called %q; docs/templates.md lists the names", name)
	}
	s.user = next
	return nil
}

// execute renders the user's template, or if that fails the built-in one.
func (s *Set) execute(name string, data any) string {
	if s == nil { // of a zero Writer
		s = &Set{}
	}
	s.once.Do(s.parse)
	if s.user != nil {
		out, err := execute(s.user, name, data)
		if err == nil {
			return out
		}
		file := name
		if t := s.user.Lookup(name); t != nil && t.Tree != nil {
			file = t.ParseName
		}
		s.mu.Lock()
		s.problems[file+".tmpl"] = err
		s.mu.Unlock()
	}
	s.mu.Lock()
	s.prepare(name)
	s.mu.Unlock()
	out, err := execute(s.base, name, data)
	if err != nil {
		panic(err) // a built-in template and its caller disagree
	}
	return out
}

func execute(set *template.Template, name string, data any) (string, error) {
	var out limitedBuilder
	if err := set.ExecuteTemplate(&out, name, data); err != nil {
		return "", err
	}
	if strings.TrimSpace(Text(out.String()).Plain()) == "" {
		return "", fmt.Errorf("template %q prints nothing, which would hide a line from the owner", name)
	}
	return strings.ToValidUTF8(out.String(), "\ufffd"), nil
}

type limitedBuilder struct{ strings.Builder }

func (b *limitedBuilder) Write(p []byte) (int, error) {
	if b.Len()+len(p) > disk.MaxLine {
		return 0, errors.New("the template prints over 1 MiB")
	}
	return b.Builder.Write(p)
}

// aside puts a title, after its project if it has one, in brackets. One that has brackets of its own follows a dash.
func aside(parts ...string) string {
	title := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " › ")
	if strings.ContainsAny(title, "()") {
		return "— " + title
	}
	return "(" + title + ")"
}

// grouped writes a count with a mark between its thousands.
func grouped(n int, mark string) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s%s%03d", grouped(n/1000, mark), mark, n%1000)
}

// plural picks among two English forms or three Russian ones.
func plural(n int, forms ...string) (string, error) {
	switch {
	case len(forms) < 2:
		return "", errors.New("plural needs a number and two or three forms")
	case n == 1, len(forms) > 2 && n%10 == 1 && n%100 != 11:
		return forms[0], nil
	case len(forms) == 2, n%10 >= 2 && n%10 <= 4 && n%100/10 != 1:
		return forms[1], nil
	}
	return forms[2], nil
}
