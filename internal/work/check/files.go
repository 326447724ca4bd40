package check

import (
	"bytes"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
)

// A Role is what a file is to a check.
type Role int

// The roles.
const (
	Work    Role = iota
	Read         // the command names it, and it is no test
	Fixture      // data for tests
	Test         // a test, or a script that runs tests
	Setting      // it decides which tests run, or how
)

// The conventions of the common languages. Each is a list of names or patterns.
const (
	testFolders    = "test tests __tests__ __mocks__ spec specs e2e testutil testutils test-utils test_utils testhelper testhelpers test-helpers"
	fixtureFolders = "testdata fixtures __fixtures__ __snapshots__ golden test-data test_data"
	fixtureFiles   = "*.golden *.golden.* *.snap *.ambr *.approved.* *.expected"
	testFiles      = "*_test.* *_tests.* test_* *.test.* *.spec.* *_spec.rb test.* tests.* test-*.* *.bats " +
		"*Test.java *Tests.java *Test.kt *Test.php"
	settingFolders = ".mvn .cargo"
	settingFiles   = "Makefile makefile GNUmakefile *.mk CMakeLists.txt *.cmake meson.build justfile Justfile Taskfile.y*ml Rakefile " +
		"conftest.py sitecustomize.py usercustomize.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini setup.cfg " +
		"pyproject.toml noxfile.py .coveragerc manage.py " +
		"package.json .npmrc .yarnrc* pnpm-workspace.yaml jest.config.* jest.setup.* vitest.config.* vitest.setup.* " +
		"vitest.workspace.* vite.config.* .mocharc* ava.config.* .taprc setupTests.* karma.conf.* playwright.config.* " +
		"cypress.config.* .nycrc* .c8rc* deno.json* bunfig.toml " +
		"pom.xml build.gradle* settings.gradle* gradle.properties gradlew mvnw junit-platform.properties " +
		"Cargo.toml nextest.toml go.work phpunit.xml* .rspec " +
		"unittest.py pytest.py" // these would stand in for the runner itself

	// settingOptions hand a test runner a file that can change what it runs.
	settingOptions = "-c --config --config-file -r --require --import --setupFiles --setupFilesAfterEnv"
	// folderReaders read the folders that they are given.
	folderReaders = "grep egrep rg ag ls find cat diff wc du"
)

// Files knows which files of a checkout are a check's own. Paths are from the top of the checkout.
type Files struct {
	// Named are those that the command names, and the scripts that those call. Any word may be a file, so many do not exist.
	Named map[string]bool
	// Globs are the patterns among its words.
	Globs []string
	// Scripts is the text of the scripts among the Named.
	Scripts []string

	root     string
	bases    []string        // the folders that the command's paths may start from
	folders  []string        // that it reads whole
	settings map[string]bool // that it hands to a test runner
	shadows  []string        // folders that would stand in for the module of `python -m`
	patterns []string        // the user's, for more tests
}

// Files finds the check's own files, for a run in a folder of a checkout. The patterns name more tests, as in .gitignore.
func (c Check) Files(root, folder string, patterns []string) Files {
	f := Files{Named: map[string]bool{}, root: root, bases: []string{folder}, settings: map[string]bool{}, patterns: patterns}
	for _, call := range c.calls {
		_, runsTests := runnerOf(call.Words)
		readsFolders := !c.Runner && text.OneOf(call.Program(), folderReaders)
		previous := ""
		for _, word := range slices.Concat(call.Assignments, call.Words, call.Inputs) {
			f.addWord(previous, word, runsTests, readsFolders)
			previous = word
		}
	}
	f.addCalledScripts()
	return f
}

func (f *Files) addWord(previous, word string, runsTests, readsFolders bool) {
	here := f.bases[len(f.bases)-1]
	option, value, _ := strings.Cut(word, "=")
	switch {
	case text.OneOf(previous, "cd -C --prefix"):
		f.bases = append(f.bases, f.resolve(f.bases[0], word))
		return
	case runsTests && text.OneOf(previous, settingOptions):
		f.settings[f.resolve(here, word)] = true
	case runsTests && text.OneOf(option, settingOptions):
		f.settings[f.resolve(here, value)] = true
	case previous == "-m" && text.OneOf(word, "pytest unittest"):
		f.shadows = append(f.shadows, path.Join(here, word)+"/")
	}
	// A word may be a whole program, as after `python -c`, so its parts count too.
	names := append(wordsIn(word), word)
	switch {
	case text.OneOf(previous, "-m unittest"):
		names = append(names, strings.ReplaceAll(word, ".", "/")+".py")
	case word == "make":
		names = []string{"Makefile"}
	case text.OneOf(word, "npm yarn pnpm"):
		names = []string{"package.json"}
	}
	for _, name := range names {
		f.add(name, readsFolders)
	}
}

// addCalledScripts follows what the named scripts and settings call in turn, as far as that is a script for checking.
func (f *Files) addCalledScripts() {
	for seen := map[string]bool{}; len(seen) < len(f.Named); {
		for _, caller := range slices.Sorted(maps.Keys(f.Named)) {
			if seen[caller] {
				continue
			}
			seen[caller] = true
			if !isScript(caller) && !text.OneOf(path.Base(caller), "Makefile package.json") {
				continue
			}
			content, err := disk.Text(filepath.Join(f.root, caller))
			if err != nil || bytes.Contains(content, []byte{0}) {
				continue
			}
			if isScript(caller) {
				f.Scripts = append(f.Scripts, string(content))
			}
			f.addMentions(string(content))
		}
	}
}

// addMentions adds the scripts that a text names, and the files that it hands to a test runner.
func (f *Files) addMentions(source string) {
	previous, afterRunner := "", false
	for _, word := range wordsIn(source) {
		if isScript(word) {
			f.add(word, false)
		}
		if afterRunner && text.OneOf(previous, settingOptions) {
			f.settings[f.resolve(f.bases[len(f.bases)-1], word)] = true
		}
		previous = word
		afterRunner = afterRunner || text.OneOf(path.Base(word), "pytest jest vitest mocha tape ava --test")
	}
}

// wordsIn splits a text in any language into the words that could be files.
func wordsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`;|&<>()=,:{}@", r) })
}

// resolve returns a path from the top of the checkout, or "" if it leads outside.
func (f *Files) resolve(base, name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "$PWD/"), "$(pwd)/")
	if filepath.IsAbs(name) {
		if !disk.Within(f.root, filepath.Dir(name)) {
			return ""
		}
		base, name = git.Checkout{Root: f.root}.Rel(filepath.Dir(name)), filepath.Base(name)
	}
	file := path.Join(base, name)
	if name == "" || !filepath.IsLocal(file) {
		return ""
	}
	return file
}

func (f *Files) add(name string, readsFolders bool) {
	for _, base := range f.bases {
		file := f.resolve(base, name)
		info, err := os.Stat(filepath.Join(f.root, file))
		switch {
		case file == "":
		case err == nil && info.IsDir():
			if readsFolders {
				f.folders = append(f.folders, file)
			}
		case strings.ContainsAny(file, "*?["):
			f.Globs = append(f.Globs, file)
		default:
			f.Named[file] = true
		}
	}
}

// isScript reports whether a file's name says that it checks something.
func isScript(file string) bool {
	base := strings.ToLower(path.Base(file))
	extension := path.Ext(base)
	if text.OneOf(extension, ".sh .bash .bats") {
		return true
	}
	checks := slices.ContainsFunc(strings.Fields("test check verify smoke spec"), func(word string) bool { return strings.Contains(base, word) })
	return checks && (extension == "" || text.OneOf(extension, ".py .js .mjs .cjs .ts .rb .pl .go .php"))
}

// Names reports whether the command names a file.
func (f Files) Names(file string) bool {
	inFolder := func(folder string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }
	return f.Named[file] || matchesAny(f.Globs, file) || slices.ContainsFunc(f.folders, inFolder)
}

// Role says what a file is to the check.
func (f Files) Role(file string) Role {
	named, base := f.Names(file), path.Base(file)
	under := func(folders string) bool {
		return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return text.OneOf(folder, folders) })
	}
	shadows := slices.ContainsFunc(f.shadows, func(folder string) bool { return strings.HasPrefix(file, folder) })
	usersTest := slices.ContainsFunc(f.patterns, func(pattern string) bool { return matchesAsIgnored(pattern, file) })
	switch {
	case !named && under(fixtureFolders):
		return Fixture
	case f.settings[file], shadows, under(settingFolders), matchesAny(strings.Fields(settingFiles), base):
		return Setting
	case !named && !usersTest && matchesAny(strings.Fields(fixtureFiles), base):
		return Fixture
	case named && isScript(file), usersTest, under(testFolders), matchesAny(strings.Fields(testFiles), base):
		return Test
	case named:
		return Read
	}
	return Work
}

// matchesAsIgnored matches a pattern as .gitignore does.
func matchesAsIgnored(pattern, file string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(pattern, "/")
	return matchesAny([]string{pattern, pattern + "/**"}, file)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := doublestar.Match(pattern, name) // a word that is no pattern matches nothing
		return matches
	})
}
