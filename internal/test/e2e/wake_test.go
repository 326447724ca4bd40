package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/wake"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
)

// In these tests nobody is at the desk: the tick starts the program, and the owner has only the phone.

// leaveDesk gives the timer the program's login, and has ulika know the project.
func (m *machine) leaveDesk(env ...string) {
	lines := slices.Concat(m.login, env, []string{"NODE_COMPILE_CACHE=" + m.nodeCache})
	m.write(m.home+"/.ulika/data/agent.env", strings.Join(lines, "\n")+"\n")
	m.ulika("new", "Repaint the zebra", "--src", "self", "--check", "zebra=painted")
	m.ulika("drop", "M-0001", "--why", "it likes its stripes")
	m.Cleanup(func() { // a supervisor ends a run whose record is gone
		disk.RemoveAll(m.local("woken"))
		disk.RemoveAll(m.local("reading"))
	})
}

// ownerAsksForTheFix returns the steps by which an agent makes the request a task, M-0002, and takes it.
func (m *machine) ownerAsksForTheFix() []step {
	m.wantOne(m.ownerSays("Fix the discount"), "wake")
	anchor, _, _ := strings.Cut(m.succeed(m.folder, nil, m.binary, "inbox"), " ")
	return []step{
		{Tool: "new", Args: object{
			"title": "Fix the discount", "src": "owner", "anchor": "msg:" + anchor,
			"check": "discount=right", "verify": "node cart/tests/discount.js",
		}},
		{Shell: m.binary + " take M-0002"},
	}
}

func fixTheDiscount() step { return step{Shell: "cp cart/discount.fixed cart/discount.js"} }

func closeTheTask() step {
	return step{Tool: "done", Args: object{"id": "M-0002", "proof": []string{"verify"}}}
}

// local returns a folder of the home's that is this machine's alone.
func (m *machine) local(name string) string {
	return filepath.Join(m.home, ".ulika/channels/ulika", name)
}

// await waits for something that another process does.
func (m *machine) await(happened func() bool) {
	m.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.requests()
			m.Fatal("it did not happen")
		}
	}
}

// permitWaits reports whether an agent has asked for a permission that the owner has not been shown.
func (m *machine) permitWaits() bool {
	waiting, _ := wake.Permits{Runs: wake.Store{Dir: m.local("woken")}}.Waiting(m.Context())
	return slices.ContainsFunc(waiting, func(permit wake.Permit) bool { return permit.Shown.Msg == "" })
}

// runEnded reports whether a run has ended that no tick has yet recorded.
func (m *machine) runEnded(store string) bool {
	runs := wake.Store{Dir: m.local(store)}
	for _, run := range runs.Live() {
		if !runs.Running(m.Context(), run) {
			end, output := runs.Ending(run)
			m.Logf("the run ended, %+v:\n%s", end, output)
			return true
		}
	}
	return false
}

// awaitAgent waits until the woken agent has ended or asks for a permission, and returns what the next tick sends.
func (m *machine) awaitAgent(env ...string) []string {
	m.Helper()
	m.await(func() bool { return m.permitWaits() || m.runEnded("woken") })
	return m.tick(env...)
}

// ownerAnswers waits for the agent to ask for a command, and gives the owner's word on it.
func (m *machine) ownerAnswers(shell, word string) {
	m.Helper()
	if m.wantOne(m.awaitAgent(), "waits for your permission", "\n"+shell); m.Failed() {
		m.requests()
		m.FailNow()
	}
	m.wantOne(m.ownerSays(word), map[string]string{"allow": "Allowed", "deny": "Denied"}[word])
}

func wokenAgentEarnsItsMark(m *machine) {
	m.leaveDesk()
	papers := m.makeFolder(m.home, "papers")
	m.write(m.folder+"/tax.go", "package cart\n")
	m.commit("Add the tax")
	goTool, err := exec.LookPath("go")
	m.must(err)
	build := goTool + " build cart/tax.go && node cart/tests/discount.js"
	const commit = "git add cart/discount.js cart/notes.txt && git commit -qm 'Fix the discount'"
	write := func(name string) string { return `node -e 'fs.writeFileSync("` + papers + "/" + name + `", "")'` }
	m.model.play(append(m.ownerAsksForTheFix(),
		step{Write: m.folder + "/notes.txt", Content: "A tenth off.", Before: m.wantServerOfTheRun},
		fixTheDiscount(),
		step{Shell: build},
		step{Shell: write("confined")},
		step{Shell: m.binary + " list && " + write("beside-a-verb")},
		step{Shell: write("allowed"), Unconfined: true},
		step{Shell: write("denied"), Unconfined: true},
		step{Shell: commit, Unconfined: m.asksToCommit},
		closeTheTask(),
		step{Say: "The discount is fixed."},
	)...)
	m.wantOne(m.ownerSays("wake"), m.title+" is starting in shop")

	if m.asks {
		m.ownerAnswers(write("allowed"), "allow")
		m.ownerAnswers(write("denied"), "deny")
		if m.asksToCommit {
			m.ownerAnswers(commit, "allow")
		}
		m.wantOne(m.awaitAgent(), "has finished", "✅ Fix the discount")
		m.wantOnly(papers, "allowed")
		if disk.Exists(m.home + "/.cache/go-build") {
			m.Error("the build wrote to the user's own cache")
		}
		if changes := m.succeed(m.repo, nil, "git", "status", "--porcelain", "--ignored"); changes != "" {
			m.Errorf("want the work committed, and nothing left behind, got:\n%s", changes)
		}
	} else {
		m.wantOne(m.awaitAgent(), "has finished", "✅ Fix the discount", "It was refused this", "node cart/tests/discount.js")
		m.wantOnly(papers)
	}

	requests := m.requests()
	m.wantRequests(requests, 12)
	m.wantToldOnce(requests[0], "ulika woke you")
	if m.asks {
		if strings.Count(requests[5], "discount=right") <= strings.Count(requests[4], "discount=right") {
			m.Error("the build did not pass in the sandbox")
		}
		m.wantToldOnce(requests[11], "the owner did not allow this")
	}
	if !m.touched("notes.txt") {
		m.Error("the agent could not edit its checkout")
	}
	if typed, _ := m.try(m.home, nil, "grep", "-rl", "woke you", ".ulika"); typed != "" {
		m.Errorf("the prompt was kept as the owner's typing, in %s", typed)
	}
}

// wantServerOfTheRun checks the variables of this machine's MCP server. By the run's own it is ended with the run.
// It is unconfined, so it must not be led to the cache that the agent's commands write to.
func (m *machine) wantServerOfTheRun() {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if arguments, _ := os.ReadFile(process + "/cmdline"); string(arguments) != m.binary+"\x00mcp\x00" {
			continue
		}
		variables, _ := os.ReadFile(process + "/environ") // another test's server may have ended
		if env := strings.Split(string(variables), "\x00"); command.Variable(env, "HOME") == m.home {
			if run, cache := command.Variable(env, "ULIKA_RUN"), command.Variable(env, "GOCACHE"); run == "" || cache != "" {
				m.Errorf("the MCP server has ULIKA_RUN=%s and GOCACHE=%s", run, cache)
			}
			return
		}
	}
	if len(processes) > 0 {
		m.Error("no MCP server runs")
	}
}

func sessionGoesOnAfterALimit(m *machine) {
	limit := m.failures[slices.IndexFunc(m.failures, func(f providerFailure) bool { return f.name == "limit" })]
	m.leaveDesk(limit.env...)
	m.model.play(append(m.ownerAsksForTheFix(), step{Shell: "echo half way $((6*7))"}, step{Fail: &limit.failure})...)
	m.wantOne(m.ownerSays("auto"), "start by themselves")
	m.wantOne(m.awaitAgent(), limit.told...)

	at := func(hour, minute int) string { return "ULIKA_NOW=" + m.today(hour, minute).Format(time.RFC3339) }
	m.model.play(fixTheDiscount(), step{Shell: `touch "$XDG_CACHE_HOME/built"`}, closeTheTask(), step{Say: "The discount is fixed."})
	m.tick(at(15, 39)) // the midday card
	if runs, _ := filepath.Glob(m.local("woken/live/*")); len(runs) > 0 {
		m.Fatal("an agent was started before the reset")
	}
	m.wantNone(m.tick(at(15, 41)))
	m.wantNone(m.awaitAgent(at(15, 42)))

	requests := m.requests()
	m.wantRequests(requests, 4)
	m.wantToldOnce(requests[0], "half way 42")
	if sessions, _ := filepath.Glob(m.local("sessions/*.json")); len(sessions) != 1 {
		m.Errorf("want one session, got %q", sessions)
	}
	if built, _ := filepath.Glob(m.home + "/.cache/ulika/agents/*/built"); len(built) != 1 {
		m.Error("the resumed session could not write to its cache")
	}
	m.wantOne(m.tick(at(21, 30)), "✅ Fix the discount", "2 starts today")
}

func withNoSandboxEachCommandAsks(m *machine) {
	bin := m.makeFolder(m.root, "bin")
	tools, err := filepath.Glob("/usr/bin/*")
	m.must(err)
	for _, tool := range tools {
		if name := filepath.Base(tool); !strings.HasPrefix(name, "socat") && !disk.Exists(filepath.Join(bin, name)) {
			m.must(os.Symlink(tool, filepath.Join(bin, name)))
		}
	}
	m.leaveDesk("PATH=" + bin)
	if said := m.doctorOnProgram(); !strings.Contains(said, "no sandbox without socat") {
		m.Errorf("doctor said:\n%s", said)
	}
	const build = `node -e 'fs.writeFileSync("cart/built", "")'`
	m.model.play(step{Shell: build}, step{Say: "I could not."})
	m.wantOne(m.ownerSays("wake shop"), "is starting")
	m.ownerAnswers(build, "deny")
	m.wantOne(m.awaitAgent(), "closed no task", "I could not.")
	if m.touched("built") {
		m.Error("the command ran")
	}
}

func untrustedFolderIsOneMessage(m *machine) {
	m.leaveDesk()
	m.must(os.Remove(m.home + "/.gemini/trustedFolders.json"))
	m.ownerAsksForTheFix()
	m.wantOne(m.ownerSays("wake"), "is starting")
	m.wantOne(m.awaitAgent(), "failed", "trusted")
	m.wantRequests(m.requests(), 0)
	if inbox := m.succeed(m.folder, nil, m.binary, "inbox"); !strings.Contains(inbox, "Fix the discount") {
		m.Errorf("the request is gone from the inbox: %s", inbox)
	}
}

func toolsFollowUlikaHome(m *machine) {
	office := m.makeFolder(m.home, "office")
	m.succeed(office, nil, m.binary, "init", "--lang", "en", "--timezone", m.zone.String())
	m.env = append(m.env, "ULIKA_HOME="+office)
	task := step{Tool: "new", Args: object{"title": "File the papers", "src": "self", "check": "filed"}}
	m.wantRequests(m.agent(task, step{Say: "Noted."}), 2)
	if made := gjson.Get(m.read(office+"/tasks/ledger.jsonl"), `..#(ev=="new").title`); made.Str != "File the papers" {
		m.Error("the task is not in the ledger that ULIKA_HOME names")
	}
}
