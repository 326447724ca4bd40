package config

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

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

	Owner, ChatID, Thread int64
	APIURL                string
	Feed                  bool   // another program polls the bot, and pipes to hear
	StateDir              string // holds sent/ and failed/

	Morning, Midday, Reverify, Evening, Sync schedule.Slot

	ProofTimeout time.Duration
	Wrap         []string
}

// Shared reports whether the owner's chat has other talk in it than talk with ulika.
func (s *Settings) Shared() bool { return s.Feed || s.ChatID != s.Owner }

// Parse reads the settings. Beside an error it still returns usable ones, with
// defaults where the faults are.
func Parse(source []byte, env func(string) string) (Settings, error) {
	doc, top := parseDocument(source)
	s := Settings{
		Zone:     top.zone("timezone", time.Local),
		Language: top.choice("language", "", templates.Languages()...),
		RedTags:  top.tags("red_tags", "leak", "money", "client-promise"),
		TickHost: top.text("tick_host", ""),
	}
	spoken := strings.ToLower(env("AGENT_LANGUAGE"))
	if spoken = spoken[:min(2, len(spoken))]; !slices.Contains(templates.Languages(), spoken) {
		spoken = "ru"
	}
	s.Language = cmp.Or(s.Language, spoken)
	const defaultQuiet = "22:00-08:00"
	var err error
	if s.Quiet, err = schedule.ParseQuiet(top.text("quiet", defaultQuiet), s.Zone); !top.check("quiet", err) {
		s.Quiet, _ = schedule.ParseQuiet(defaultQuiet, s.Zone)
	}
	s.readTelegram(top.section("telegram"), env)

	slots := top.section("schedule")
	s.Morning, s.Midday = slots.slot("morning", "30 8 * * *", s.Zone), slots.slot("midday", "0 14 * * *", s.Zone)
	s.Reverify, s.Evening = slots.slot("reverify", "0 21 * * *", s.Zone), slots.slot("evening", "30 21 * * *", s.Zone)
	s.Sync = slots.slot("sync", "off", s.Zone)

	proof := top.section("proof")
	s.ProofTimeout, s.Wrap = proof.period("timeout", time.Minute), proof.list("wrap")
	return s, doc.finish()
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
	s.ChatID, s.Thread = cmp.Or(t.number("chat", 0), s.Owner), t.number("thread", 0)
	s.APIURL = cmp.Or(strings.TrimSpace(env("ULIKA_API_URL")), t.url("api_url", "https://api.telegram.org"))
	s.Feed = t.choice("updates", "poll", "poll", "feed") == "feed"
	s.StateDir = t.text("state_dir", "channels/telegram")
}
