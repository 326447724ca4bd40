package executor

import (
	"cmp"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
)

// In the sandbox a toolchain cannot write to the user's folder, and cannot download anything. So each is pointed at
// the project's cache for what it builds, and still finds what the user has downloaded. Most need nothing here:
// Go's modules, ~/.cargo/registry and the stores of pnpm and Yarn are read where they lie.

// cachedDownloads are what tools keep under XDG_CACHE_HOME and cannot make again with no network.
const cachedDownloads = `
Cypress ms-playwright ms-playwright-go electron node/corepack node-gyp prisma deno/npm deno/remote
pypoetry/virtualenvs pre-commit huggingface/hub torch/hub
coursier bazelisk zig/p`

// gradleFiles are the patterns for what Gradle needs from the user's own folder. It locks a file beside
// each distribution and each JDK, so those are linked one by one.
const gradleFiles = "gradle.properties init.gradle init.gradle.kts init.d jdks/* wrapper/dists/*/*/*"

// variable returns what the command would otherwise find in a variable.
func (e Executor) variable(name string) string { return command.Variable(e.Env, name) }

// usersFolder returns the folder that a variable names, or else its usual place in the user's home.
func (e Executor) usersFolder(variable, usual string) string {
	return cmp.Or(e.variable(variable), filepath.Join(e.Home, usual))
}

// toolchainVariables returns the variables that have each toolchain write to the cache or to the temporary folder.
func (e Executor) toolchainVariables(cache, temporary string) []string {
	env := []string{
		"XDG_CACHE_HOME=" + cache,
		"GOCACHE=" + filepath.Join(cache, "go-build"),
		"npm_config_cache=" + filepath.Join(cache, "npm"),
		"CCACHE_DIR=" + filepath.Join(cache, "ccache"),
		"UV_CACHE_DIR=" + filepath.Join(cache, "uv"),
		"GRADLE_USER_HOME=" + filepath.Join(cache, "gradle"),
	}
	if downloads := filepath.Join(e.usersFolder("GRADLE_USER_HOME", ".gradle"), "caches"); disk.Exists(downloads) {
		env = append(env, "GRADLE_RO_DEP_CACHE="+downloads)
	}
	if arguments := e.mavenArguments(temporary); arguments != "" {
		env = append(env, "MAVEN_ARGS="+arguments)
	}
	if e.movesCargoTarget() {
		// Cargo goes by files' times, so a build is never shared with another checkout, or with a copy.
		target := filepath.Join(cache, "cargo", disk.Name(e.Root))
		if e.Copy != nil {
			target = filepath.Join(temporary, "cargo")
		}
		env = append(env, "CARGO_TARGET_DIR="+target)
	}
	return env
}

// mavenArguments put an empty repository in front of the user's, for Maven to write to. It lasts for one command, or
// what `mvn install` had put there would hide the user's newer builds. Before 3.9 Maven does not read MAVEN_ARGS.
func (e Executor) mavenArguments(temporary string) string {
	var settings struct {
		Repository string `xml:"localRepository"`
	}
	if source, err := os.ReadFile(filepath.Join(e.Home, ".m2", "settings.xml")); err == nil {
		_ = xml.Unmarshal(source, &settings) // Maven itself reports a broken file
	}
	repository := cmp.Or(strings.TrimSpace(settings.Repository), "${user.home}/.m2/repository")
	repository = strings.NewReplacer("${user.home}", e.Home, "${env.HOME}", e.Home).Replace(repository)
	given := e.variable("MAVEN_ARGS")
	chosen := strings.Contains(given+e.variable("MAVEN_OPTS"), "maven.repo.local")
	if chosen || !disk.Exists(repository) || strings.ContainsAny(repository+temporary, " \t\n,") { // the variable has no quoting
		return ""
	}
	front := filepath.Join(temporary, "maven")
	return strings.TrimSpace(given + " -Dmaven.repo.local=" + front + " -Dmaven.repo.local.tail=" + repository)
}

// movesCargoTarget reports whether the user has Cargo build somewhere else than in each project.
func (e Executor) movesCargoTarget() bool {
	if target := e.variable("CARGO_TARGET_DIR"); target != "" {
		return filepath.IsAbs(target) && !e.writes(target)
	}
	settings, err := os.ReadFile(filepath.Join(e.usersFolder("CARGO_HOME", ".cargo"), "config.toml"))
	return err == nil && regexp.MustCompile(`(?m)^\s*(build\.)?target-dir\s*=`).Match(settings)
}

// linkDownloads has the cache lead to what the user has downloaded, which stays read-only in the sandbox.
// A command can put links of its own in the cache, so nothing here follows one out of it.
func (e Executor) linkDownloads(folder string) error {
	cache, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer cache.Close()
	linkMatches(cache, ".", e.usersFolder("XDG_CACHE_HOME", ".cache"), cachedDownloads)
	linkMatches(cache, "gradle", e.usersFolder("GRADLE_USER_HOME", ".gradle"), gradleFiles)
	return nil
}

// linkMatches links what matches some patterns in a folder of the user's, under the same names in a folder of the cache.
func linkMatches(cache *os.Root, into, from, patterns string) {
	for pattern := range strings.FieldsSeq(patterns) {
		matches, _ := filepath.Glob(filepath.Join(literalPattern(from), pattern)) // the patterns are valid
		for _, target := range matches {
			relative, err := filepath.Rel(from, target)
			if err != nil || strings.HasSuffix(target, ".lck") || strings.HasSuffix(target, ".lock") {
				continue
			}
			name := filepath.Join(into, relative)
			if old, _ := cache.Readlink(name); old == target {
				continue
			}
			// These fail if a command beside this one is making the same link, or if an earlier one has spoilt its own cache.
			_ = cache.MkdirAll(filepath.Dir(name), 0o700)
			_ = cache.RemoveAll(name)
			_ = cache.Symlink(target, name)
		}
	}
}
