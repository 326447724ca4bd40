package testrunner

import (
	"path"
	"slices"
	"strings"
)

// Named reports whether a shell command runs a test runner: directly, behind a
// wrapper such as npx or timeout, or through a package's test script or make.
// Any make counts, since a target's name does not say what it runs.
func Named(command string) bool {
	return slices.ContainsFunc(commands(command), runsTests)
}

// valued lists, for the programs that are looked through, the options whose
// value is the next word and could be taken for a command.
var valued = map[string]string{
	"cargo":   "-C -Z --color --config",
	"env":     "-C -u --chdir --unset",
	"go":      "-C",
	"nice":    "-n",
	"node":    "-C -r --conditions --env-file --import --loader --require --test-concurrency --test-name-pattern --test-reporter --test-reporter-destination --test-timeout",
	"npm":     "-C -w --loglevel --prefix --workspace",
	"npx":     "-p --package",
	"pnpm":    "-C -F --dir --filter",
	"poetry":  "-C -P --directory --project",
	"python":  "-W -X",
	"timeout": "-k -s --kill-after --signal",
	"uv":      "-p --directory --env-file --extra --group --package --project --python --with --with-requirements",
	"uvx":     "-p --from --python --with",
	"yarn":    "--cwd",
}

// runsTests takes wrappers off one simple command until it meets a runner or
// something else.
func runsTests(words []string) bool {
	for len(words) > 0 {
		if name, _, ok := strings.Cut(words[0], "="); ok && !strings.Contains(name, "/") {
			words = words[1:]
			continue
		}
		name := program(words[0])
		options, rest := splitOptions(name, words[1:])
		var verb string
		var after []string
		if len(rest) > 0 {
			verb, after = rest[0], rest[1:]
		}
		switch name {
		case "pytest", "py.test", "jest", "vitest", "mocha", "tape", "make", "gmake":
			return true
		case "go":
			return verb == "test"
		case "cargo":
			return verb == "test" || verb == "t"
		case "python":
			if slices.Contains(options, "-m") && verb == "unittest" {
				return true
			}
			words = rest
		case "node":
			if slices.Contains(options, "--test") {
				return true
			}
			words = rest
		case "coverage":
			return verb == "run" && slices.Contains(after, "-m") && (slices.Contains(after, "pytest") || slices.Contains(after, "unittest"))
		case "npm", "yarn", "pnpm":
			_, words = splitOptions(name, after)
			switch {
			case verb == "t" || strings.HasPrefix(verb, "test"):
				return true
			case verb == "run" || verb == "run-script":
				if len(words) > 0 && strings.HasPrefix(words[0], "test") {
					return true
				}
			case verb == "workspace" && len(words) > 1:
				return strings.HasPrefix(words[1], "test")
			case verb != "exec" && verb != "dlx":
				words = rest // yarn and pnpm run an installed program by its bare name
			}
		case "uv", "poetry", "pipenv", "pdm", "hatch":
			if verb != "run" {
				return false
			}
			_, words = splitOptions(name, after)
		case "sh", "bash", "zsh":
			return len(options) > 0 && strings.HasSuffix(options[len(options)-1], "c") && Named(verb)
		case "timeout":
			words = after
		case "npx", "uvx", "env", "cross-env", "nice", "time", "exec", "if", "then", "else", "do", "{":
			words = rest
		default:
			return false
		}
	}
	return false
}

// program returns a program's name without its directory and version, as in
// .venv/bin/python3.12, pytest-3 and vitest@3.
func program(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	return strings.TrimRight(strings.TrimSuffix(name, ".js"), "0123456789.-")
}

// splitOptions parts a program's leading options, and cargo's +toolchain, from
// the words after them.
func splitOptions(name string, words []string) (options, rest []string) {
	i := 0
	for i < len(words) && (strings.HasPrefix(words[i], "-") || strings.HasPrefix(words[i], "+")) {
		if slices.Contains(strings.Fields(valued[name]), words[i]) {
			i++
		}
		i++
	}
	i = min(i, len(words))
	return words[:i], words[i:]
}

// commands splits a shell line into simple commands and those into words. It
// knows quotes and comments, so that what is only mentioned is not taken as run.
func commands(line string) [][]string {
	var (
		all   [][]string
		words []string
		word  []byte
		quote byte
	)
	line += "\n"
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			if i++; line[i] != '\n' {
				word = append(word, line[i])
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote = c
		case c == '#' && len(word) == 0:
			i += strings.IndexByte(line[i:], '\n') - 1
		case strings.IndexByte(" \t\n;&|()`", c) < 0:
			word = append(word, c)
		default:
			if len(word) > 0 {
				words, word = append(words, string(word)), word[:0]
			}
			if c != ' ' && c != '\t' && len(words) > 0 {
				all, words = append(all, words), nil
			}
		}
	}
	return all
}
