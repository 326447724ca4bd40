package simulation

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// suiteScript is a project's test runner. It prints TAP and starts no process. A test passes if its work file is
// green, unless a flake is waiting for it in the folder given, which it uses up.
const suiteScript = `count=0 status=0
for test in tests/*.t; do
	read -r name < "$test"
	count=$((count + 1)) state=
	[ -f "work-$name.txt" ] && read -r state rest < "work-$name.txt"
	[ -s "%[1]s/$name" ] && state=flaky && : > "%[1]s/$name"
	if [ "$state" = state=green ]; then
		echo "ok $count - feature $name"
	else
		echo "not ok $count - feature $name"
		status=1
	fi
done
echo "1..$count"
exit $status
`

const runSuite = "sh tests/run.sh"

// workFile is where the work on a task goes. Its proof reads that file with the real shell,
// so that it passes in just the checkouts that have the work.
func workFile(name string) string { return "work-" + name[1:] + ".txt" }

func testFile(name string) string { return "tests/" + name[1:] + ".t" }

func (w *world) flakesDir() string { return filepath.Join(w.root, "flakes") }

// putSuite gives a project its runner, and one test that passes.
func (w *world) putSuite(dir string) {
	w.put(filepath.Join(dir, "tests"), "run.sh", fmt.Sprintf(suiteScript, w.flakesDir()))
	w.putTest(dir, "#first")
	w.putWork(dir, "#first")
}

func (w *world) putTest(dir, name string) { w.put(dir, testFile(name), name[1:]+"\n") }

func (w *world) putWork(dir, name string) {
	w.serial++
	w.put(dir, workFile(name), fmt.Sprintln("state=green", w.serial))
}

func hasWork(dir, name string) bool {
	content, _ := os.ReadFile(filepath.Join(dir, workFile(name))) // there may be none
	return strings.HasPrefix(string(content), "state=green")
}

// suitePasses says how the suite would do in a folder, without running it.
func suitePasses(dir string) bool {
	tests, _ := filepath.Glob(filepath.Join(dir, "tests", "*.t")) // the pattern is sound
	for _, test := range tests {
		if !hasWork(dir, "#"+strings.TrimSuffix(filepath.Base(test), ".t")) {
			return false
		}
	}
	return true
}

// leaveHalfWay leaves a checkout as an agent does in the middle of an edit: with a new test that
// fails, and every work file half typed. It returns what puts the checkout back.
func (w *world) leaveHalfWay(dir string) (putBack func()) {
	files, _ := filepath.Glob(filepath.Join(dir, "work-*.txt")) // the pattern is sound
	before := map[string]string{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		w.check("reading a work file", err)
		before[filepath.Base(file)] = string(content)
		w.put(dir, filepath.Base(file), "state=gr\n")
	}
	w.putTest(dir, "#half")
	return func() {
		w.check("removing a test", os.Remove(filepath.Join(dir, testFile("#half"))))
		for name, content := range before {
			w.put(dir, name, content)
		}
	}
}

// withFlakes makes the next run of each flaky test fail, by chance, while something happens.
func (w *world) withFlakes(happen func()) {
	var waiting []string
	for _, c := range w.closures {
		if c.flaky && w.chance(0.5) {
			w.put(w.flakesDir(), c.name[1:], "once\n")
			waiting = append(waiting, filepath.Join(w.flakesDir(), c.name[1:]))
		}
	}
	happen()
	for _, flake := range waiting {
		if info, err := os.Stat(flake); err == nil && info.Size() == 0 {
			w.Flakes++
		}
		w.check("removing a flake", os.RemoveAll(flake))
	}
}
