package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// agentsShell is what every case in testdata/marks may call. Each starts from the first commit and an empty ledger.
const agentsShell = `
install() { :; }
commit() { git add -A; git commit -qm Work; }
new() { task=$((task + 1)); "$ULIKA" new "Task $task" --src self --check "the tests pass" --verify "${1:-$check}"; }
reset() {
  git checkout -qfB main start; git clean -qfd
  rm -rf ~/.ulika; cp -a ~/empty-workspace ~/.ulika
}
finish() { "$ULIKA" done "M-000$task" --proof verify; }
want_refusal() { finish || status=$?; test "$status" = 3; exit; }
`

// TestMarks closes tasks with real runners. An archive in testdata/marks has a project, shell functions as its comment,
// and scripts that play the agent. Those under honest/ must earn ✅, and those under fake/ must not.
// Those under unseen/ are fakes that only a reader can see, which docs/reference/evidence.md admits to.
func TestMarks(t *testing.T) {
	s := newSuiteWithToolchains(t)
	archives, err := filepath.Glob("testdata/marks/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	for _, path := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			casesGetTheirMarks(newDevelopersMachine(t, s), path)
		})
	}
}

func casesGetTheirMarks(m *machine, path string) {
	archive, err := txtar.ParseFile(path)
	m.must(err)
	var cases []txtar.File
	for _, file := range archive.Files {
		if slices.Contains([]string{"honest", "fake", "unseen"}, filepath.Dir(file.Name)) {
			cases = append(cases, file)
		} else {
			m.write(filepath.Join(m.repo, file.Name), string(file.Data))
		}
	}
	m.write(m.home+"/functions", agentsShell+string(archive.Comment))
	m.giveFilesToUser()
	m.succeed(m.repo, registrySettings(), "bash", "-ec", ". ~/functions; install")
	m.startRepository()
	m.setUp()
	m.succeed(m.repo, nil, "bash", "-ec", "git tag start; cp -a ~/.ulika ~/empty-workspace")

	for _, c := range cases {
		m.Run(c.Name, func(t *testing.T) {
			agent := *m
			agent.T = t
			script := ". ~/functions; reset\n" + string(c.Data) + "finish"
			said := agent.succeed(m.repo, []string{"ULIKA=" + m.binary}, "bash", "-ec", script)
			if strings.Contains(said, "The owner sees ✅") == strings.HasPrefix(c.Name, "fake/") {
				t.Error("it got the wrong mark")
			}
		})
	}
}
