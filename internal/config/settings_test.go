package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"ulika/internal/sys/disk"
)

func load(t *testing.T, source string) *Workspace {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/"+FileName, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(dir, func(string) string { return "" }, disk.Disk{})
}

func TestABadSettingNamesItsLineAndItsFix(t *testing.T) {
	const rest = "risk = \"r\"\nfix = \"f\"\n"
	watch := func(name, more string) string { return "[[watch]]\nname = \"" + name + "\"\n" + more + "\n" + rest }
	for source, want := range map[string]string{
		"\ntimezon = \"UTC\"":                                                       `ulika.toml:2: timezon: no such key; did you mean "timezone"?`,
		"[proof]\nquiet = \"off\"":                                                  "ulika.toml:2: [proof] quiet: no such key; move it to the top",
		"[telegram]\ntoken = \"1:SECRET\"":                                          "the token never goes in this file",
		"language = “en”":                                                           "ulika.toml:1: ",
		"timezone = \"Tashkent\"":                                                   `such as "Asia/Tashkent"`,
		"[schedule]\nmorning = \"8:30\"":                                            `ulika.toml:2: [schedule] morning: "8:30" is not a cron slot`,
		"timezone = 'UTC'\nTIMEZONE = 'UTC'":                                        `ulika.toml:2: TIMEZONE: no such key`,
		"[[watch]]\ncmd = true":                                                     "ulika.toml:2: [[watch]] cmd: must be text",
		"\n[[telegram]]\n[[telegram]]":                                              "ulika.toml:2: telegram: must be a section",
		"\nhear = {bot_pair_max = -1}":                                              "ulika.toml:2: [hear] bot_pair_max: is how many",
		"[proof]\ntimeout = 60":                                                     "write a number with a unit",
		"[watch]\nname = \"x\"":                                                     "double brackets",
		"[[watch]]\nname = \"shop\"\ncmd = \"x\"":                                   "ulika.toml:1: [[watch]] shop risk: is missing",
		watch("a", "beat = \"1h\"\nok_exits = [0, 256]"):                            "exit codes from 0 to 255",
		watch("a", "cmd = \"x\"\ninsecure = true"):                                  "insecure: means nothing beside cmd",
		watch("a", `beat = "0 25 * * *"`):                                           "ulika.toml:3: [[watch]] a beat:",
		watch("a", `file = "x"`):                                                    "max_age: is missing",
		watch("a", "cmd = \"x\"\nbeat = \"1h\""):                                    "exactly one of",
		watch("a", "cmd = \"x\"\ngrace = \"1h\""):                                   "grace: means nothing beside cmd",
		watch("a", `cmd = "x"`) + watch("a", `cmd = "x"`):                           "ulika.toml:7: [[watch]] a name: is taken",
		watch("router", `cmd = "x"`) + watch("b", "cmd = \"x\"\nneeds = \"ruter\""): `ulika.toml:9: [[watch]] b needs: no watch is called "ruter"; did you mean "router"?`,
		watch("a", "cmd = \"x\"\nneeds = \"b\"") + watch("b", "cmd = \"x\"\nneeds = \"a\""): "ulika.toml:4: [[watch]] a needs: makes a cycle",
		"#" + strings.Repeat("x", disk.MaxLine):                                             "over the limit of 1 MiB",
	} {
		if err := load(t, source).Broken; err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.80q: got %v, want %q", source, err, want)
		}
	}
}

func TestSettingsAsWindowsSavesThem(t *testing.T) {
	const source = "language = 'EN'\r\n[telegram]\r\nowner = \"1001\"\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	for _, saved := range []string{source, "\ufeff" + source, utf16} {
		w := load(t, saved)
		if w.Broken != nil || w.Language != "en" || w.ChatID != 1001 {
			t.Errorf("%q: %+v (%v)", saved, w.Settings, w.Broken)
		}
		err := w.Set("telegram", "owner", "7")
		if edited, _ := os.ReadFile(w.Path(FileName)); err != nil || string(edited) != strings.Replace(source, `"1001"`, "7", 1) {
			t.Errorf("%q becomes %q (%v)", saved, edited, err)
		}
	}
}

func TestEveryFaultIsReportedAndTheSoundKeysAreKept(t *testing.T) {
	w := load(t, "language = ['en']\nred_tags = 'Leak, fire'\n[proof]\ntimeout = 'soon'\n[telegram]\nowner = 1_001\nchatt = 5\n")
	var places []string
	for line := range strings.Lines(fmt.Sprint(w.Broken)) {
		places = append(places, strings.Join(strings.Split(line, ": ")[:2], " "))
	}
	const want = "ulika.toml:7 [telegram] chatt; ulika.toml:1 language; ulika.toml:4 [proof] timeout"
	if got := strings.Join(places, "; "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if w.Owner != 1001 || w.Language != "ru" || w.ProofTimeout != time.Minute || fmt.Sprint(w.RedTags) != "[leak fire]" {
		t.Errorf("got %+v", w.Settings)
	}
}

func TestSetChangesOneLine(t *testing.T) {
	for _, test := range []struct{ source, section, key, want string }{
		{"tick_host = 1\nquiet = 'off'\n", "", "tick_host", "tick_host = 7\nquiet = 'off'\n"},
		{"# Ours\n[telegram]\n", "", "tick_host", "# Ours\ntick_host = 7\n[telegram]\n"},
		{"[telegram]\nchat = 5\n", "telegram", "owner", "[telegram]\nowner = 7\nchat = 5\n"},
		{"telegram.owner = 5\n", "", "tick_host", "tick_host = 7\ntelegram.owner = 5\n"},
		{"quiet = 'off'\n", "telegram", "owner", "quiet = 'off'\n\n[telegram]\nowner = 7\n"},
		{"quiet = 'off'\n", "", "quiet", "quiet = 'off'\n"}, // 7 would not load
	} {
		w := load(t, test.source)
		err := w.Set(test.section, test.key, "7")
		if got, _ := os.ReadFile(w.Path(FileName)); string(got) != test.want || (err != nil) != (test.want == test.source) {
			t.Errorf("%q becomes %q (%v)", test.source, got, err)
		}
	}
}
