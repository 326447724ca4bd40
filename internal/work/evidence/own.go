package evidence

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
	"ulika/internal/work/testrunner"
)

// A role is what a file is to a check.
type role int

const (
	work    role = iota
	read         // its command names it, and it is no test
	fixture      // data for tests
	test         // a test, a script that runs tests, or their settings
)

// Tests and their settings, by the conventions of the common languages.
const (
	testFolders    = "test tests __tests__ __mocks__ spec specs e2e testutil testutils test-utils test_utils testhelper testhelpers test-helpers"
	fixtureFolders = "testdata fixtures __fixtures__ __snapshots__ golden test-data test_data"
	fixtureFiles   = "*.golden *.golden.* *.snap *.ambr *.approved.* *.expected"
	testFiles      = "*_test.* test_* *.test.* *.spec.* *_spec.rb test.* tests.* test-*.* *Test.java *Test.php conftest.py sitecustomize.py " +
		"Makefile makefile GNUmakefile *.mk package.json .npmrc pytest.ini .pytest.ini tox.ini setup.cfg pyproject.toml noxfile.py " +
		"jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* vite.config.* .mocharc* ava.config.* .taprc " +
		"phpunit.xml* .rspec Cargo.toml nextest.toml " +
		"pytest.toml .pytest.toml .coveragerc usercustomize.py setupTests.* karma.conf.* playwright.config.* cypress.config.* " +
		".nycrc* .c8rc* .yarnrc* pnpm-workspace.yaml go.work justfile Justfile Taskfile.y*ml Rakefile " +
		"unittest.py pytest.py" // which would stand in for the runner itself
)

// A file that follows one of these options, after one of these runners, can change what the runner runs.
const (
	runners        = "pytest jest vitest mocha tape ava --test"
	settingOptions = "-c --config --config-file -r --require --import --setupFiles --setupFilesAfterEnv"
)

// ownFiles knows a check's own files. Paths are from the top of the checkout.
type ownFiles struct {
	named    map[string]bool
	settings map[string]bool // those that it hands to a test runner as settings, or to load first
	runner   string          // the folder that would stand in for the module of `python -m`
	globs    []string        // of files that the command names
	folders  []string        // that the command reads whole
	patterns []string        // the user's, for tests
	remote   bool            // the command only asks a server, so no test in the checkout bears on it
}

// ownFilesOf reads a command that runs in a folder of a checkout.
func ownFilesOf(command, root, folder string, patterns []string) ownFiles {
	own := ownFiles{named: map[string]bool{}, settings: map[string]bool{}, patterns: patterns}
	words := strings.Fields(command)
	own.remote = len(words) > 0 && oneOf(words[0], "curl wget ssh dig ping nc psql mysql redis-cli systemctl kubectl")
	own.name(command, root, folder, func(string) bool { return true })
	// What a script or a runner's settings call in turn is the check's own too, if it is a script for checking.
	for seen := map[string]bool{}; len(seen) < len(own.named); {
		for _, caller := range slices.Collect(maps.Keys(own.named)) {
			if seen[caller] {
				continue
			}
			seen[caller] = true
			if isScript(caller) || oneOf(path.Base(caller), "Makefile package.json") {
				content, _ := disk.Text(filepath.Join(root, caller)) // one that is not there calls nothing
				own.name(text.If(!bytes.Contains(content, []byte{0}), string(content)), root, folder, isScript)
			}
		}
	}
	return own
}

// name adds the wanted files that a command names. It errs towards more, since any word may be a file.
func (o *ownFiles) name(command, root, folder string, wanted func(string) bool) {
	apart := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`;|&<>()=,:{}@", r) }
	words := strings.FieldsFunc(command, apart)
	for _, quote := range []string{`"`, "'"} { // a name with a space in it
		for i, part := range strings.Split(command, quote) {
			if i%2 == 1 {
				words = append(words, part)
			}
		}
	}
	folders, reader, tested := []string{folder}, false, false
	for i, word := range words {
		reader = reader || oneOf(word, "grep egrep rg ag ls find cat diff wc du") && !testrunner.Named(command)
		names := []string{word}
		if tested = tested || oneOf(path.Base(word), runners); tested && i > 0 && oneOf(words[i-1], settingOptions) {
			file := path.Join(folders[len(folders)-1], word)
			if info, err := os.Stat(filepath.Join(root, file)); err == nil && !info.IsDir() && filepath.IsLocal(file) {
				o.named[file], o.settings[file] = true, true
			}
		}
		if i > 0 && words[i-1] == "-m" && oneOf(word, "pytest unittest") {
			o.runner = path.Join(folders[len(folders)-1], word) + "/"
		}
		switch {
		case i > 0 && oneOf(words[i-1], "cd -C --prefix"):
			folders = append(folders, path.Join(folder, word))
			continue
		case i > 0 && oneOf(words[i-1], "-m unittest"): // a Python module
			names = append(names, strings.ReplaceAll(word, ".", "/")+".py")
		case oneOf(word, "make"):
			names = []string{"Makefile"}
		case oneOf(word, "npm yarn pnpm"):
			names = []string{"package.json"}
		}
		for _, from := range folders {
			for _, name := range names {
				o.add(root, from, name, reader, wanted)
			}
		}
	}
}

func (o *ownFiles) add(root, from, name string, reader bool, wanted func(string) bool) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "$PWD/"), "$(pwd)/")
	if filepath.IsAbs(name) {
		from, name = "", git.Checkout{Root: root}.Rel(filepath.Dir(name))+text.If(disk.Within(root, filepath.Dir(name)), "/"+filepath.Base(name))
		name = strings.TrimPrefix(name, "/")
	}
	file := path.Join(from, name)
	if name == "" || !filepath.IsLocal(file) || !wanted(file) {
		return
	}
	if info, err := os.Stat(filepath.Join(root, file)); err == nil && info.IsDir() {
		if reader {
			o.folders = append(o.folders, file)
		}
	} else if strings.ContainsAny(file, "*?[") {
		o.globs = append(o.globs, file)
	} else {
		o.named[file] = true
	}
}

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// isScript reports whether a file's name says that it checks something.
func isScript(file string) bool {
	base := strings.ToLower(path.Base(file))
	checks := slices.ContainsFunc(strings.Fields("test check verify smoke spec"), func(word string) bool { return strings.Contains(base, word) })
	return oneOf(path.Ext(base), ".sh .bash .bats") || checks && (path.Ext(base) == "" || oneOf(path.Ext(base), ".py .js .mjs .cjs .ts .rb .pl .go .php"))
}

// names reports whether the command names a file.
func (o ownFiles) names(file string) bool {
	return o.named[file] || matchesAny(o.globs, file) ||
		slices.ContainsFunc(o.folders, func(folder string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") })
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := doublestar.Match(pattern, name) // a word that is no pattern matches nothing
		return matches
	})
}

func (o ownFiles) roleOf(file string) role {
	folders := strings.Split(path.Dir(file), "/")
	under := func(list string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return oneOf(folder, list) })
	}
	usersTest := slices.ContainsFunc(o.patterns, func(pattern string) bool { // as in .gitignore
		pattern = strings.TrimSuffix(text.If(!strings.Contains(strings.TrimSuffix(pattern, "/"), "/"), "**/")+strings.TrimPrefix(pattern, "/"), "/")
		return matchesAny([]string{pattern, pattern + "/**"}, file)
	})
	switch named := o.names(file); {
	case named && isScript(file) || o.settings[file]:
		return test
	case o.remote && !named:
		return work
	case !named && (under(fixtureFolders) || !usersTest && matchesAny(strings.Fields(fixtureFiles), path.Base(file))):
		return fixture
	case usersTest || under(testFolders) || o.runner != "" && strings.HasPrefix(file, o.runner) ||
		matchesAny(strings.Fields(testFiles), path.Base(file)):
		return test
	case named:
		return read
	}
	return work
}
