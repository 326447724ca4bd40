package templates

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTheLanguagesHaveTheSameTemplatesAndWords(t *testing.T) {
	english, russian := Load("en", ""), Load("ru", "")
	if diff := cmp.Diff(english.Names(), russian.Names()); diff != "" {
		t.Error(diff)
	}
	words := func(set *Set) []string {
		var names []string
		for _, template := range []string{"page", "today-words"} {
			block := set.At(time.Time{}).Block(template, nil)
			if block.Width() >= MessageWidth {
				t.Errorf("the words of %s in %s are cut", template, set.Language())
			}
			for _, name := range regexp.MustCompile(`(?m)^\S+ =`).FindAllString(block.Plain(), -1) {
				if slices.Contains(names, name) {
					t.Errorf("%q is defined twice in %s, and the views share their words", name, set.Language())
				}
				names = append(names, name)
			}
		}
		return names
	}
	if diff := cmp.Diff(words(english), words(russian)); diff != "" {
		t.Error(diff)
	}
}

func TestRussianTemplatesHaveNoEnglish(t *testing.T) {
	code := regexp.MustCompile(`(?s)\{\{.*?\}\}|«ulika [^»]*»|«kill[^»]*»|(?m)^\S+ = |\S+\.(toml|jsonl|md)|` +
		`\[\[watch\]\]|(?m)^\$ ulika .*|data/(page-secret|opencode-password)?|OPENCODE_SERVER_PASSWORD|` +
		`\.git/index\.lock|/menu|/help|ulika|Telegram|OpenCode|git|kill`)
	files, _ := builtIn.ReadDir("ru")
	for _, file := range files {
		source, _ := builtIn.ReadFile("ru/" + file.Name())
		if found := regexp.MustCompile(`[A-Za-z]{3,}`).FindAll(code.ReplaceAll(source, nil), -1); found != nil {
			t.Errorf("%s: %s", file.Name(), found)
		}
	}
}

func TestABrokenOverrideFallsBackAndIsNamed(t *testing.T) {
	for source, want := range map[string]string{"\ufeffmine: {{.Text}}\r\n": "mine: x", "{{.Text": "🤖 x", "{{.Txet}}": "🤖 x",
		"{{if false}}x{{end}}": "🤖 x"} {
		dir := t.TempDir()
		if err := os.Mkdir(dir+"/en", 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(dir+"/en/opinion.tmpl", []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		set := Load("en", dir)
		got := set.At(time.Time{}).Line("opinion", Data{"Text": "x"}).Plain()
		named := slices.ContainsFunc(set.Problems(), func(p Problem) bool { return p.File == "opinion.tmpl" })
		if got != want || named == strings.HasPrefix(want, "mine") {
			t.Errorf("%q gives %q, with %v", source, got, set.Problems())
		}
	}
}

func TestALongLineKeepsItsID(t *testing.T) {
	line := Load("en", "").At(time.Time{}).Line("withdrawn", Data{"Title": strings.Repeat("🚀", 500), "ID": Verbatim("A-0001")})
	if line.Width() > LineWidth || !strings.HasSuffix(line.Plain(), "🚀… · A-0001") {
		t.Error(line)
	}
}

func TestZeroValuesWriteEnglish(t *testing.T) {
	var set Set
	for _, write := range []Writer{{}, set.At(time.Time{})} {
		if got := write.Line("idle", Data{"Idle": 30 * time.Hour}).Plain(); got != "🔴 No agent has shown any progress for 30 h" {
			t.Error(got)
		}
	}
	if set.Language() != "en" || set.Problems() != nil || !slices.Contains(set.Names(), "idle") ||
		(Moment{}).Day() != "Mon 1 Jan" {
		t.Error(set.Language(), set.Problems(), set.Names(), Moment{}.Day())
	}
}
