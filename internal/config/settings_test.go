package config

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ulika/internal/disk"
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
		"\ntimezon = \"UTC\"":                             `ulika.toml:2: timezon: no such key; did you mean "timezone"?`,
		"[proof]\nquiet = \"off\"":                        "ulika.toml:2: [proof] quiet: no such key; move it to the top",
		"[telegram]\ntoken = \"1:SECRET\"":                "the token never goes in this file",
		"language = “en”":                                 "ulika.toml:1: ",
		"timezone = \"Tashkent\"":                         `such as "Asia/Tashkent"`,
		"[schedule]\nmorning = \"8:30\"":                  `ulika.toml:2: [schedule] morning: "8:30" is not a cron slot`,
		"[proof]\ntimeout = 60":                           "write a number with a unit",
		"[watch]\nname = \"x\"":                           "double brackets",
		"[[watch]]\nname = \"shop\"\ncmd = \"x\"":         "ulika.toml:1: [[watch]] shop risk: is missing",
		watch("a", `beat = "0 25 * * *"`):                 "ulika.toml:3: [[watch]] a beat:",
		watch("a", `file = "x"`):                          "max_age: is missing",
		watch("a", "cmd = \"x\"\nbeat = \"1h\""):          "exactly one of",
		watch("a", "cmd = \"x\"\ngrace = \"1h\""):         "grace: means nothing beside cmd",
		watch("a", `cmd = "x"`) + watch("a", `cmd = "x"`): "ulika.toml:7: [[watch]] a name: is taken",
		watch("router", `cmd = "x"`) + watch("b", "cmd = \"x\"\nneeds = \"ruter\""):         `ulika.toml:9: [[watch]] b needs: no watch is called "ruter"; did you mean "router"?`,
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
