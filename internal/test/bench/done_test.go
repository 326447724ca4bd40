package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ulika/internal/sys/sandbox/sandboxtest"
)

// A sleepyProject has a suite of ten seconds.
type sleepyProject struct {
	name, verify string
	files        map[string]string
	// fix returns the files in which round n has raised the number, and has added a test of that.
	fix func(n int) map[string]string
}

func sleepyGo() sleepyProject {
	const header = "package shop\n\nimport \"testing\"\n\n"
	return sleepyProject{
		name: "go", verify: "go test -count=1 ./...",
		files: map[string]string{
			"go.mod":       "module shop\n\ngo 1.21",
			"slow_test.go": header + "import \"time\"\n\nfunc TestSlow(*testing.T) { time.Sleep(10 * time.Second) }",
		},
		fix: func(n int) map[string]string {
			test := fmt.Sprintf("func TestRound%d(t *testing.T) { if Round < %[1]d { t.Fail() } }", n)
			return map[string]string{
				"shop.go":                         fmt.Sprint("package shop\n\nconst Round = ", n),
				fmt.Sprintf("round%d_test.go", n): header + test,
			}
		},
	}
}

func sleepyRust() sleepyProject {
	return sleepyProject{
		name: "rust", verify: "cargo test",
		files: map[string]string{
			".gitignore": "/target\nCargo.lock",
			"Cargo.toml": "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"",
		},
		fix: func(n int) map[string]string {
			tests := "#[test]\nfn slow() { std::thread::sleep(std::time::Duration::from_secs(10)); }\n"
			for round := range n + 1 {
				tests += fmt.Sprintf("#[test]\nfn round%d() { assert!(super::ROUND >= %[1]d); }\n", round)
			}
			return map[string]string{"src/lib.rs": fmt.Sprintf("pub const ROUND: i32 = %d;\n#[cfg(test)]\nmod tests {\n%s}", n, tests)}
		},
	}
}

// BenchmarkDone times a `done` that earns ✅ with a fix and its test, against one warm run of the suite.
func BenchmarkDone(b *testing.B) {
	sandboxtest.Need(b)
	program := build(b, ulika)
	for _, project := range []sleepyProject{sleepyGo(), sleepyRust()} {
		b.Run(project.name, func(b *testing.B) {
			shop := newCheckout(b, program)
			shop.writeAll(project.files)
			shop.writeAll(project.fix(0))
			done := shop.done(b, project.verify, project.fix)
			suite := shop.shell("suite", project.verify)
			suite.run(b)
			done.run(b) // it fills the sandbox's caches
			timeOnce(b, done, suite)
		})
	}
}

// tapRunner runs tests that each want the number in the file "round" to have reached their own.
const tapRunner = `set -- tests/*.t
echo TAP version 13
echo 1..$#
status=0
check() { if [ "$(cat round)" -ge "$2" ]; then echo "ok - $1"; else echo "not ok - $1"; status=1; fi; }
for test; do . "./$test"; done
exit $status`

// BenchmarkDoneInLargeCheckout times `done` among 100,000 tracked files of 2 KiB. The CPU time is ulika's own:
// what runs in the sandbox is not counted.
func BenchmarkDoneInLargeCheckout(b *testing.B) {
	sandboxtest.Need(b)
	shop := newCheckout(b, build(b, ulika))
	for n := range 100_000 {
		shop.write(fmt.Sprintf("src/part%d/%d.js", n/20, n), 1, func(int) string { return strings.Repeat("x", 2047) })
	}
	fix := func(n int) map[string]string {
		return map[string]string{
			"round":                           fmt.Sprint(n),
			fmt.Sprintf("tests/round%d.t", n): fmt.Sprintf("check round%d %[1]d", n),
		}
	}
	shop.writeAll(fix(0))
	shop.writeAll(map[string]string{"tests/run.sh": tapRunner})
	timeOnce(b, shop.done(b, "sh tests/run.sh", fix))
}

// timeOnce is for commands that are too slow for compare, which also runs them for their memory.
func timeOnce(b *testing.B, commands ...command) {
	b.Helper()
	seconds := make([]float64, len(commands))
	for b.Loop() {
		for i, c := range commands {
			took, cpu := c.run(b)
			seconds[i] = took.Seconds()
			b.ReportMetric(took.Seconds(), c.name+"-s")
			b.ReportMetric(cpu.Seconds(), c.name+"-cpu-s")
		}
	}
	b.ReportMetric(0, "ns/op")
	if len(commands) > 1 {
		b.ReportMetric(seconds[0]/seconds[1], "ratio")
	}
}

// A checkout is a project of a home. Its dir is the project's folder.
type checkout struct {
	workspace
	home workspace
}

func newCheckout(b *testing.B, program string) checkout {
	b.Helper()
	home := newWorkspace(b, program, 0, 0, "home = true")
	// The system's toolchains come first, since one that rustup keeps needs the real home folder.
	goRoot := strings.TrimSpace(string(must(exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output())))
	home.env = append(home.env, "PATH="+filepath.Join(goRoot, "bin")+":/usr/bin:"+os.Getenv("PATH"))
	return checkout{workspace{dir: home.project(b, "shop")}, home}
}

func (c checkout) writeAll(files map[string]string) {
	for name, content := range files {
		c.write(name, 1, func(int) string { return content })
	}
}

func (c checkout) shell(name, script string) command {
	return command{name: name, dir: c.dir, argv: []string{"sh", "-ec", script}, env: c.home.env}
}

// done returns the closing of a task. Before each, the last work is committed, a task is made and the next fix is written.
func (c checkout) done(b *testing.B, verify string, fix func(n int) map[string]string) command {
	round := 0
	done := c.shell("done", `exec "$0" done "$(cat .git/task)" --proof verify`).printing(b, "The owner sees ✅")
	done.argv = append(done.argv, c.home.program)
	done.before = func() {
		round++
		c.shell("", "git add -A; git -c user.name=bench -c user.email=bench@example.com commit -qm Work").run(b)
		start := c.home.ulika("new", "new", fmt.Sprint("Round ", round), "--src", "self", "--check", "it passes",
			"--verify", verify, "--expect", "exit:0")
		start.dir = c.dir
		start.run(b)
		c.writeAll(map[string]string{".git/task": fmt.Sprintf("M-%04d", round)})
		c.writeAll(fix(round))
	}
	return done
}
