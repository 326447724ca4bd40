package testrunner

import (
	"slices"
	"strings"
)

// A name is the test's file, package or class, then its suites, then its title.
const (
	separator = " › "
	docTest   = " (doc-test)"
)

var (
	goSubtest  = pattern("/", `((?:Test|Fuzz|Example|Benchmark)[\pL\d_]*)/`)
	parameters = pattern("", `([\pL\d_]+)(?:\[.*\]|\(.*\)(?:\[.*\])?)$`)
)

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Title is a test's short name for a card. It stays the same if the test moves to another file.
func Title(name string) string {
	if i := strings.LastIndex(name, separator); i >= 0 {
		return name[i+len(separator):]
	}
	return name
}

// Group is the first part of a test's name: its file, package or class.
func Group(name string) string {
	group, _, _ := strings.Cut(name, separator)
	return group
}

// InSource is the part of a name that the test's source file spells, or "" if there is none.
func InSource(name string) string {
	title := Title(name)
	if strings.HasSuffix(title, docTest) {
		return ""
	}
	if m := goSubtest(title); m != nil {
		return m[1]
	}
	if m := parameters(title); m != nil {
		return m[1]
	}
	return title
}
