package git_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/git"
	"ulika/internal/sys/git/gittest"
)

// oddSettings are all at once what people have in their config.
const oddSettings = `
add.ignoreErrors=true branch.live.mergeOptions=--squash color.ui=always color.diff=always color.status=always color.grep=always
column.ui=always commit.cleanup=strip commit.gpgSign=true commit.template=/nowhere commit.verbose=true
core.abbrev=5 core.autocrlf=true core.commentChar=c core.ignoreStat=true core.pager=false core.quotePath=true core.safecrlf=true
core.splitIndex=true core.untrackedCache=true diff.external=false diff.ignoreSubmodules=all diff.mnemonicPrefix=true diff.noprefix=true
diff.orderFile=/nowhere diff.relative=true diff.renames=copies feature.manyFiles=true fetch.prune=true fetch.pruneTags=true
format.pretty=oneline gpg.program=false grep.patternType=fixed i18n.commitEncoding=KOI8-R i18n.logOutputEncoding=UTF-16
log.abbrevCommit=true log.date=relative log.decorate=full log.follow=true log.showRoot=false log.showSignature=true
merge.autoStash=true merge.conflictStyle=diff3 merge.ff=only merge.log=true merge.verifySignatures=true pull.twohead=ours
push.default=nothing push.followTags=true push.gpgSign=true push.recurseSubmodules=only remote.origin.mirror=true rerere.enabled=true
status.branch=true status.relativePaths=true status.short=true status.showStash=true status.showUntrackedFiles=no submodule.recurse=true`

// withOddSettings runs a test with the system's git and with a new one. The settings apply from when it calls set.
func withOddSettings(t *testing.T, test func(m *machine, set func())) {
	var config string
	for setting := range strings.FieldsSeq(oddSettings) {
		key, value, _ := strings.Cut(setting, "=")
		last := strings.LastIndex(key, ".")
		config += fmt.Sprintf("[%s]\n%s = %s\n", key[:last], key[last+1:], value)
	}
	run := func(m *machine) {
		m.git("branch", "-m", "live")
		m.git("config", "--global", "include.path", "odd")
		test(m, func() { m.write("odd", config) })
	}
	t.Run("the system's git", func(t *testing.T) { run(newMachine(t)) })
	t.Run("a new git", func(t *testing.T) { run(machineWith(t, gittest.NewPath(t), gittest.Reftable+gittest.SHA256)) })
}

func TestNoSettingChangesWhatIsRead(t *testing.T) {
	withOddSettings(t, func(m *machine, set func()) {
		const odd = `счёт "1".txt`
		first := m.git("rev-parse", "HEAD")
		m.git("checkout", "-qb", "fix")
		m.write("shop/web/"+odd, "two\n")
		m.git("add", ".")
		m.git("commit", "-qm", "second")
		second := m.git("rev-parse", "HEAD")
		m.write("shop/a.txt", "changed\n")
		m.write("shop/web/new.txt", "new\n")
		set()

		ctx, repo := m.Context(), git.At(command.Runner{Env: m.env, Timeout: time.Minute}, m.shop+"/web")
		m.want("the main branch", repo.MainBranch(ctx), "live")
		m.want("uncommitted", fmt.Sprint(repo.Uncommitted(ctx)), "[a.txt] [web/new.txt] <nil>")
		m.want("tracked", fmt.Sprint(repo.Tracked(ctx, ".")), "["+odd+"] <nil>")
		m.want("changed", fmt.Sprint(repo.Changed(ctx, first, second)), "[web/"+odd+"] <nil>")
		m.want("touched", fmt.Sprint(repo.Touched(ctx, []string{first, second})), "[a.txt web/"+odd+"] <nil>")
		m.want("touching", repo.Touching(ctx, first, second, []string{odd}, 5), []string{second})
		m.want("arrivals", fmt.Sprint(repo.Arrivals(ctx, first, m.shop)), "["+second+"] [] <nil>")
	})
}

func TestNoSettingChangesWhatIsCommittedOrSynced(t *testing.T) {
	withOddSettings(t, func(m *machine, set func()) {
		m.git("init", "-q", "--bare", "../origin.git")
		m.git("remote", "add", "origin", "../origin.git")
		m.git("tag", "-am", "not for origin", "private")
		m.git("checkout", "-qb", "theirs")
		m.write("shop/a.txt", "one\ntheirs\n")
		m.git("commit", "-qam", "theirs")
		m.git("push", "-q", "origin", "theirs:live")
		m.git("checkout", "-q", "live")
		m.write("union", "a.txt merge=union\n")
		m.git("update-index", "--assume-unchanged", "a.txt") // as core.ignoreStat leaves it
		set()

		ctx, repo := m.Context(), m.repo(git.Limits{})
		m.commit(repo, "one\nours\n")
		m.commit(repo, "one\nours\nagain\n")
		upstream := repo.Upstream(ctx, "live")
		theirs, err := repo.Fetch(ctx, upstream)
		m.must(err)
		m.must(repo.Merge(ctx, theirs, "chore: merge", m.home+"/union"))
		m.must(repo.Push(ctx, upstream))

		m.must(os.Remove(m.home + "/odd"))
		m.want("the tags", m.git("tag"), "private")
		m.shop = m.home + "/origin.git"
		m.want("origin's refs", m.git("for-each-ref", "--format=%(refname)"), "refs/heads/live")
		m.want("its text", m.git("show", "live:a.txt"), "one\nours\nagain\ntheirs")
		m.want("its commits", m.git("log", "--first-parent", "--format=%s|%b|%e", "live"),
			"chore: merge||\nchore: record||\nchore: record||\nstart||")
	})
}

func TestWhatTheUserIgnoresEverywhereStaysOutOnlyOfASharedRepository(t *testing.T) {
	m := newMachine(t)
	m.write(".config/git/ignore", "tasks/\n")
	m.write("shop/tasks/proof.txt", "ok\n")
	for _, alone := range []bool{false, true} {
		committed, err := m.repo(git.Limits{}).Commit(t.Context(), git.Change{Message: "chore: record", Whole: []string{"tasks"}, Alone: alone})
		m.must(err)
		m.want("committed", committed, alone)
	}
}
