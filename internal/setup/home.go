package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"ulika/internal/agents/settings"
	"ulika/internal/app"
	"ulika/internal/chat"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// PairWait is how long the link that pairs a bot works, unless the user says otherwise.
const PairWait = 10 * time.Minute

// HomeInput says how to set the home up.
type HomeInput struct {
	Zone, Language string // "" keeps what is set, and for a new home takes the machine's
	NoTimer        bool
	Program        string
	Consent        Consent
	// AskToken asks a person for a bot's token. It is nil where there is nobody to ask, or to wait for.
	AskToken func() string
}

// A HomeResult is what Home did, and what it left for the user.
type HomeResult struct {
	Home string `json:"home"`
	Log
	Left []string `json:"left"`
}

func (r HomeResult) String() string {
	if len(r.Left) == 0 {
		return r.Log.String() + "\n\nulika is set up, for every repository. `ulika doctor` checks it."
	}
	return r.Log.String() + "\n\nLeft to do:\n- " + strings.Join(r.Left, "\n- ")
}

type homeSetup struct {
	HomeInput
	HomeResult
	app  *app.App
	made bool // the home is new
}

// Home is the whole first run, and can be repeated. Only a home that cannot be made
// is an error. Any later step that fails is named in Left, and the rest go on.
func Home(ctx context.Context, env func(string) string, open func(dir string) *app.App, in HomeInput) (HomeResult, error) {
	s := &homeSetup{HomeInput: in, HomeResult: HomeResult{Home: config.HomeDir(env), Left: []string{}}}
	if s.Home == "" {
		return HomeResult{}, ledger.Refuse("HOME does not name your folder, so there is nowhere for ~/.ulika; " +
			"set it to an absolute path")
	}
	if err := s.makeFolder(env, open); err != nil {
		return HomeResult{}, err
	}
	if builtByGoRun(in.Program) {
		s.leave("`go run` leaves no program for the timer or an agent to start: " +
			"run `go install ./cmd/ulika`, then `ulika setup`.")
	} else {
		s.plugIn() // before the pairing, which the user may break off
	}
	if err := s.offerReader(); err != nil {
		s.leave("Set the reader: %v.", err)
	}
	if err := s.app.Executor().Unavailable(ctx); err != nil {
		s.leave("Agents' commands cannot run yet: %v.", err)
	}
	if err := s.connect(ctx); err != nil {
		if in.NoTimer {
			s.leave("Pair a bot: %v.", err)
		} else {
			s.leave("Pair a bot, which the timer waits for: %v.", err)
		}
	} else if !in.NoTimer && !builtByGoRun(in.Program) {
		if err := s.installTimer(ctx); err != nil {
			s.leave("Finish the timer: %v.", err)
		}
	}
	s.firstCommit(context.WithoutCancel(ctx))
	if other := env("ULIKA_HOME"); other != "" && !sameFile(other, s.Home) {
		s.leave("Unset ULIKA_HOME, or commands will go on using %s.", other)
	}
	return s.HomeResult, nil
}

func (s *homeSetup) leave(format string, args ...any) {
	s.Left = append(s.Left, fmt.Sprintf(format, args...))
}

// makeFolder writes the home's files, and opens it.
func (s *homeSetup) makeFolder(env func(string) string, open func(dir string) *app.App) error {
	zone, language, err := zoneAndLanguage(env, s.Zone, s.Language)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.Home, 0o700); err != nil { // it will hold the words of every project
		return err
	}
	w := &config.Workspace{Dir: s.Home, Env: env}
	content := newSettings(zone, language, "home = true # items belong to projects\n")
	made, err := w.Disk.Create(w.Path(config.FileName), []byte(content), disk.Public)
	if err != nil {
		return err
	}
	_, err = w.Disk.Create(w.Path(config.LedgerPath), nil, disk.Public)
	err = errors.Join(err, mergeByUnion(w, &Log{}), addLines(w, &Log{}, ".gitignore", text.Lines(file("gitignore-home"))))
	if err != nil {
		return err
	}
	a := open(s.Home)
	if a.Broken != nil {
		return a.Broken
	}
	if !a.Home {
		err = a.Set("", "home", "true")
	}
	if !made && s.Zone != "" {
		err = errors.Join(err, a.Set("", "timezone", strconv.Quote(zone)))
	}
	if !made && s.Language != "" {
		err = errors.Join(err, setLanguage(a.Workspace, language))
	}
	s.app = open(s.Home)
	s.made = made
	opening := "The home is"
	if made {
		opening = "Made the home,"
	}
	s.say("%s %s (%s, %s).", opening, s.Home, s.app.Zone, s.app.Language)
	return err
}

// setLanguage also forgets a language that was chosen in the chat's menu, which would override it.
func setLanguage(w *config.Workspace, language string) error {
	if err := w.Set("", "language", strconv.Quote(language)); err != nil || w.Choices.Language == "" {
		return err
	}
	choices := w.Choices
	choices.Language = ""
	return w.Choose(choices)
}

func (s *homeSetup) plugIn() {
	found := false
	var offers []offer
	for _, site := range sitesOf(s.app, s.Program) {
		if !site.found() {
			continue
		}
		found = true
		name := site.program.Title()
		edits, err := site.apply(s.app.Disk, site.installer().PlugIn())
		if len(edits) > 0 {
			s.say("Plugged in %s%s, from its next session: %s.", name, text.If(err != nil, " in part"), edits.Paths())
		} else if err == nil {
			s.say("%s is plugged in.", name)
		}
		if err != nil {
			s.leave("Plug in %s: %v.", name, err)
			if _, readOnly := errors.AsType[settings.ReadOnlyError](err); !readOnly {
				continue
			}
		}
		missing, err := site.missingRights()
		if err != nil {
			s.leave("Grant %s its rights: %v.", name, err)
		}
		offers = append(offers, missing...)
	}
	if !found {
		s.say("No agent program was found to plug in. Any agent can use the command line, or `ulika mcp`.")
		return
	}
	left, err := offerRights(s.app.Disk, offers, s.Consent, &s.Log)
	s.Left = append(s.Left, left...)
	if err != nil {
		s.leave("Grant the rights: %v.", err)
	}
	s.offerFinish()
}

// offerFinish needs a person's answer. It is an order to the agents and not a right, so Yes does not cover it.
func (s *homeSetup) offerFinish() {
	const question = "Send an agent back, once, when it stops with an unproved task in hand ([agents] finish)?"
	if s.app.Finish || s.Consent.Yes || s.Consent.Ask == nil || !s.Consent.Ask(question, false) {
		return
	}
	if err := s.app.Set("agents", "finish", "true"); err != nil {
		s.leave("Turn on [agents] finish: %v.", err)
	} else {
		s.say("An agent that stops with an unproved task is sent back once.")
	}
}

// connect gives the home a bot and an owner. Its error says what is missing.
func (s *homeSetup) connect(ctx context.Context) error {
	a := s.app
	if !s.NoTimer {
		a.UseShellProxy()
	}
	if err := errors.Join(recordSettings(a), s.keepGivenToken(ctx)); err != nil {
		return err
	}
	switch {
	case a.Sender != nil && a.Owner != 0:
		if err := checkClaim(a); err != nil {
			return err
		}
	case s.AskToken == nil && a.Sender != nil:
		return errors.New("the bot has no owner; run `ulika setup` at a terminal, or with ULIKA_OWNER set")
	case s.AskToken == nil:
		return cmp.Or(a.BadToken, errors.New("get the token of a new bot from @BotFather, and run `ulika setup` at a terminal, "+
			"or with ULIKA_TOKEN and ULIKA_OWNER set"))
	default:
		token := a.Env("ULIKA_TOKEN")
		if token == "" {
			token = s.AskToken()
		}
		if strings.TrimSpace(token) == "" && a.Sender == nil {
			return errors.New("get the token of a new bot from @BotFather, and run `ulika setup` again")
		}
		waiting, cancel := context.WithTimeout(ctx, PairWait)
		defer cancel()
		if _, err := Pair(waiting, a, token, a.Terminal); err != nil {
			return err
		}
	}
	s.say("The bot is paired with user %d.", a.Owner)
	return nil
}

// keepGivenToken stores ULIKA_TOKEN, unless it is known to be no good. Being offline does not show that.
func (s *homeSetup) keepGivenToken(ctx context.Context) error {
	a := s.app
	if strings.TrimSpace(a.Env("ULIKA_TOKEN")) == "" {
		return nil
	}
	if a.BadToken != nil {
		return a.BadToken
	}
	if err := checkClaim(a); err != nil {
		return err
	}
	if _, err := a.Inbox.Me(ctx); chat.ClassOf(err) == chat.BadToken {
		return err
	} else if err != nil {
		s.say("The token could not be checked: %v.", err)
	}
	return storeToken(a.Workspace, a.Token())
}

// installTimer renews a timer that is there, with no second test message. A crontab line stays one,
// except on a Mac, where an agent that cron starts has no login.
func (s *homeSetup) installTimer(ctx context.Context) error {
	timer := NewTimer(s.app, s.Program)
	renewed := timer.state(ctx).installed()
	keepCron := !timer.mac && crontab{timer}.state(ctx).installed()
	host, err := startTimer(ctx, s.app, timer, keepCron, &s.Log)
	if err != nil {
		return err
	}
	if state := timer.state(ctx); state.fault != "" {
		s.leave("Keep the timer going, since %s: %s", state.fault, state.fix)
	}
	if renewed {
		return nil
	}
	return sendTestMessage(ctx, s.app, host, &s.Log)
}

// firstCommit comes last, so that it has the settings as setup leaves them.
func (s *homeSetup) firstCommit(ctx context.Context) {
	paths := []string{config.FileName, config.LedgerPath, ".gitignore", ".gitattributes"}
	if made, err := s.app.Git().Start(ctx, "chore: start the ulika home", paths); err != nil {
		s.leave("Give the home its history: %v; mend that, and run `ulika setup` again.", err)
	} else if made {
		s.say("The home is a git repository of its own.")
	}
}
