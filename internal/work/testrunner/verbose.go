package testrunner

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Verbose gives the variables to add to env, so that runners name every test
// without a change to the command. They keep the options that the user has set.
func Verbose(env []string) []string {
	goFlags := lookup(env, "GOFLAGS")
	if goFlags == "" { // the variable would hide what `go env -w` has stored
		stored, _ := os.ReadFile(goEnvFile(env)) // most users have none
		goFlags = lookup(strings.Split(string(stored), "\n"), "GOFLAGS")
	}
	return []string{
		// Only go test knows -test.v. With -v, go build and go run would list packages too.
		"GOFLAGS=" + strings.TrimSpace(goFlags+" -test.v"),
		"PYTEST_ADDOPTS=" + strings.TrimSpace(lookup(env, "PYTEST_ADDOPTS")+" -rfEp"),
	}
}

// goEnvFile is where go looks for its stored settings, or "".
func goEnvFile(env []string) string {
	file := lookup(env, "GOENV")
	home := lookup(env, "HOME")
	config := lookup(env, "XDG_CONFIG_HOME")
	switch {
	case file == "off":
		return ""
	case file != "":
		return file
	case config != "" && runtime.GOOS != "darwin":
		return filepath.Join(config, "go", "env")
	case home == "":
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "go", "env")
	}
	return filepath.Join(home, ".config", "go", "env")
}

// lookup gives a variable's last value, which is the one that holds.
func lookup(env []string, name string) string {
	found := ""
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			found = value
		}
	}
	return found
}
