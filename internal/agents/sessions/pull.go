package sessions

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// PullRequestIn returns the address of the one pull request of a project's own that some words name, or "".
// It goes by the name of the repository alone, since a fork has another owner, and an ssh alias hides the host.
// With no remote on any host nothing tells, so every pull request counts.
func PullRequestIn(words string, remotes func() []string) string {
	const address = `https?://[\w.:-]+/([\w./~-]+)/(pulls?|merge_requests|pull-requests|pullrequest)/\d+`
	mentions := regexp.MustCompile(address).FindAllStringSubmatch(words, -1)
	if len(mentions) == 0 { // as mostly, so git is not asked
		return ""
	}
	names := hostedNames(remotes())
	var own []string
	for _, mention := range mentions {
		name := repositoryName(strings.TrimSuffix(mention[1], "/-"))
		if (len(names) == 0 || slices.Contains(names, name)) && !slices.Contains(own, mention[0]) {
			own = append(own, mention[0])
		}
	}
	if len(own) != 1 {
		return ""
	}
	return own[0]
}

// hostedNames returns the names of the repositories at those remotes that are on a host. For git, that is a colon before any slash.
func hostedNames(remotes []string) (names []string) {
	for _, remote := range remotes {
		before, rest, hasColon := strings.Cut(remote, ":")
		if hasColon && before != "file" && !strings.Contains(before, "/") {
			names = append(names, repositoryName(rest))
		}
	}
	return names
}

func repositoryName(address string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(address)), ".git")
}
