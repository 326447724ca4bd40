package evidence

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/work/executor"
)

// BenchmarkCopy makes one copy of a checkout of 20,000 tracked files of 2 KiB, beside an ignored
// node_modules of 1,000 packages and 50,000 files. It must take under two seconds.
func BenchmarkCopy(b *testing.B) {
	must := func(err error) {
		if b.Helper(); err != nil {
			b.Fatal(err)
		}
	}
	root, err := filepath.EvalSymlinks(b.TempDir())
	must(err)
	fill := func(pattern string, folders, files, size int) {
		for folder := range folders {
			dir := filepath.Join(root, fmt.Sprintf(pattern, folder))
			must(os.MkdirAll(dir, 0o700))
			for file := range files {
				must(os.WriteFile(filepath.Join(dir, fmt.Sprint(file, ".js")), make([]byte, size), disk.Private))
			}
		}
	}
	fill("src/part%d", 1000, 20, 2048)
	fill("node_modules/package%d", 1000, 50, 0)
	must(os.WriteFile(filepath.Join(root, ".gitignore"), []byte("node_modules\n"), disk.Private))
	runner := command.Runner{Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.TempDir()}, Timeout: time.Minute}
	setup := exec.CommandContext(b.Context(), "sh", "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm files")
	setup.Dir, setup.Env = root, runner.Env
	must(setup.Run())

	site := Site{Root: root, Git: func(dir string) git.Repo { return git.At(runner, dir) }, Ours: func(string) bool { return false }}
	shop := &copier{Site: site, scratch: b.TempDir(), copy: &executor.Copy{}}
	for b.Loop() {
		_, err := shop.make(b.Context(), nil)
		must(err)
		b.StopTimer()
		for _, file := range []string{"src/part999/19.js", "node_modules/package999/49.js"} {
			_, err := os.Stat(filepath.Join(shop.root(), file))
			must(err)
		}
		disk.RemoveAll(shop.root())
		b.StartTimer()
	}
	if each := b.Elapsed() / time.Duration(b.N); each > 2*time.Second {
		b.Errorf("a copy took %v", each)
	}
}
