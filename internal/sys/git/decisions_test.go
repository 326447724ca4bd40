package git

import (
	"strings"
	"testing"

	"ulika/internal/sys/command"
)

func TestWhichCallsAreSparedTheSandbox(t *testing.T) {
	for args, want := range map[string]bool{
		"rev-parse HEAD": true, "-c a=b --git-dir x for-each-ref": true, "cat-file blob HEAD:a": true,
		"cat-file --filters HEAD:a": false, "status": false, "-c rev-parse commit": false, "log -1": false,
	} {
		if got := startsNoProgram(strings.Fields(args)); got != want {
			t.Errorf("%s: got %t", args, got)
		}
	}
}

func TestWhichCommitsWereMadeHere(t *testing.T) {
	for _, c := range []struct {
		entry, author string
		want          bool
	}{
		{"commit: fix", "me@x", true},
		{"commit (amend): fix", "other@x", true},
		{"cherry-pick: fix", "me@x", true},
		{"cherry-pick: fix", "other@x", false},
		{"cherry-pick: fast-forward", "me@x", false},
		{"rebase (pick): fix", "me@x", true},
		{"pull --rebase (continue): fix", "me@x", true},
		{"rebase (start): checkout main", "me@x", false},
		{"pull: Fast-forward", "me@x", false},
		{"reset: moving to commit", "me@x", false},
	} {
		made := madeCommits{}
		made.add("abc me@x " + c.entry + "\n")
		if got := made.has("abc", c.author); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestWhichBranchIsPlainlyUlikas(t *testing.T) {
	for _, c := range []struct {
		current, chosen string
		want            bool
	}{{"main", "", true}, {"trunk", "", true}, {"fix", "", false}, {"", "", false}, {"fix", "fix", true}, {"main", "fix", false}} {
		if got := isPlainlyOwn(c.current, c.chosen); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestWhichPathsHoldAFile(t *testing.T) {
	for files, want := range map[string]string{
		"": "", "NOW.md": "NOW.md", "tasks/a/b NOW.md": "tasks NOW.md", "tasks.md NOW.md.old a/tasks": "",
	} {
		if got := strings.Join(pathsWith([]string{"tasks", "NOW.md"}, strings.Fields(files)), " "); got != want {
			t.Errorf("%s: got %q", files, got)
		}
	}
}

func TestARemotesURLMeansTheSameInAnyFolder(t *testing.T) {
	for url, want := range map[string]string{
		"~/a.git": "/no/home/a.git", "../a.git": "/no/a.git", "./a:b": "/no/shop/a:b", "/no/a.git": "/no/a.git",
		"git@host:a/b.git": "git@host:a/b.git", "https://host/a": "https://host/a",
	} {
		if got := absoluteURL(url, "/no/shop", "/no/home"); got != want {
			t.Errorf("%s: got %s", url, got)
		}
	}
}

func TestAFailureLeavesOutGitsHints(t *testing.T) {
	err := failure([]string{"-c", "a=b", "push"}, command.Result{Reason: "exit 1", Output: "error: refused\nhint: pull first\n"})
	if err.Error() != "git push: exit 1: error: refused" {
		t.Error(err)
	}
}
