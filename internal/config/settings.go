package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/watch"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

// Settings is ulika.toml, with defaults and the environment's overrides. Every
// value in it is valid.
type Settings struct {
	Zone     *time.Location
	Language string
	Quiet    schedule.Quiet
	RedTags  []string
	TickHost string
	PingURL  string
	// Fallback is the command that takes the alerts which Telegram fails.
	Fallback string

	Owner, ChatID, Thread int64
	APIURL                string
	Feed                  bool   // another program polls the bot, and pipes to hear
	StateDir              string // holds sent/ and failed/

	Morning, Midday, Reverify, Evening, Sync, Weekly schedule.Slot

	ProofTimeout time.Duration
	Wrap         []string
	TestFiles    []string // patterns, besides the usual ones
	Counter      bool     // a check may be run again in copies

	// Home says that items belong to projects, except in the folders to Ignore.
	Home   bool
	Ignore []string
	Fetch  bool // origins are fetched into a store of ulika's own
	Limits ledger.Limits
	// Finish sends an agent back once when it stops with a task in hand.
	Finish      bool
	DailyTokens int // 0 for no budget
	Agents      Agents
	Reader      Reader
	// Branch is the one on which ulika commits, in a repository that has others.
	Branch string

	Watches []watch.Watch
	Reports []Report

	Hear Hear
	// RunsServer is the address of an OpenCode server.
	RunsServer string
}

// Hear is the settings of the gate between bots.
type Hear struct {
	OurBots, State string // paths
	Username       string
	PairMax        int
}

// Shared reports whether the owner's chat has other talk in it than talk with ulika.
func (s *Settings) Shared() bool { return s.Feed || s.ChatID != s.Owner }

// Group reports whether the owner is reached in a group.
func (s *Settings) Group() bool { return s.ChatID < 0 }

// Parse reads the settings. Beside an error it still returns usable ones, with
// defaults where the faults are.
func Parse(source []byte, env func(string) string) (Settings, error) {
	doc, top := parseDocument(source)
	s := Settings{
		Zone:     top.zone("timezone", time.Local),
		Language: top.choice("language", "", templates.Languages()...),
		RedTags:  top.tags("red_tags", "leak", "money", "client-promise"),
		TickHost: top.text("tick_host", ""),
		PingURL:  top.url("ping_url", ""),
	}
	s.Language = cmp.Or(s.Language, defaultLanguage(env))
	s.readQuiet(top)
	s.readTelegram(top.section("telegram"), env)
	s.Fallback = top.section("fallback").text("cmd", "")

	slots := top.section("schedule")
	s.Morning = slots.slot("morning", "30 8 * * *", s.Zone)
	s.Midday = slots.slot("midday", "0 14 * * *", s.Zone)
	s.Reverify = slots.slot("reverify", "0 21 * * *", s.Zone)
	s.Evening = slots.slot("evening", "30 21 * * *", s.Zone)
	s.Sync = slots.slot("sync", "off", s.Zone)
	s.Weekly = slots.slot("weekly", "0 9 * * 1", s.Zone)

	proof := top.section("proof")
	s.ProofTimeout = proof.period("timeout", time.Minute)
	s.Wrap = proof.list("wrap")
	s.TestFiles = proof.list("test_files")
	s.Counter = proof.flag("counter", true)

	s.Home = top.flag("home", false)
	s.Branch = top.text("branch", "")
	projects := top.section("projects")
	s.Ignore = projects.list("ignore")
	s.Fetch = projects.flag("fetch", true)
	work := top.section("work")
	s.Limits = ledger.Limits{InHand: work.count("in_hand", ledger.MaxInWork), BuildsPerDay: work.count("builds_per_day", 1)}
	agents := top.section("agents")
	s.Agents = readAgents(agents)
	s.Reader = readReader(top.section("reader"))
	s.Finish = agents.flag("finish", false)
	s.DailyTokens = int(agents.number("daily_tokens", 0))
	if s.DailyTokens < 0 {
		agents.fail("daily_tokens", "is how many tokens a day may take, so it cannot be negative; 0 is no budget")
	}

	s.readWatches(top)
	s.readReports(top)
	s.Hear = readHear(top.section("hear"), env)
	s.RunsServer = top.section("runs").url("server", "")
	return s, doc.finish()
}

// defaultLanguage returns the language that AGENT_LANGUAGE begins with, or else Russian.
func defaultLanguage(env func(string) string) string {
	for _, language := range templates.Languages() {
		if strings.HasPrefix(strings.ToLower(env("AGENT_LANGUAGE")), language) {
			return language
		}
	}
	return "ru"
}

func (s *Settings) readQuiet(top *table) {
	const defaultQuiet = "22:00-08:00"
	var err error
	s.Quiet, err = schedule.ParseQuiet(top.text("quiet", defaultQuiet), s.Zone)
	if !top.check("quiet", err) {
		s.Quiet, _ = schedule.ParseQuiet(defaultQuiet, s.Zone)
	}
	s.Quiet.DaysOff, err = schedule.ParseDaysOff(top.list("days_off"), s.Zone)
	top.check("days_off", err)
}

func readHear(t *table, env func(string) string) Hear {
	variable := func(name string) string { return strings.TrimSpace(env("COMPANION_" + name)) }
	h := Hear{
		OurBots:  cmp.Or(variable("OUR_BOTS"), t.text("our_bots", "~/.mila-companion/our-bots.json")),
		State:    cmp.Or(variable("STATE"), t.text("state", "~/.mila-companion/state")),
		Username: strings.TrimPrefix(cmp.Or(variable("BOT_USERNAME"), t.text("bot_username", "")), "@"),
		PairMax:  int(t.number("bot_pair_max", 20)),
	}
	if h.PairMax < 0 {
		t.fail("bot_pair_max", "is how many messages an hour one bot may send, so it cannot be negative")
	}
	if limit, err := strconv.Atoi(variable("BOT_PAIR_MAX")); err == nil && limit >= 0 {
		h.PairMax = limit
	}
	return h
}

func (s *Settings) readTelegram(t *table, env func(string) string) {
	s.Owner = t.number("owner", 0)
	if override := strings.TrimSpace(env("ULIKA_OWNER")); override != "" {
		var err error
		if s.Owner, err = strconv.ParseInt(override, 10, 64); err != nil {
			t.fail("owner", "ULIKA_OWNER overrides it, and must be a whole number")
		}
	}
	if s.Owner < 0 {
		t.fail("owner", "must be a person's id, which is positive; a group's id goes in chat")
	}
	s.ChatID = cmp.Or(t.number("chat", 0), s.Owner)
	s.Thread = t.number("thread", 0)
	s.APIURL = cmp.Or(strings.TrimSpace(env("ULIKA_API_URL")), t.url("api_url", "https://api.telegram.org"))
	s.Feed = t.choice("updates", "poll", "poll", "feed") == "feed"
	s.StateDir = t.text("state_dir", "channels/telegram")
}

// Set writes one key of ulika.toml, at the top or in a section, and leaves every
// other line as it is. value is TOML. It writes nothing that would not load.
func (w *Workspace) Set(section, key, value string) error {
	source, err := disk.Text(w.Path(FileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if good, err := os.ReadFile(w.Data(lastGoodFile)); err == nil && setsNothing(source) && !setsNothing(good) {
		source = good // or this one key would take the place of all the others, in the copy too
	}
	newline := "\n"
	if strings.Contains(string(source), "\r\n") {
		newline = "\r\n"
	}
	lines := strings.Split(strings.TrimRight(string(source), "\r\n"), newline)
	doc := &document{source: source}
	setting := key + " = " + value
	header := doc.line(section)
	at := doc.line(strings.TrimPrefix(section+"."+key, ".")) // the header's line, if the key is not there
	switch {
	case at != header:
		lines[at-1] = setting
	case section == "":
		afterComments := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "#") })
		lines = slices.Insert(lines, max(0, afterComments), setting)
	case header > 0:
		lines = slices.Insert(lines, header, setting)
	default:
		lines = append(lines, "", "["+section+"]", setting)
	}
	edited := []byte(strings.Join(lines, newline) + newline)
	if _, err := Parse(edited, w.Env); err != nil {
		return errors.Join(err, errors.New("so ulika.toml was left as it is; add this yourself: "+setting))
	}
	return w.Disk.Write(w.Path(FileName), edited, disk.Public)
}
