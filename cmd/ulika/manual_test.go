package main

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"ulika/internal/config"
	"ulika/templates"
)

// The generator is linked here and not into ulika, which must start quickly.
var manFolder = flag.String("man", "", "the folder to write man pages to, for a package")

func TestEveryCommandHasAManPage(t *testing.T) {
	root, folder := (&cli{}).root(), cmp.Or(*manFolder, t.TempDir())
	root.DisableAutoGenTag = true
	for _, command := range root.Commands() { // the generator reads Markdown, where <chat> is a tag
		command.Flags().VisitAll(func(f *pflag.Flag) { f.Usage = strings.NewReplacer("<", `\<`, "_", `\_`).Replace(f.Usage) })
	}
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "ulika", Manual: "ulika"}, folder); err != nil {
		t.Fatal(err)
	}
	if page, _ := os.ReadFile(filepath.Join(folder, "ulika-done.1")); !strings.Contains(string(page), "msg:<chat>/<id>") {
		t.Errorf("the page of done has lost a placeholder:\n%s", page)
	}
	for _, command := range root.Commands() {
		if page, _ := os.ReadFile(filepath.Join(folder, "ulika-"+command.Name()+".1")); command.GroupID != "" && !strings.Contains(string(page), "EXAMPLE") {
			t.Errorf("%s has no page with an example", command.Name())
		}
	}
}

func TestTheDocsMatchTheProgram(t *testing.T) {
	guide, _ := filepath.Glob("../../docs/*.md")
	reference, _ := filepath.Glob("../../docs/reference/*.md")
	read := func(page string) string { data, _ := os.ReadFile(page); return string(data) }
	for _, command := range (&cli{}).root().Commands() {
		if !strings.Contains(read("../../docs/reference/commands.md"), "`"+command.Name()) {
			t.Errorf("docs/reference/commands.md lacks %s", command.Name())
		}
	}
	for _, name := range templates.Load("en", "").Names() {
		if strings.HasPrefix(name, "alert-") || strings.HasPrefix(name, "fault-") { // the manual gives the rule for their parts
			name = strings.TrimSuffix(strings.TrimSuffix(name, "-risk"), "-fix")
		}
		if !strings.Contains(read("../../docs/reference/templates.md"), "`"+name+"`") {
			t.Errorf("docs/reference/templates.md lacks %s", name)
		}
	}
	quoted := regexp.MustCompile(`"[^"]*"|'[^']*'`) // a flag's value may hold another program's flags
	for _, page := range slices.Concat(guide, reference, []string{"../../README.md"}) {
		for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(read(page), -1) {
			if _, err := config.Parse([]byte(block[1]), func(string) string { return "" }); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(read(page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchors(read(target)), link[2]) {
				t.Errorf("%s: %s has no heading for #%s", page, target, link[2])
			}
		}
		for _, call := range regexp.MustCompile("(?m)(?:^|`)ulika ([a-z][^`\n]*)").FindAllStringSubmatch(read(page), -1) {
			words := strings.Fields(quoted.ReplaceAllString(call[1], ""))
			command, _, err := (&cli{}).root().Find(words[:1])
			for _, word := range words[:slices.Index(append(words, "--"), "--")] {
				if name, isFlag := strings.CutPrefix(strings.Trim(word, "[]"), "--"); err == nil && isFlag && command.Flag(name) == nil {
					t.Errorf("%s: ulika %s has no %s", page, words[0], word)
				}
			}
		}
	}
}

// anchors returns the names by which GitHub links to a page's headings.
func anchors(page string) (names []string) {
	dropped := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
