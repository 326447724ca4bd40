package wake

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents"
	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
	"ulika/internal/agents/sessions"
	"ulika/internal/agents/tokens"
	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/secret"
	"ulika/internal/work/executor"
	"ulika/internal/work/projects"
	"ulika/ledger"
)

const (
	// deskFor is how long after a turn at the terminal its owner is taken to be there still.
	deskFor = 15 * time.Minute
	// limitGuess is how long a usage limit is waited out when its program does not say.
	limitGuess = 2 * time.Hour
)

// A Waker starts agents in one workspace.
type Waker struct {
	Store     Store
	Launch    Launcher
	Workspace *config.Workspace
	Projects  projects.Projects
	Sessions  sessions.Board
	Tokens    tokens.Meter
	Secrets   secret.Set
	Ours      func(path string) bool // ulika's own files are nobody's uncommitted work
}

// A Scene is what a Waker knows at one moment, for any number of plans.
type Scene struct {
	Waker
	State *ledger.State // read with ledger.Recent
	Now   time.Time
	Work  []Work // the owner's

	runs     []Run
	sessions []sessions.Session
}

// Look reads the runs and the sessions.
func (w Waker) Look(state *ledger.State, now time.Time) *Scene {
	return &Scene{Waker: w, State: state, Now: now, Work: OwnersWork(state, now), runs: w.Store.All(), sessions: w.Sessions.List()}
}

// A Plan is a run that could be started, or why it is not.
type Plan struct {
	Run
	Work  Work
	Hold  Hold
	Title string // of its program
	// AfterCrash is set if auto gave the work up after a run whose program failed.
	AfterCrash bool

	agent  string            // the name under which it takes tasks
	path   string            // of its program, or "" if that is not installed
	runner executor.Executor // of its project
	since  string            // the run after which a hold is news again: mostly the latest in its place
}

// Plan works out the run for some work. With an order, it is at the owner's word.
func (s *Scene) Plan(ctx context.Context, work Work, order Order) Plan {
	w := s.Workspace
	place := s.Projects.Workplace(ctx, work.Project, work.Folder, work.Task)
	plan := Plan{Work: work, agent: place.Agent, runner: place.Runner}
	plan.Run = Run{Project: place.Project, Folder: place.Folder, Order: order, Started: s.Now, Until: s.Now.Add(w.Agents.RunFor)}
	session := s.sessionFor(work, place, plan.ByOwner())
	s.chooseProgram(&plan, session)
	for _, other := range s.Work {
		if other.place() == work.place() || other.Key == work.Key {
			plan.Run.Work = append(plan.Run.Work, other.Key)
		}
	}
	onQuestion := false
	for _, run := range s.runs {
		if run.place() == plan.place() {
			plan.since = run.ID
			onQuestion = run.OnQuestion && slices.Contains(run.Work, work.Key)
		}
	}
	idle, gaveUpAt := idleRuns(s.runs, work)
	situation := Situation{
		Asked:        plan.ByOwner(),
		Stopped:      s.State.Stopped(place.Project),
		BadSettings:  w.Broken != nil,
		Unplaced:     place.Unclear,
		NoCheckout:   place.Folder == "",
		NoProgram:    plan.path == "",
		Running:      slices.ContainsFunc(s.runs, func(run Run) bool { return run.Ended.IsZero() && run.place() == plan.place() }),
		AtWork:       !place.Unclear && s.someoneAtWork(plan),
		Quiet:        w.Quiet.Holds(s.Now),
		DayOff:       w.Quiet.DaysOff.After(s.Now, 0).After(s.Now),
		Starts:       StartsOn(s.runs, s.Now),
		StartsPerDay: w.Agents.StartsPerDay,
		DailyTokens:  w.DailyTokens,
		IdleRuns:     idle,
		OnQuestion:   onQuestion,
	}
	situation.Limited, situation.Refused = s.cutOff(plan.Program)
	if w.DailyTokens > 0 {
		situation.Tokens = s.Tokens.Totals().Days(s.Now, 1).Total().Tokens
	}
	if Decide(situation) == "" { // only now is git asked
		plan.Tidy = s.isTidy(ctx, plan, place, session)
		situation.Uncommitted = !plan.Tidy
	}
	plan.Hold = Decide(situation)
	if plan.Hold == GaveUp { // runs for other work do not make that news again
		plan.since = gaveUpAt
		plan.AfterCrash = slices.ContainsFunc(s.runs, func(run Run) bool { return run.ID == gaveUpAt && run.Crashed() })
	}
	return plan
}

// someoneAtWork reports whether an agent works in a run's place. Auto also waits for one that was there a moment ago.
func (s *Scene) someoneAtWork(plan Plan) bool {
	hooked := false
	for _, session := range s.sessions {
		if session.Project != plan.Project || plan.Project == "" && session.Folder != "" && !disk.Within(plan.Folder, session.Folder) {
			continue
		}
		state, _ := session.Now(s.Now)
		lately := s.Now.Sub(session.Heard).Abs() < deskFor
		if state == sessions.Working || state == sessions.Waiting || state == sessions.Idle && lately && !plan.ByOwner() {
			return true
		}
		hooked = hooked || lately
	}
	// An agent with no hooks shows only in the ledger.
	return !hooked && !plan.ByOwner() && slices.ContainsFunc(s.State.Open(ledger.Task), func(task *ledger.Item) bool {
		return task.Project() == plan.Project && s.State.InWork(task, s.Now) && s.Now.Sub(task.Touched).Abs() < deskFor
	})
}

// cutOff reports whether a program's model is known to refuse: for a usage limit, or until the owner mends something.
func (s *Scene) cutOff(program string) (limited, refused bool) {
	users := slices.DeleteFunc(slices.Clone(s.sessions), func(session sessions.Session) bool { return string(session.Program) != program })
	for _, session := range sessions.Refused(users, s.Now) {
		switch failure := session.Failure; {
		case failure.Cause != facts.Limit:
			refused = true
		case !failure.Resets.IsZero() || s.Now.Sub(failure.At) < limitGuess:
			limited = true
		}
	}
	return limited, refused
}

// sessionFor returns the session that knows the work, or the zero one: that which holds the task, else one that was cut short.
func (s *Scene) sessionFor(work Work, place projects.Workplace, asked bool) sessions.Session {
	var candidates []sessions.Session
	for _, task := range []*ledger.Item{work.Task, s.subjectOf(work.Task)} {
		if task == nil {
			continue
		}
		for _, session := range s.sessions {
			if !session.Took[task.Label].IsZero() {
				candidates = append(candidates, session)
			}
		}
		candidates = append(candidates, sessions.Holders(s.sessions, task)...)
	}
	if i := slices.IndexFunc(s.sessions, func(session sessions.Session) bool { return session.Project == place.Project }); i >= 0 {
		latest := s.sessions[i]
		if (latest.State == sessions.CutOff || latest.State == sessions.Halted) && (asked || latest.Run != "") {
			candidates = append(candidates, latest)
		}
	}
	for _, session := range candidates {
		failedBefore := slices.ContainsFunc(s.runs, func(run Run) bool { return run.Resumes == session.ID && run.Unheard && run.Cause == Failed })
		inPlace := place.Folder != "" && disk.Within(place.Folder, session.Folder) && git.Locate(session.Folder) == git.Locate(place.Folder)
		if inPlace && !failedBefore && !session.StandsIn() {
			return session
		}
	}
	return sessions.Session{}
}

// subjectOf returns the task that was waiting on the question which a task carries out, or nil.
func (s *Scene) subjectOf(task *ledger.Item) *ledger.Item {
	if task == nil {
		return nil
	}
	for _, ask := range s.State.Matches(task.Origin().Ask) {
		return s.State.Subject(ask)
	}
	return nil
}

// chooseProgram sets what a plan runs.
func (s *Scene) chooseProgram(plan *Plan, session sessions.Session) {
	if argv := s.Workspace.Agents.Command; len(argv) > 0 {
		plan.Program = filepath.Base(argv[0])
		plan.Title = plan.Program
		plan.path = s.Find(argv[0], plan.Folder)
		return
	}
	chosen := s.Program(plan.Project, string(session.Program))
	plan.Program = chosen.Name()
	plan.Title = chosen.Title()
	if string(session.Program) == chosen.Name() {
		plan.Resumes = session.ID
		plan.Folder = session.Folder // some programs know a session only in its own folder
		plan.agent = session.Agent
	}
	plan.path = s.Find(chosen.Name(), plan.Folder)
}

// Program returns the agent program for a project: that of the settings, else of the session, else the last one used there.
func (s *Scene) Program(project, ofSession string) program.Program {
	names := []string{s.Workspace.Agents.Program, ofSession}
	for _, session := range s.sessions {
		if session.Project == project {
			names = append(names, string(session.Program))
		}
	}
	for _, session := range s.sessions {
		names = append(names, string(session.Program))
	}
	for _, installed := range agents.All() {
		if s.Find(installed.Name(), "") != "" {
			names = append(names, installed.Name())
		}
	}
	for _, name := range names {
		if found, known := agents.Find(name); known && name != "" {
			return found
		}
	}
	return agents.Default()
}

// Find returns where a woken agent's program is, or "". A relative path is from the folder where it runs.
func (w Waker) Find(name, folder string) string {
	if !strings.Contains(name, "/") {
		path := command.Variable(w.Workspace.AgentEnv(), "PATH")
		return cmp.Or(command.OnPath(func(string) string { return path }, name)...)
	}
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		name = filepath.Join(w.Workspace.Env("HOME"), rest)
	} else if !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	found, _ := exec.LookPath(name) // it is "" for what cannot be run
	return found
}

// specOf says how a plan's program is started.
func (s *Scene) specOf(plan Plan, id string) Spec {
	settings := s.Workspace.Agents
	var launch program.Launch
	var cache program.Cache
	if len(settings.Command) > 0 {
		launch.Args = settings.Command[1:]
	} else if chosen, known := agents.Find(plan.Program); known {
		if folder, env, err := plan.runner.AgentCache(); err == nil { // without it, a build may ask for permission
			cache = program.Cache{Folder: folder, Env: env, EnvFile: filepath.Join(s.Store.Folder(id), exportsFile)}
		}
		self, _ := os.Executable() // it is known on Linux and macOS
		launch = chosen.Headless(program.Start{Resume: plan.Resumes, Ulika: self, Cache: cache})
	}
	env := slices.Concat(launch.Env, s.Workspace.AgentEnv())
	if plan.agent != "" && plan.Resumes != "" {
		env = append(env, "ULIKA_AGENT="+plan.agent)
	}
	return Spec{
		Argv: append([]string{plan.path}, launch.Args...), Folder: plan.Folder, Env: env,
		Prompt: prompt(plan.Work) + launch.Advice, RunFor: settings.RunFor, exports: cache.Env,
	}
}

// Start records a plan's run, and starts it.
func (s *Scene) Start(ctx context.Context, plan Plan) error {
	run := plan.Run
	run.ID = NewID()
	run.LedgerSize = disk.Size(s.Workspace.Path(config.LedgerPath))
	run.Commits = s.commits(ctx, run.Folder)
	if err := s.Store.Start(ctx, s.Launch, run, s.specOf(plan, run.ID)); err != nil {
		return err
	}
	s.runs = append(s.runs, run)
	if len(s.Workspace.Agents.Command) == 0 {
		return nil
	}
	// A command may have no hooks, so a session stands in for it in status and on the page.
	return s.Sessions.Update(ctx, sessions.StandInFor(run.ID), func(session *sessions.Session) {
		session.Program = sessions.Program(run.Program)
		session.Project = run.Project
		session.Agent = plan.agent
		session.Folder = run.Folder
		session.Run = run.ID
		session.Note(facts.Fact{Kind: facts.Started, At: s.Now})
	})
}
