package executor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
)

// executorWithFiles returns an executor for a project in a new home folder, which holds some files.
func executorWithFiles(t *testing.T, files map[string]string, env ...string) Executor {
	t.Helper()
	home := t.TempDir()
	for name, content := range files {
		if err := (disk.Disk{}).Write(filepath.Join(home, name), []byte(content), disk.Public); err != nil {
			t.Fatal(err)
		}
	}
	return Executor{Runner: command.Runner{Env: env}, Machine: Machine{Home: home}, Project: "shop", Root: filepath.Join(home, "shop")}
}

func TestTheCacheLeadsToDownloadsAndNotToBuildsOrLocks(t *testing.T) {
	linked := map[string]string{
		".cache/ms-playwright/chromium/chrome":              "ms-playwright/chromium/chrome",
		".cache/node/corepack/v1/pnpm":                      "node/corepack/v1/pnpm",
		".cache/pypoetry/virtualenvs/shop/pyvenv.cfg":       "pypoetry/virtualenvs/shop/pyvenv.cfg",
		".gradle/wrapper/dists/g-bin/hash/gradle/bin/start": "gradle/wrapper/dists/g-bin/hash/gradle/bin/start",
		".gradle/wrapper/dists/g-bin/hash/g-bin.zip.ok":     "gradle/wrapper/dists/g-bin/hash/g-bin.zip.ok",
	}
	files := map[string]string{".cache/go-build/README": "", ".gradle/wrapper/dists/g-bin/hash/g-bin.zip.lck": ""}
	for name := range linked {
		files[name] = name
	}
	e, cache := executorWithFiles(t, files), t.TempDir()
	if err := os.Mkdir(cache+"/ms-playwright", 0o700); err != nil { // from a run before the user had a browser
		t.Fatal(err)
	}
	if err := e.linkDownloads(cache); err != nil {
		t.Fatal(err)
	}
	for users, ours := range linked {
		if got, err := os.ReadFile(filepath.Join(cache, ours)); string(got) != users {
			t.Errorf("%s: %q, %v", ours, got, err)
		}
	}
	if disk.Exists(cache+"/go-build") || disk.Exists(cache+"/gradle/wrapper/dists/g-bin/hash/g-bin.zip.lck") {
		t.Error("something that a tool must write to is linked")
	}
}

func TestALinkThatACommandLeftInTheCacheIsNotFollowed(t *testing.T) {
	e, cache := executorWithFiles(t, map[string]string{".cache/node/corepack/x": "", "papers/corepack/letter": "mine"}), t.TempDir()
	if err := os.Symlink(e.Home+"/papers", cache+"/node"); err != nil {
		t.Fatal(err)
	}
	if err := e.linkDownloads(cache); err != nil || !disk.Exists(e.Home+"/papers/corepack/letter") {
		t.Errorf("the user's file is gone, or: %v", err)
	}
}

func TestToolchainVariables(t *testing.T) {
	const ownRepository = "<settings><localRepository>${user.home}/jars</localRepository></settings>"
	const chained = "-Dmaven.repo.local=/tmp/maven -Dmaven.repo.local.tail="
	for _, c := range []struct {
		file, content, given string
		name, want           string // a variable and how it begins, or "" if it is not set
	}{
		{name: "MAVEN_ARGS"},
		{name: "CARGO_TARGET_DIR"},
		{name: "GRADLE_RO_DEP_CACHE"},
		{file: ".gradle/caches/x", name: "GRADLE_RO_DEP_CACHE", want: "~/.gradle/caches"},
		{file: ".m2/repository/x", given: "MAVEN_ARGS=-B", name: "MAVEN_ARGS", want: "-B " + chained + "~/.m2/repository"},
		{file: ".m2/repository/x", given: "MAVEN_OPTS=-Dmaven.repo.local=.m2", name: "MAVEN_ARGS"},
		{file: ".m2/settings.xml", content: ownRepository, name: "MAVEN_ARGS", want: chained + "~/jars"},
		{file: ".cargo/config.toml", content: "[build]\ntarget-dir = '/builds'", name: "CARGO_TARGET_DIR", want: "/cache/cargo/"},
		{file: ".cargo/config.toml", content: "[build]\n# target-dir = '/builds'", name: "CARGO_TARGET_DIR"},
		{given: "CARGO_TARGET_DIR=/builds", name: "CARGO_TARGET_DIR", want: "/cache/cargo/"},
		{given: "CARGO_TARGET_DIR=out", name: "CARGO_TARGET_DIR"},
	} {
		files := map[string]string{"jars/x": ""}
		if c.file != "" {
			files[c.file] = c.content
		}
		e := executorWithFiles(t, files, c.given)
		env, got := e.toolchainVariables("/cache", "/tmp"), ""
		if i := slices.IndexFunc(env, func(v string) bool { return strings.HasPrefix(v, c.name+"=") }); i >= 0 {
			got = strings.ReplaceAll(strings.TrimPrefix(env[i], c.name+"="), e.Home, "~")
		}
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
