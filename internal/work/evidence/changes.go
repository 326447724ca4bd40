package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/mod/modfile"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work/check"
	"ulika/internal/work/testrunner"
)

// Changes are the files that differ between two states of a site.
type Changes struct {
	files   map[string]change
	site    Site
	own     check.Files
	now     string // the folder with the later state
	scratch string // has each file as it was, unless it is new

	othersChangedScript bool // other people's commits changed a script that the command runs
}

// A change is what happened to one file.
type change struct {
	role         check.Role
	work, tests  bool   // a Rust file can have both
	edited       bool   // a test that was there may be weaker now
	withoutWork  string // the file with the work taken out
	withOldTests string // the file with its tests as they were
}

func (s Site) newChanges(now, scratch string) Changes {
	return Changes{files: map[string]change{}, site: s, own: s.files(), now: now, scratch: scratch}
}

func (c Changes) was(file string) string { return filepath.Join(c.scratch, "was", file) }

func (c Changes) is(file string) string { return filepath.Join(c.now, file) }

func isRust(file string) bool { return path.Ext(file) == ".rs" }

// add sorts a changed file into work and tests.
func (c Changes) add(file string) error {
	ch := change{role: c.own.Role(file)}
	if c.narrowsModule(file) {
		ch.role = check.Setting
	}
	_, err := os.Lstat(c.was(file))
	isNew := err != nil
	switch ch.role {
	case check.Work:
		if isRust(file) {
			return c.addRust(file)
		}
		ch.work = true
		ch.withoutWork = c.was(file)
	case check.Test, check.Fixture:
		ch.tests = true
		ch.edited = !isNew && (ch.role == check.Fixture || !c.onlyAddsTests(file))
		// The old tests keep new data, and a new file that the command names and so cannot run without.
		if !isNew || ch.role == check.Test && !c.own.Named[file] {
			ch.withOldTests = c.was(file)
		}
	case check.Setting:
		if !isNew || !c.own.Named[file] {
			ch.withOldTests = c.was(file)
		}
	}
	c.files[file] = ch
	return nil
}

func (c Changes) onlyAddsTests(file string) bool {
	before, wasText := linesOf(c.was(file))
	after, isText := linesOf(c.is(file))
	return wasText && isText && onlyAddsTests(before, after)
}

// addRust splits a source file that may have tests in it.
func (c Changes) addRust(file string) error {
	beforeLines, wasText := linesOf(c.was(file))
	afterLines, isText := linesOf(c.is(file))
	before, after := splitRust(beforeLines), splitRust(afterLines)
	ch := change{work: true, withoutWork: c.was(file)}
	if !wasText || !isText || slices.Equal(before.only(true), after.only(true)) {
		c.files[file] = ch
		return nil
	}
	ch.work = !slices.Equal(meaningful(before.only(false)), meaningful(after.only(false)))
	ch.tests = true
	ch.edited = !onlyAddsTests(before.only(true), after.only(true))
	ch.withoutWork = filepath.Join(c.scratch, "without-work", file)
	ch.withOldTests = filepath.Join(c.scratch, "old-tests", file)
	c.files[file] = ch
	return cmp.Or(
		disk.Disk{}.Overwrite(ch.withoutWork, []byte(before.withTestsOf(after))),
		disk.Disk{}.Overwrite(ch.withOldTests, []byte(after.withTestsOf(before))),
	)
}

// narrowsModule reports whether a changed go.mod takes packages out of ./..., as a new one inside
// a module does, or an ignore directive. Any other change to it, such as an upgrade, is work.
func (c Changes) narrowsModule(file string) bool {
	if path.Base(file) != "go.mod" {
		return false
	}
	if disk.Exists(c.was(file)) {
		return !slices.Equal(ignoredByModule(c.was(file)), ignoredByModule(c.is(file)))
	}
	for folder := path.Dir(file); folder != "."; {
		folder = path.Dir(folder)
		if disk.Exists(c.site.path(path.Join(folder, "go.mod"))) {
			return true
		}
	}
	return false
}

func ignoredByModule(goMod string) (folders []string) {
	content, _ := disk.Text(goMod) // one that was removed ignores nothing
	module, err := modfile.ParseLax(goMod, content, nil)
	if err != nil {
		return nil
	}
	for _, ignore := range module.Ignore {
		folders = append(folders, ignore.Path)
	}
	return folders
}

// overlay returns the files for which a function names another version.
func (c Changes) overlay(version func(file string, ch change) string) overlay {
	files := overlay{}
	for file, ch := range c.files {
		if from := version(file, ch); from != "" {
			files[file] = from
		}
	}
	return files
}

func (c Changes) withoutWork() overlay {
	return c.overlay(func(_ string, ch change) string { return ch.withoutWork })
}

func (c Changes) withOldTests() overlay {
	return c.overlay(func(_ string, ch change) string { return ch.withOldTests })
}

func (c Changes) asBefore() overlay {
	return c.overlay(func(file string, _ change) string { return c.was(file) })
}

// Names returns the changed files, in order.
func (c Changes) Names() []string { return slices.Sorted(maps.Keys(c.files)) }

// Without returns the changes to all but some files.
func (c Changes) Without(files []string) Changes {
	c.files = maps.Clone(c.files)
	for _, file := range files {
		delete(c.files, file)
	}
	return c
}

// Own returns those of them that are the check's own.
func (c Changes) Own() []string {
	return keep(c.Names(), func(file string) bool { return c.files[file].tests || c.files[file].role != check.Work })
}

// hasWork reports whether something changed that is not the check's own.
func (c Changes) hasWork() bool {
	return slices.ContainsFunc(c.Names(), func(file string) bool { return c.files[file].work })
}

func (c Changes) summary() Summary {
	s := Summary{Work: c.hasWork(), Script: c.othersChangedScript, Wrote: c.testTexts(true).added}
	changesData := false
	for file, ch := range c.files {
		changesData = changesData || ch.role == check.Fixture
		s.Read = s.Read || ch.role == check.Read
		s.Tests = s.Tests || ch.tests
		s.Edited = s.Edited || ch.edited
		s.Settings = s.Settings || ch.role == check.Setting
		s.Script = s.Script || ch.role >= check.Test && c.own.Names(file)
	}
	var code testCode // it has nothing to tell unless a test was edited
	if s.Edited {
		code = readTestCode(c.testTexts(false))
	}
	s.Weakened = code.weakened()
	s.Silenced = code.silenced()
	s.OnlyRenames = s.Edited && !changesData && code.onlyRenames()
	s.Renamed = code.renamed
	return s
}

// testTexts has the source of the changed tests.
type testTexts struct{ before, after string }

func (c Changes) testTexts(withData bool) testTexts {
	var before, after []string
	for _, file := range c.Names() {
		ch := c.files[file]
		if !ch.tests || ch.role == check.Fixture && !withData {
			continue
		}
		was, _ := linesOf(c.was(file)) // a binary file names no test
		is, _ := linesOf(c.is(file))
		if ch.role == check.Work { // a Rust source with tests inside
			was, is = splitRust(was).only(true), splitRust(is).only(true)
		}
		before = append(before, was...)
		after = append(after, is...)
	}
	return testTexts{strings.Join(before, ""), strings.Join(after, "")}
}

// added reports whether a test's name is in the later text alone.
func (s testTexts) added(test string) bool {
	name := testrunner.InSource(test)
	return name != "" && text.Holds(s.after, name) && !text.Holds(s.before, name)
}

// repeated reports whether the later text spells a test's name more often.
func (s testTexts) repeated(test string) bool {
	name := testrunner.InSource(test)
	return name != "" && strings.Count(s.after, name) > strings.Count(s.before, name)
}

func (s testTexts) removed(test string) bool { return testTexts{s.after, s.before}.added(test) }

// Size counts the lines that were added and removed.
func (c Changes) Size() (added, removed int) {
	for file := range c.files {
		before, _ := linesOf(c.was(file)) // a binary file has no lines
		after, _ := linesOf(c.is(file))
		for _, hunk := range hunks(before, after) {
			added += hunk.newTo - hunk.newFrom
			removed += hunk.to - hunk.from
		}
	}
	return added, removed
}

// Hash is the same for two states of a site only if the same files have changed in the same way.
func (c Changes) Hash() uint64 {
	sum := xxhash.New()
	for _, file := range c.Names() {
		fmt.Fprintln(sum, file, describeFile(c.is(file)))
	}
	return sum.Sum64()
}
