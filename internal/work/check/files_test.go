package check

import (
	"path/filepath"
	"strings"
	"testing"

	"ulika/internal/sys/disk"
)

func TestWhichFilesAreAChecksOwn(t *testing.T) {
	root := t.TempDir()
	for file, content := range map[string]string{
		"check.sh":      ". lib/assert.sh\ncat app.conf\n",
		"Makefile":      "test:\n\tsh ci/run.sh src/main.c\n",
		"docs/guide.md": "",
		"src/main.c":    "",
	} {
		if err := (disk.Disk{}).Overwrite(filepath.Join(root, file), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		name, command, folder, patterns       string
		tests, settings, fixtures, read, work string
	}{
		{name: "Go", command: "go test ./...",
			tests: "cart_test.go shop/cart_test.go", fixtures: "shop/testdata/cart.json", work: "shop/cart.go latest.go contest/a.go README.md"},
		{name: "Python", command: "pytest -q",
			tests: "test_cart.py tests/helpers.py", settings: "shop/conftest.py pytest.ini pyproject.toml", work: "shop/cart.py shop/testing.py"},
		{name: "JavaScript", command: "npm test",
			settings: "package.json jest.config.js", tests: "src/cart.test.ts src/cart.spec.js __tests__/cart.js", fixtures: "__snapshots__/cart.snap", work: "src/cart.ts"},
		{name: "a script, and the script that it calls", command: "sh check.sh", tests: "check.sh lib/assert.sh", work: "app.conf deploy.sh"},
		{name: "what make calls", command: "make test", settings: "Makefile", tests: "ci/run.sh", work: "src/main.c"},
		{name: "a marker", command: "test -f done.txt && cat ./state", read: "done.txt state", work: "other.txt"},
		{name: "a redirection", command: "wc -l <hosts", read: "hosts"},
		{name: "a glob", command: "cat notes/*.md", read: "notes/a.md", work: "notes/a.txt"},
		{name: "a folder that is searched", command: "grep -r pay docs", read: "docs/guide.md", work: "src/main.c"},
		{name: "a folder that is tested", command: "pytest src", work: "src/main.c"},
		{name: "an absolute path", command: "cat " + root + "/state", read: "state"},
		{name: "from a subfolder", command: "cat state ../VERSION", folder: "api", read: "api/state VERSION", work: "state"},
		{name: "after cd", command: "cd api && sh smoke.sh", tests: "api/smoke.sh"},
		{name: "a word such as curl", command: "curl --version; mvn test", tests: "src/test/java/A.java", settings: "pom.xml .mvn/maven.config"},
		{name: "the user's patterns", command: "go test ./...", patterns: "qa/ *.golden /ci/cases.txt",
			tests: "qa/a.go shop/qa/b/c.go shop/cart.golden ci/cases.txt", work: "aqa/a.go shop/ci/cases.txt"},
	} {
		t.Run(c.name, func(t *testing.T) {
			own := Parse(c.command).Files(root, c.folder, strings.Fields(c.patterns))
			names := map[Role]string{Test: "a test", Setting: "a setting", Fixture: "a fixture", Read: "read by the command", Work: "work"}
			for want, files := range map[Role]string{Test: c.tests, Setting: c.settings, Fixture: c.fixtures, Read: c.read, Work: c.work} {
				for file := range strings.FieldsSeq(files) {
					if got := own.Role(file); got != want {
						t.Errorf("%s is %s, want %s", file, names[got], names[want])
					}
				}
			}
		})
	}
}
