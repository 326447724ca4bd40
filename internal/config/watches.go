package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"ulika/internal/sys/text"
	"ulika/internal/watch"
	"ulika/schedule"
	"ulika/throttle"
)

// maxEntries bounds the watches, and the reports.
const maxEntries = 1000

// A Report is one [[report]]: a command whose output is sent at a slot, if the owner wants it.
type Report struct {
	Name, Cmd string
	At        schedule.Slot
}

// WeeklyReport is the name of the report of the weekly figures.
const WeeklyReport = "stats"

// entries returns the tables of an array such as [[watch]], each with a name of its own.
func (t *table) entries(key string, taken ...string) (tables []*table, names []string) {
	values, ok := t.get(key).([]any)
	if !ok && t.values[key] != nil || len(values) > maxEntries {
		t.fail(key, "each one begins with the line [[%s]], in double brackets, and there may be %d", key, maxEntries)
		return nil, nil
	}
	named := map[string]bool{}
	for i, value := range values {
		fields, _ := value.(map[string]any)
		entry := t.doc.table(fmt.Sprint(key, ".", i+1, "."), "[["+key+"]]", fields)
		name := text.OneLine(entry.text("name", ""))
		entry.name += " " + text.Cut(name, 40)
		if name == "" || text.Width(name) > 60 {
			entry.fail("name", "is missing or too long; give it a name of up to 60 characters")
		} else if slices.Contains(taken, name) || named[name] {
			entry.fail("name", "is taken; give it a name of its own")
		}
		tables = append(tables, entry)
		names = append(names, name)
		named[name] = true
	}
	return tables, names
}

func (t *table) required(key, fix string) string {
	value := t.text(key, "")
	if value == "" {
		t.fail(key, "is missing; %s", fix)
	}
	return value
}

// exitCodes reads an array of exit codes, or one as a list of one.
func (t *table) exitCodes(key string) (codes []int) {
	values, ok := t.get(key).([]any)
	if !ok && t.values[key] != nil {
		values = []any{t.values[key]}
	}
	for _, value := range values {
		code, err := strconv.ParseUint(fmt.Sprint(value), 10, 8)
		if err != nil {
			t.fail(key, "must be a list of exit codes from 0 to 255, such as [0, 24]")
			return nil
		}
		codes = append(codes, int(code))
	}
	return codes
}

// Watch returns the watch of a name, or the zero Watch.
func (s *Settings) Watch(name string) watch.Watch {
	if i := slices.IndexFunc(s.Watches, func(w watch.Watch) bool { return w.Name == name }); i >= 0 {
		return s.Watches[i]
	}
	return watch.Watch{}
}

func (s *Settings) readReports(top *table) {
	tables, names := top.entries("report", "morning", "midday", "evening", WeeklyReport)
	for i, t := range tables {
		t.required("at", `add a cron slot, such as at = "0 10 * * *"`)
		cmd := t.required("cmd", "add the command that prints the report")
		s.Reports = append(s.Reports, Report{names[i], cmd, t.slot("at", "off", s.Zone)})
	}
}

func (s *Settings) readWatches(top *table) {
	tables, names := top.entries("watch")
	known := map[string]bool{}
	for i, t := range tables {
		s.Watches = append(s.Watches, s.readWatch(t, names[i]))
		known[names[i]] = true
	}
	for i, w := range s.Watches {
		for _, need := range w.Needs {
			if !known[need] {
				tables[i].fail("needs", "no watch is called %q; did you mean %q?", text.Short(need, 40), Nearest(need, names))
			}
		}
	}
	watch.ExpandNeeds(s.Watches)
	for i, w := range s.Watches {
		if slices.Contains(w.Needs, w.Name) {
			tables[i].fail("needs", "makes a cycle back to this watch; remove one of the needs")
			break
		}
	}
}

func (s *Settings) readWatch(t *table, name string) watch.Watch {
	w := watch.Watch{
		Name:     name,
		Risk:     t.required("risk", `say what is at stake, as in risk = "Clients cannot order"`),
		Fix:      t.required("fix", `say what to do, as in fix = "systemctl restart shop"`),
		Tags:     t.tags("tags"),
		Needs:    t.list("needs"),
		URL:      t.url("url", ""),
		Cmd:      t.text("cmd", ""),
		File:     t.text("file", ""),
		Expect:   t.text("expect", ""),
		MaxAge:   t.period("max_age", 0),
		Every:    t.period("every", 5*time.Minute),
		Timeout:  t.period("timeout", min(10*time.Second, s.ProofTimeout)),
		After:    int(t.number("after", 2)),
		Grace:    t.period("grace", 30*time.Minute),
		Insecure: t.flag("insecure", false),
		OKExits:  t.exitCodes("ok_exits"),
	}
	var err error
	w.Class, err = throttle.ParseClass(t.text("class", ""))
	t.check("class", err)
	beat := t.text("beat", "")
	zone := t.zone("timezone", s.Zone)
	w.Period, err = schedule.ParsePeriod(beat)
	if err != nil && beat != "" {
		w.Slot, err = schedule.ParseSlot(beat, zone)
		if t.check("beat", err) && w.Slot.Off() {
			t.fail("beat", `is a cron slot or a period such as "6h"; to stop watching, remove the watch`)
		}
	}
	kinds := slices.DeleteFunc([]string{"url", "cmd", "file", "beat"}, func(key string) bool { return t.text(key, "") == "" })
	switch {
	case len(kinds) != 1:
		t.fail("", "needs exactly one of url, cmd, file and beat")
		return w
	case w.File != "" && t.values["max_age"] == nil:
		t.fail("max_age", `is missing; say how old the file may be, as in max_age = "26h"`)
	case w.After < 1 || w.After > 100:
		t.fail("after", "is how many results in a row count, from 1 to 100")
	case w.Timeout > time.Minute:
		t.fail("timeout", "is at most a minute, so that no probe holds up a card; make a slow check a job with beat")
	}
	for _, rule := range []struct{ key, kinds string }{
		{"expect", "url cmd"}, {"timeout", "url cmd"}, {"max_age", "file"},
		{"every", "url cmd file"}, {"after", "url cmd file"}, {"grace", "beat"}, {"timezone", "beat"},
		{"insecure", "url"}, {"ok_exits", "cmd beat"},
	} {
		if t.values[rule.key] != nil && !strings.Contains(rule.kinds, kinds[0]) {
			t.fail(rule.key, "means nothing beside %s; remove it", kinds[0])
		}
	}
	return w
}
