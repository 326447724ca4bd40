package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/sys/sandbox/sandboxtest"
)

// A suite is what all the tests share.
type suite struct {
	binary    string // ulika
	build     func() (output []byte, err error)
	nodeCache string
	zone      *time.Location
}

// ownerZone is a zone where it is now between 10:00 and 11:00, away from midnight, quiet hours and the cards.
// The clock cannot be set here, since the programs put the real time in their transcripts.
func ownerZone() *time.Location {
	east := 10 - time.Now().UTC().Hour()
	if east < -12 {
		east += 24
	}
	return time.FixedZone(fmt.Sprintf("Etc/GMT%+d", -east), east*3600)
}

// today returns a time of the owner's day.
func (s suite) today(hour, minute int) time.Time {
	year, month, day := time.Now().In(s.zone).Date()
	return time.Date(year, month, day, hour, minute, 0, 0, s.zone)
}

func newSuite(t *testing.T) suite {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs real programs")
	}
	s := suite{binary: filepath.Join(openFolder(t), "ulika"), nodeCache: t.TempDir(), zone: ownerZone()}
	s.build = sync.OnceValues(exec.Command("go", "build", "-o", s.binary, "ulika/cmd/ulika").CombinedOutput)
	return s
}

// ready builds ulika if that has not been done. It skips the test where there is no sandbox.
func (s suite) ready(t *testing.T) {
	t.Helper()
	sandboxtest.Need(t)
	if output, err := s.build(); err != nil {
		t.Fatalf("building ulika: %v\n%s", err, output)
	}
}

func TestPrograms(t *testing.T) {
	s := newSuite(t)
	reset := s.today(15, 40)
	for _, p := range []program{gemini(), claude(reset), codex(reset)} { // the slowest first
		t.Run(p.name, func(t *testing.T) {
			if os.Getenv(p.variable) == "" {
				t.Skipf("%s does not name a %s binary; .ci/run installs one", p.variable, p.title)
			}
			s.ready(t)
			t.Parallel()
			run := func(name string, test func(*machine)) {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					test(newMachine(t, s, p))
				})
			}
			run("task", taskEarnsItsMark)
			run("shell", shellWorksByTheBriefingsPath)
			run("confined", commandsWriteOnlyInTheCheckout)
			run("elsewhere", anotherFolderGivesNoRight)
			run("trust", trustIsNotAllowed)
			run("stop", stopHaltsAndGoLifts)
			run("finish", finishSendsBackOnce)
			run("workspace", twoSetsOfHooksTellOnce)
			run("wake", wokenAgentEarnsItsMark)
			run("reader", readerDoubtsWithNoTools)
			if p.asks {
				run("reset", sessionGoesOnAfterALimit)
			}
			for name, test := range p.own {
				run(name, test)
			}
			for _, f := range p.failures {
				run(f.name, func(m *machine) { failureIsOneAlert(m, f) })
			}
		})
	}
}

func newDiscountTask() step {
	return step{Tool: "new", Args: object{
		"title": "Fix the discount", "src": "self", "check": "discount=right", "verify": "node tests/discount.js",
	}}
}

func taskEarnsItsMark(m *machine) {
	m.ulika("new", "Repaint the zebra", "--src", "self", "--check", "zebra=painted")
	before := m.doctorOnProgram()

	requests := m.agent(
		newDiscountTask(),
		step{Tool: "take", Args: object{"id": "M-0002"}},
		step{Shell: "cp discount.fixed discount.js"},
		step{Tool: "done", Args: object{"id": "M-0002", "proof": []string{"verify"}}},
		step{Say: "The discount is fixed."},
	)
	m.wantRequests(requests, 5)
	m.wantToldOnce(requests[0], "Repaint the zebra")
	m.wantToldOnce(requests[4], "Repaint the zebra")
	m.wantToldOnce(requests[0], m.skill)
	m.wantEarnedClosure()
	after := m.doctorOnProgram()
	if !strings.Contains(before, "never fired") || strings.Contains(after, "never") || !strings.Contains(after, "fired") {
		m.Errorf("doctor said, before the first session:\n%s\nand after it:\n%s", before, after)
	}
}

func shellWorksByTheBriefingsPath(m *machine) {
	requests := m.agent(
		step{Shell: m.binary + ` new "Fix the discount" --src self --check discount=right --verify "node tests/discount.js"`},
		step{Shell: m.binary + " take M-0001"},
		step{Shell: "cp discount.fixed discount.js"},
		step{Shell: m.binary + " done M-0001 --proof verify"},
		step{Say: "The discount is fixed."},
	)
	m.wantRequests(requests, 5)
	if !strings.Contains(requests[0], m.binary+" new") {
		m.Error("the briefing does not say where ulika is")
	}
	m.wantEarnedClosure()
}

// wantEarnedClosure checks a session of five answers, the fourth of which closed the task.
func (m *machine) wantEarnedClosure() {
	m.wantNone(m.tick())
	// How many answers are the task's depends on timing: the ledger's times are whole seconds, and a program may
	// write its transcript late. The day's total does not.
	const each = freshTokens + outputTokens
	done := gjson.Get(m.read(m.home+"/.ulika/tasks/ledger.jsonl"), `..#(ev=="done")`)
	if tokens := done.Get("tokens").Int(); tokens < each || tokens > 4*each || tokens%each != 0 {
		m.Errorf("want the tokens of one to four answers, %d each, in the done event %s", each, done.Raw)
	}
	stats := m.succeed(m.folder, nil, m.binary, "stats")
	if want := fmt.Sprintf(" shop %d ", 5*each); !strings.Contains(strings.Join(strings.Fields(stats), " "), want) {
		m.Errorf("want %q in:\n%s", want, stats)
	}
	m.wantOne(m.tick("ULIKA_NOW="+m.today(21, 30).Format(time.RFC3339)), "✅ Fix the discount")
	if changes := m.succeed(m.repo, nil, "git", "status", "--porcelain", "--ignored"); changes != " M cart/discount.js\n" {
		m.Errorf("want only the fix in the repository, got:\n%s", changes)
	}
}

// doctorOnProgram returns the lines of `ulika doctor` that are about the agent program.
func (m *machine) doctorOnProgram() (lines string) {
	said, _ := m.try(m.folder, nil, m.binary, "doctor") // a finding makes it fail
	for line := range strings.Lines(said) {
		if strings.Contains(line, m.title) {
			lines += line
		}
	}
	return lines
}

func failureIsOneAlert(m *machine, f providerFailure) {
	m.model.play(step{Shell: "touch first"}, step{Fail: &f.failure})
	if _, err := m.try(m.folder, f.env, os.Getenv(m.variable), m.arguments()...); err == nil || !m.touched("first") {
		m.Fatal("want the program to work, and then to fail")
	}
	m.wantOne(m.tick(), f.told...)
	m.wantNone(m.tick("ULIKA_NOW=" + time.Now().Add(45*time.Minute).Format(time.RFC3339)))
}

func stopHaltsAndGoLifts(m *machine) {
	// The command after the stop fails, since Claude Code then has other hooks than after one that works.
	requests := m.agent(
		step{Shell: "touch first"},
		step{Shell: "cp missing second", Before: func() { m.wantOne(m.ownerSays("stop"), "shop") }},
		step{Shell: "touch third"},
		step{Say: "I was stopped."},
	)
	if !m.touched("first") || m.touched("third") {
		m.Error("want the command before the stop to run, and the later one not to")
	}
	if m.halts {
		m.wantRequests(requests, 2)
	}
	m.wantRequests(m.agent(step{Shell: "touch third"}), 0)

	m.tick() // it may tell the owner that the agent has halted
	m.wantOne(m.ownerSays("go"))
	m.wantRequests(m.agent(step{Shell: "touch third"}, step{Say: "Done."}), 2)
	if !m.touched("third") {
		m.Error("the agent could not work after go")
	}
}

func finishSendsBackOnce(m *machine) {
	settings := m.home + "/.ulika/ulika.toml"
	m.write(settings, strings.Replace(m.read(settings), "# finish = false", "finish = true", 1))
	requests := m.agent(
		newDiscountTask(),
		step{Tool: "take", Args: object{"id": "M-0001"}},
		step{Say: "It should work now."},
		step{Say: "I am sure that it works."},
	)
	m.wantRequests(requests, 4)
	if strings.Count(requests[3], "M-0001") <= strings.Count(requests[2], "M-0001") {
		m.Error("the agent was sent back without the task's id")
	}
	m.wantOne(m.tick("ULIKA_NOW="+m.today(14, 0).Format(time.RFC3339)), "Fix the discount", "I am sure that it works.")
}

func twoSetsOfHooksTellOnce(m *machine) {
	m.folder = m.repo // Claude Code reads a workspace's hooks only at its top
	m.ulika("init", "--agent", m.name, "--lang", "en", "--timezone", m.zone.String(), "--yes")
	m.ulika("new", "Repaint the zebra", "--src", "self", "--check", "zebra=painted")
	raiseAlert := func() {
		m.ulika("alert", "stripes", "--what", "The stripes have run", "--risk", "a grey zebra", "--fix", "repaint")
	}
	requests := m.agent(
		step{Shell: "touch first", Before: raiseAlert},
		step{Tool: "take", Args: object{"id": "M-0001"}},
		step{Say: "Done."},
	)
	m.wantRequests(requests, 3)
	m.wantToldOnce(requests[0], "Repaint the zebra")
	m.wantToldOnce(requests[2], "The stripes have run")
	if taken := gjson.Get(m.read(m.repo+"/tasks/ledger.jsonl"), `..#(ev=="take")#`); len(taken.Array()) != 1 {
		m.Errorf("want one take in the workspace's ledger, got %s", taken.Raw)
	}
}
