package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ulika/internal/sys/sandbox/sandboxtest"
)

// BenchmarkSandbox times a whole `ulika new` whose verify runs in the sandbox, and one whose verify is trusted.
// The difference has all that the sandbox costs, with its probe.
func BenchmarkSandbox(b *testing.B) {
	sandboxtest.Need(b)
	program := build(b, ulika)
	for _, c := range []struct {
		name, verify string
		rounds       int
	}{
		{"command", "true", 101},
		{"suite", "go test -count=1 ./...", 21},
	} {
		b.Run(c.name, func(b *testing.B) {
			sandboxed, trusted := newWithVerify(b, program, c.verify, false), newWithVerify(b, program, c.verify, true)
			compare(b, c.rounds, sandboxed, trusted)
		})
	}
}

// newWithVerify returns a `ulika new` in a Go project of its own. It has run once, so the caches are warm.
func newWithVerify(b *testing.B, program, verify string, trusted bool) command {
	b.Helper()
	home := newWorkspace(b, program, 0, 0, "home = true")
	shop := workspace{dir: home.project(b, "shop")}
	shop.write("go.mod", 1, func(int) string { return "module shop\n\ngo 1.21" })
	shop.write(".gitignore", 1, func(int) string { return "passed" })
	for n := range 4 {
		shop.write(fmt.Sprintf("part%d/part_test.go", n), 1, func(int) string {
			return "package part\n\nimport \"testing\"\n\n" +
				`func TestFile(t *testing.T) { if t.TempDir() == "" { t.Fail() } }`
		})
	}
	inShop := func(name string, args ...string) command {
		c := home.ulika(name, args...)
		c.dir = shop.dir
		return c
	}
	// The file shows that the verify passed, and whether it could write outside its checkout.
	verify += " && if test -w ~; then echo trusted; else echo sandboxed; fi > passed"
	name := "sandboxed"
	if trusted {
		name = "trusted"
		inShop("", "trust", verify).run(b)
	}
	c := inShop(name, "new", "Fix the pay button", "--src", "self", "--check", "it passes", "--expect", "exit:0", "--timeout", "10m",
		"--verify", verify)
	c.did = func(out string) {
		if got, _ := os.ReadFile(shop.dir + "/passed"); strings.TrimSpace(string(got)) != name {
			b.Fatalf("the verify did not pass as %s, but wrote %q: %s", name, got, out)
		}
		must(0, os.Remove(shop.dir+"/passed"))
	}
	c.run(b)
	return c
}
