package tick

import (
	"errors"
	"testing"
	"time"

	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/test/ledgertest"
	"ulika/ledger"
)

// heardThrough is a poll that worked, after days of unbroken reading.
func heardThrough(now time.Time) Hearing {
	return Hearing{Reading: chatlog.Reading{Since: ledgertest.At("-100h"), Through: now}, Connected: true, ChatClock: now}
}

func TestADefaultIsTakenOnlyWhenNothingSpeaksAgainstIt(t *testing.T) {
	const (
		taken  = "take its default, a: the time is up and nobody answered"
		unread = "the owner's replies have not all been read"
		behind = "the chat's clock has not reached the deadline"
		lost   = "ask again: an answer may have been lost"
		spoken = "take its default away: the owner has spoken on it"
	)
	type facts = circumstances
	usual, failed := func(*facts) {}, errors.New("no connection")
	for _, c := range []struct {
		name, events, now string
		change            func(*facts)
		want              ruling
		why               string
	}{
		{"at the deadline", shown, "0", usual, takeDefault, taken},
		{"with a command", question + " run_a=send" + delivery, "0", usual, takeDefault, "take its default, a, and run its command: the time is up and nobody answered"},
		{"with a command for the other branch", question + " run_b=send" + delivery, "0", usual, takeDefault, taken},
		{"a second early", shown, "-1s", usual, keepTicking, ""},
		{"never shown", question, "0", usual, keepTicking, ""},
		{"shown by another program", shown + " uid=theirs", "0", usual, keepTicking, ""},
		{"irreversible", question + " irreversible" + delivery, "0", usual, keepTicking, ""},
		{"paused", shown + "; -1h paused A-0001", "0", usual, keepTicking, ""},
		{"its default is gone", shown + "; -1h no-default A-0001", "0", usual, keepTicking, ""},
		{"answered", shown + "; -1h decide A-0001 choice=b by=owner", "0", usual, keepTicking, ""},

		{"spoken on", shown, "0", func(f *facts) { f.spoken = true }, loseDefault, spoken},
		{"spoken on, early", shown, "-1h", func(f *facts) { f.spoken = true }, loseDefault, spoken},
		{"spoken on in a message yet to be applied", shown, "0", func(f *facts) { f.spoken, f.Unread = true, failed }, hold, unread},
		{"a gap since it was shown", shown, "-1h", func(f *facts) { f.Since = ledgertest.At("-2h59m59s") }, askAgain, lost},
		{"a gap until it was shown", shown, "0", func(f *facts) { f.Since = ledgertest.At("-3h") }, takeDefault, taken},
		{"shown in the future", shown, "-28h", usual, askAgain, lost},

		{"quiet hours", shown, "0", func(f *facts) { f.quiet = quietHours(t, "12:00-13:00") }, hold, "quiet hours"},
		{"quiet hours are over", shown, "1h", func(f *facts) { f.quiet = quietHours(t, "12:00-13:00") }, takeDefault, taken},
		{"asked which", shown, "0", func(f *facts) { f.unsureUntil = ledgertest.At("1s") }, hold, "the owner was asked which question a letter meant"},
		{"asked which an hour ago", shown, "0", func(f *facts) { f.unsureUntil = ledgertest.Noon() }, takeDefault, taken},
		{"asked which by a wrong clock", shown, "0", func(f *facts) { f.unsureUntil = ledgertest.At("25h") }, takeDefault, taken},
		{"broken settings", shown, "0", func(f *facts) { f.brokenSettings = true }, hold, "the settings are broken"},
		{"an unreadable line", shown, "0", func(f *facts) { f.doubtful = true }, hold, "an unreadable ledger line names it"},
		{"the last message failed", shown, "0", func(f *facts) { f.outage = true }, hold, "the owner cannot be told"},
		{"no bot", shown, "0", func(f *facts) { f.Connected = false }, hold, unread},
		{"reading failed", shown, "0", func(f *facts) { f.Unread = failed }, hold, unread},
		{"a message came meanwhile", shown, "0", func(f *facts) { f.unapplied = true }, hold, unread},
		{"read to just before the deadline", shown, "1h", func(f *facts) { f.Through = ledgertest.At("-1s") }, hold, unread},
		{"read by a wrong clock", shown, "0", func(f *facts) { f.Through = ledgertest.At("25h") }, hold, unread},
		{"the chat's clock is behind", shown, "1h", func(f *facts) { f.ChatClock = ledgertest.At("-1s") }, hold, behind},
		{"the chat's clock is unknown", shown, "1h", func(f *facts) { f.ChatClock = time.Time{} }, hold, behind},
		{"the chat's clock was ahead at delivery", shown + " date=-2h", "59m", usual, keepTicking, ""},
		{"and has had its three hours too", shown + " date=-2h", "1h", usual, takeDefault, taken},
	} {
		given := facts{Hearing: heardThrough(ledgertest.At(c.now))}
		c.change(&given)
		if got, why := rule(ledgertest.Read(t, c.events).All(ledger.Ask)[0], ledgertest.At(c.now), given); got != c.want || why != c.why {
			t.Errorf("%s: got %d %q, want %d %q", c.name, got, why, c.want, c.why)
		}
	}
}

func TestUnreadableRepliesAlertOnceTheyCostSomething(t *testing.T) {
	const raised, resolved = "+ulika:replies: Your replies cannot be read", "-ulika:replies"
	down := Hearing{Connected: true, Unpolled: errors.New("no connection")}
	conflict := Hearing{Connected: true, Unpolled: &chat.Error{Class: chat.Conflict}}
	feed := func(through string) Hearing {
		heard := heardThrough(ledgertest.At(through))
		heard.Feed = true
		return heard
	}
	for _, c := range []struct {
		name, events, now string
		heard             Hearing
		failing           time.Time
		want              string
	}{
		{"all is read", shown, "1h", heardThrough(ledgertest.At("1h")), ledgertest.At("-7h"), resolved},
		{"a poll that works is never behind", shown, "1h", heardThrough(ledgertest.At("-1h")), time.Time{}, resolved},
		{"no bot", shown, "1h", Hearing{Unpolled: down.Unpolled}, ledgertest.At("-7h"), ""},
		{"a default has waited under a quarter of an hour", shown, "14m59s", down, ledgertest.Noon(), ""},
		{"a default has waited a quarter of an hour", shown, "15m", down, ledgertest.Noon(), raised},
		{"quiet hours do not count", shown + " deadline=11h", "20h14m", down, ledgertest.At("20h"), ""},
		{"the time after them does", shown + " deadline=11h", "20h15m", down, ledgertest.At("20h"), raised},
		{"no clock runs", question, "1h", down, ledgertest.Noon(), ""},
		{"a conflict before the deadline", shown, "-1s", conflict, ledgertest.At("-1h"), ""},
		{"a conflict at the deadline", shown, "0", conflict, ledgertest.At("-1h"), raised + ": another program receives this bot's messages"},
		{"under six hours", "", "5h59m", down, ledgertest.Noon(), ""},
		{"six hours", "", "6h", down, ledgertest.Noon(), raised},
		{"failing since nobody knows when", "", "6h", down, time.Time{}, ""},
		{"a feed that stopped before the deadline", shown, "15m", feed("-1s"), time.Time{}, raised},
		{"a feed that reached it", shown, "15m", feed("0"), time.Time{}, resolved},
	} {
		m := moment{now: ledgertest.At(c.now), state: ledgertest.Read(t, c.events)}
		if got := summary(repliesAlert(m, c.heard, quietHours(t, "22:00-08:00"), c.failing, english())); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRepliesAreReadPastADeadline(t *testing.T) {
	for _, c := range []struct {
		events, through string
		want            bool
	}{
		{shown, "-1s", false}, {shown, "0", true}, {shown, "24h", true}, {shown, "24h1s", false}, {question, "0", false},
		{shown + " date=21h", "0", true}, {shown + " date=22h", "0", false}, // the chat's clock may be a day ahead
	} {
		if got := heardThrough(ledgertest.At(c.through)).readPast(ledgertest.Read(t, c.events).All(ledger.Ask)[0], ledgertest.Noon()); got != c.want {
			t.Errorf("%q read through %s: got %v", c.events, c.through, got)
		}
	}
}

func TestRepliesAreWholeSinceTheLastGap(t *testing.T) {
	for _, c := range []struct {
		through  string
		unpolled error
		want     string
	}{
		{"0", nil, "-100h"}, {"-23h59m", nil, "-100h"}, {"-24h", nil, "0"}, {"25h", nil, "0"}, {"0", errors.New("no connection"), "0"},
	} {
		heard := heardThrough(ledgertest.At(c.through))
		heard.Unpolled = c.unpolled
		if got := heard.wholeSince(ledgertest.Noon()); !got.Equal(ledgertest.At(c.want)) {
			t.Errorf("read through %s with %v: got %s, want %s", c.through, c.unpolled, got, ledgertest.At(c.want))
		}
	}
}
