package evidence

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// How programs complain of what is no fault of the code. Each list has one phrase a line, in lower case.
const (
	missingRights = `read-only file system
readonly database
unable to open database file
operation not permitted
device or resource busy
no new privileges
owned by uid 0
address already in use`

	missingDownloads = `module lookup disabled
go: downloading
go: updates to go.mod needed
failed to download
failed to get ` + "`" + `
no matching package named
could not resolve dependencies
could not resolve all
in offline mode
could not resolve host
temporary failure in name resolution`

	missingFiles = `no such file
filenotfound
cannot find
exists`

	// missingNames are what old tests say after the code has been renamed.
	missingNames = `nameerror
importerror
has no attribute
is not a function
is not defined
does not provide an export
undefined reference
no rule to make target`
)

func complains(output, phrases string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc(strings.Split(phrases, "\n"), func(phrase string) bool { return strings.Contains(output, phrase) })
}

// missesFile reports whether a line of an output complains that a file or a folder of some name is not there.
func missesFile(output, name string) bool {
	for line := range strings.Lines(output) {
		if text.Holds(line, name) && complains(line, missingFiles) {
			return true
		}
	}
	return false
}

// withoutSkips leaves out the lines that say why a test was skipped, which is no cause of a failure.
func withoutSkips(output string) string {
	return strings.Join(keep(text.Lines(output), func(line string) bool { return !complains(line, "skipped") }), "\n")
}

var missingModule = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:No module named|Cannot find (?:module|package)|Failed to resolve import|Failed to load url|` +
		`cannot load such file --) ['"]?([\w@][\w-]*)|fatal error: ([\w-]+)[\w/.-]*: No such file|([\w-]+): command not found`)
})

// lackOf returns what a run that did not pass says that it lacks, as one of the ledger's reasons, or "".
func (r recheck) lackOf(ctx context.Context, finding proof.Finding) string {
	output := withoutSkips(finding.Output)
	switch {
	case finding.Withheld && r.Runner.Held == "":
		return ledger.NeedsTrust
	case finding.Code == 0 && !finding.Suite: // it ran through
	case complains(output, missingDownloads):
		return ledger.NotInstalled
	}
	if found := missingModule().FindStringSubmatch(output); found != nil && !r.wasOurs(ctx, cmp.Or(found[1:]...)) {
		return ledger.NotInstalled
	}
	// A read-only folder may be the cause of a failure whose words the check throws away.
	unexplained := r.copier == nil && finding.Sandboxed && finding.Code != 0 && output == "" && r.Check.Redirects()
	if unexplained || complains(output, missingRights) {
		return ledger.NotInCopy
	}
	return ""
}

// wasOurs reports whether the commit that closed the task had a file or a folder of some name, with any extension.
func (r recheck) wasOurs(ctx context.Context, name string) bool {
	if r.Control == "" {
		return false
	}
	files, _ := r.Git(r.Root).FilesAt(ctx, r.Control) // what cannot be listed has no such file
	return slices.ContainsFunc(files, func(file string) bool {
		return slices.Contains(strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/"), name)
	})
}

// BlamesSandbox reports whether an output complains of a right or a connection that it lacks.
func BlamesSandbox(output string) bool {
	return complains(output, missingRights) || complains(output, missingDownloads) ||
		complains(output, "connection refused\neconnrefused\nnetwork is unreachable\npermission denied")
}
