package config

import (
	"path/filepath"
	"slices"
	"testing"

	"ulika/internal/sys/disk"
)

func writeAll(t *testing.T, dir string, files map[string]string) {
	for name, content := range files {
		if err := (disk.Disk{}).Overwrite(filepath.Join(dir, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestThePasswordGoesOnlyToTheHomesServer(t *testing.T) {
	const own, other = "[runs]\nserver = 'http://127.0.0.1:4096'", "home = true\n[runs]\nserver = 'http://127.0.0.1:4097'"
	home := t.TempDir()
	writeAll(t, home, map[string]string{".ulika/ulika.toml": own, "same/ulika.toml": own, "other/ulika.toml": other})
	env := func(name string) string {
		return map[string]string{"HOME": home, "OPENCODE_SERVER_PASSWORD": "dummy"}[name]
	}
	for dir, want := range map[string]string{".ulika": "dummy", "same": "dummy", "other": ""} {
		w, err := LoadForAgent(filepath.Join(home, dir), env, disk.Disk{})
		if err != nil {
			t.Fatal(err)
		}
		if got := w.Env("OPENCODE_SERVER_PASSWORD"); got != want {
			t.Errorf("%s gets %q, want %q", dir, got, want)
		}
	}
}

func TestGitGetsNoProgramFromData(t *testing.T) {
	dir := t.TempDir()
	writeAll(t, dir, map[string]string{
		"data/path":      "/planted",
		"data/proof.env": "LD_PRELOAD=/planted.so\nGIT_SSH_COMMAND=planted\nHOME=/planted\nPATH=/planted\nSSH_AUTH_SOCK=/dummy\n",
		"data/proxy":     `{"HTTPS_PROXY": "http://proxy.example", "NO_PROXY": "*", "LD_PRELOAD": "/planted.so"}`,
	})
	env := func(name string) string { return map[string]string{"HOME": "/home/dummy", "PATH": "/usr/bin"}[name] }
	got := slices.DeleteFunc(Load(dir, env, disk.Disk{}).gitEnv(), func(variable string) bool {
		return variable == "https_proxy=http://proxy.example" || variable == "no_proxy=*"
	})
	want := []string{"HOME=/home/dummy", "PATH=/usr/bin", "HTTPS_PROXY=http://proxy.example", "NO_PROXY=*"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
