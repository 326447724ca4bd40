package check

import (
	"path"
	"slices"
	"strings"

	"ulika/internal/sys/text"
)

// A runner is one start of a test runner, with the wrappers taken off.
type runner struct {
	name      string
	arguments []string // those after the words that start it
}

// A syntax is what ulika knows of a program's options. Each field is a list of words.
type syntax struct {
	valued  string // the next word is their value
	filters string // they pick tests out
}

// syntaxOf has the test runners, and the programs that are looked through to find one.
func syntaxOf(program string) syntax {
	switch program {
	case "go", "gotestsum":
		return syntax{"-C -count -timeout -tags -p -parallel -coverprofile -coverpkg -covermode -ldflags -cpu -f --format --junitfile", "-run -skip"}
	case "pytest", "py.test":
		return syntax{"-c -n -p -o -W -r --tb --cov --cov-report --rootdir --junitxml --junit-xml --maxfail --timeout --color",
			"-k -m --deselect --ignore --ignore-glob --lf --last-failed"}
	case "unittest":
		return syntax{"-s -t", "-k -p --pattern"}
	case "django":
		return syntax{"-t -v --verbosity --settings --parallel", "-k -p --pattern --tag --exclude-tag"}
	case "jest", "vitest", "mocha", "tape", "bun", "deno", "npm-script":
		return syntax{"-c -r --config --require --reporter --reporters -R --timeout --root --maxWorkers --environment --pool",
			"-t -g -f --testNamePattern --test-name-pattern --testPathPattern --testPathPatterns --grep --fgrep --filter --changed --onlyChanged"}
	case "node":
		return syntax{"-C -r --conditions --env-file --import --loader --require --test-concurrency --test-reporter " +
			"--test-reporter-destination --test-timeout", "--test-name-pattern --test-skip-pattern --test-only"}
	case "cargo":
		return syntax{"-C -Z -j -F --color --config --features --manifest-path --target --profile --test-threads",
			"-p -E --package --test --lib --bin --doc --skip --exclude --filterset"}
	case "mvn", "mvnw":
		return syntax{"-f -s -T -P", "-Dtest -Dgroups -DexcludedGroups -pl --projects"}
	case "gradle", "gradlew":
		return syntax{"-p --project-dir", "--tests"}
	case "ctest":
		return syntax{"-j -C --test-dir --timeout --preset --output-junit", "-R -E -L -LE -I --tests-regex --exclude-regex --rerun-failed"}
	case "bats":
		return syntax{"-j -F --jobs --formatter", "-f --filter --filter-tags"}
	case "tox":
		return syntax{"-e -c", "-k"}
	case "make", "gmake":
		return syntax{valued: "-C -f"}
	case "env":
		return syntax{valued: "-C -u --chdir --unset"}
	case "nice":
		return syntax{valued: "-n"}
	case "timeout":
		return syntax{valued: "-k -s --kill-after --signal"}
	case "npm", "pnpm", "yarn":
		return syntax{valued: "-C -F -w --cwd --dir --filter --loglevel --prefix --workspace"}
	case "npx", "bunx":
		return syntax{valued: "-p --package"}
	case "python":
		return syntax{valued: "-W -X"}
	case "uv", "uvx", "poetry":
		return syntax{valued: "-C -P -p --directory --env-file --extra --from --group --package --project --python --with --with-requirements"}
	}
	return syntax{}
}

// runnerOf takes the wrappers off one simple command until it meets a test runner, or something else.
func runnerOf(words []string) (runner, bool) {
	for len(words) > 0 && isAssignment(words[0]) { // as after env
		words = words[1:]
	}
	if len(words) == 0 {
		return runner{}, false
	}
	name, arguments := programOf(words[0]), words[1:]
	options, rest := leadingOptions(name, arguments)
	verb, afterVerb := "", rest
	if len(rest) > 0 {
		verb, afterVerb = rest[0], rest[1:]
	}
	switch name {
	case "pytest", "py.test", "jest", "vitest", "mocha", "tape", "bats", "ctest", "tox", "gotestsum", "make", "gmake",
		"mvn", "mvnw", "gradle", "gradlew":
		return runner{name, arguments}, true
	case "go", "bun", "deno":
		return runner{name, afterVerb}, verb == "test"
	case "cargo":
		return runner{name, afterVerb}, verb == "test" || verb == "t" || verb == "nextest"
	case "manage.py", "django-admin", "django":
		return runner{"django", afterVerb}, verb == "test"
	case "python", "coverage":
		if verb == "run" {
			options, rest = leadingOptions(name, afterVerb)
		}
		if slices.Contains(options, "-m") && len(rest) > 0 && rest[0] == "unittest" {
			return runner{"unittest", rest[1:]}, true
		}
		return runnerOf(rest)
	case "node":
		if slices.Contains(options, "--test") {
			return runner{name, arguments}, true
		}
		return runnerOf(rest)
	case "npm", "yarn", "pnpm":
		return packageScript(name, rest)
	case "uv", "poetry", "pipenv", "pdm", "hatch":
		if verb == "run" {
			_, rest = leadingOptions(name, afterVerb)
			return runnerOf(rest)
		}
	case "timeout":
		return runnerOf(afterVerb)
	case "npx", "bunx", "uvx", "env", "cross-env", "nice", "time", "exec":
		return runnerOf(rest)
	}
	return runner{}, false
}

// packageScript finds the test script or the runner in the words after npm, yarn or pnpm.
func packageScript(manager string, words []string) (runner, bool) {
	if len(words) == 0 {
		return runner{}, false
	}
	_, rest := leadingOptions(manager, words[1:])
	switch verb := words[0]; {
	case verb == "t" || strings.HasPrefix(verb, "test"):
		return runner{"npm-script", words[1:]}, true
	case verb == "run" || verb == "run-script":
		return packageScript(manager, rest)
	case verb == "workspace" && len(rest) > 0:
		return packageScript(manager, rest[1:])
	case verb == "exec" || verb == "dlx":
		return runnerOf(rest)
	}
	return runnerOf(words) // yarn and pnpm run an installed program by its bare name
}

func isAssignment(word string) bool {
	name, _, assigns := strings.Cut(word, "=")
	return assigns && !strings.Contains(name, "/")
}

// programOf returns a program's name without its folder and version, as in .venv/bin/python3.12, pytest-3 and vitest@3.
func programOf(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	return strings.TrimRight(strings.TrimSuffix(name, ".js"), "0123456789.-")
}

// leadingOptions parts a program's first options, and Cargo's +toolchain, from the words after them.
func leadingOptions(program string, words []string) (options, rest []string) {
	known := syntaxOf(program)
	i := 0
	for i < len(words) && isOption(words[i]) {
		if text.OneOf(words[i], known.valued) || text.OneOf(words[i], known.filters) {
			i++
		}
		i++
	}
	i = min(i, len(words))
	return words[:i], words[i:]
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

func (r runner) isBuildTool() bool { return text.OneOf(r.name, "make gmake mvn mvnw gradle gradlew") }

// mayOnlyBuild reports whether it is a build tool none of whose targets is named for tests.
func (r runner) mayOnlyBuild() bool {
	return r.isBuildTool() && !slices.ContainsFunc(r.arguments, func(target string) bool {
		return !isOption(target) && (strings.Contains(target, "test") || text.OneOf(target, "check verify"))
	})
}

// selects reports whether the runner is told to run only some tests: by a filter, or by naming files, packages or tests.
func (r runner) selects() bool {
	const everything = "./... ... . ./ run discover test tests spec src"
	known := syntaxOf(r.name)
	for i := 0; i < len(r.arguments); i++ {
		argument := r.arguments[i]
		option, _, _ := strings.Cut(argument, "=")
		switch {
		case text.OneOf(option, known.filters), len(option) > 2 && text.OneOf(option[:2], known.filters): // as in -kname
			return true
		case text.OneOf(argument, known.valued):
			i++
		case isOption(argument) || r.isBuildTool():
		case !text.OneOf(argument, everything) && !text.OneOf(path.Clean(argument), everything):
			return true
		}
	}
	return false
}
