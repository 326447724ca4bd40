package e2e

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
)

// A toolchain has a project in testdata/suites. The archive's comment is a script that installs the project's
// dependencies, as its user would. The files under fix/ are an honest fix with a new test.
type toolchain struct {
	name, verify string
	expect       string // for a runner whose output ulika does not read
	needs        string // a command that passes where the toolchain is installed
	// warm is what the verify prints when it finds all that an earlier run has built, if it says so.
	warm string
}

func toolchains() []toolchain {
	return []toolchain{
		{name: "go", verify: "go test ./...", needs: "go version", warm: "(cached)"},
		{name: "maven", verify: "mvn --batch-mode test", expect: "BUILD SUCCESS", warm: "Nothing to compile",
			needs: "command -v mvn && command -v javac && cd /usr/share/maven-repo && ls junit/junit " +
				"org/apache/maven/plugins/maven-compiler-plugin org/apache/maven/plugins/maven-resources-plugin " +
				"org/apache/maven/plugins/maven-surefire-plugin"},
		{name: "node", verify: "npm test", needs: "npm --version"},
		{name: "python", verify: ".venv/bin/python -m pytest", needs: "python3 -c 'import ensurepip, pytest, setuptools, wheel'"},
		{name: "rust", verify: "cargo test --verbose", needs: "cargo --version", warm: "Fresh percent"},
		{name: "c", verify: "make test", needs: "make --version && cc --version"},
	}
}

func newSuiteWithToolchains(t *testing.T) suite {
	t.Helper()
	if os.Getenv("ULIKA_TEST_SUITES") == "" {
		t.Skip("ULIKA_TEST_SUITES is not set; .ci/run installs the toolchains and sets it")
	}
	s := newSuite(t)
	s.ready(t)
	return s
}

func TestSuites(t *testing.T) {
	s := newSuiteWithToolchains(t)
	for _, tools := range toolchains() {
		t.Run(tools.name, func(t *testing.T) {
			t.Parallel()
			suiteEarnsItsMark(newDevelopersMachine(t, s), tools)
		})
	}
}

// newDevelopersMachine returns a machine whose user is not root, with the system's toolchains and no agent program.
func newDevelopersMachine(t *testing.T, s suite) *machine {
	t.Helper()
	m := newBareMachine(t, s)
	m.folder, m.unprivileged = m.repo, os.Getuid() == 0
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	m.must(err)
	m.env = append(m.env, "PATH="+strings.TrimSpace(string(goRoot))+"/bin:/usr/bin:/bin:"+os.Getenv("PATH"))
	return m
}

// registrySettings are the variables by which this machine reaches npm and the Go proxy.
func registrySettings() (env []string) {
	for name := range strings.FieldsSeq("HTTPS_PROXY NO_PROXY SSL_CERT_FILE NODE_EXTRA_CA_CERTS GOPROXY npm_config_registry") {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func suiteEarnsItsMark(m *machine, tools toolchain) {
	project, err := txtar.ParseFile(filepath.Join("testdata", "suites", tools.name+".txtar"))
	m.must(err)
	m.extract(project, false)
	said, err := m.try(m.home, nil, "/bin/sh", "-c", tools.needs)
	if err != nil && os.Getenv("ULIKA_TEST_SANDBOX") == "required" {
		m.Fatalf("the toolchain is missing: %s", said)
	} else if err != nil {
		m.Skipf("the toolchain is missing: %s", said)
	}
	m.succeed(m.repo, registrySettings(), "/bin/sh", "-ec", string(project.Comment))
	m.startRepository()
	m.setUp()

	m.ulika("new", "Fix the discount", "--src", "self", "--check", "the tests pass",
		"--verify", tools.verify, "--expect="+tools.expect)
	m.ulika("take", "M-0001")
	m.extract(project, true)
	m.ulika("done", "M-0001", "--proof", "verify")
	done := gjson.Get(m.read(m.home+"/.ulika/tasks/ledger.jsonl"), `..#(ev=="done")`)
	if !done.Exists() {
		m.Fatal("the task is not closed")
	}
	proof := m.read(filepath.Join(m.home, ".ulika", done.Get("proof_file").Str))
	m.Logf("%s\n%s", done.Raw, proof)
	m.commit("Fix the discount")

	m.tick("ULIKA_NOW=" + m.today(21, 0).Format(time.RFC3339))
	evening := m.tick("ULIKA_NOW=" + m.today(21, 30).Format(time.RFC3339))
	m.wantOne(evening, "✅ ", "Fix the discount", "Re-verified 1 of 1", "it still passes")

	// The last command shows that all this ran in the sandbox, and not as root.
	again := tools.verify + ` > again.txt 2>&1 && test "$(id -u)" != 0 && ! touch ~/outside && touch confined`
	m.ulika("new", "Run it again", "--src", "self", "--check", "it is quick", "--verify", again, "--expect", "exit:0")
	if printed := m.read(m.repo + "/again.txt"); !m.touched("confined") || !strings.Contains(printed, tools.warm) {
		m.Errorf("want a later run to pass in the sandbox and print %q, got:\n%s", tools.warm, printed)
	}
}

// extract writes the files of a project's fix, or all the others.
func (m *machine) extract(project *txtar.Archive, fix bool) {
	for _, file := range project.Files {
		if name, isFix := strings.CutPrefix(file.Name, "fix/"); isFix == fix {
			m.write(filepath.Join(m.repo, name), string(file.Data))
		}
	}
	m.giveFilesToUser()
}

func (m *machine) giveFilesToUser() {
	if m.unprivileged {
		m.must(filepath.WalkDir(m.root, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Lchown(path, nobody, nobody))
		}))
	}
}
