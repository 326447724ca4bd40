package throttle

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestEachClassIsOverAtExactlyItsEnd(t *testing.T) {
	sent := time.UnixMilli(1785828600000)
	for key, period := range map[string]time.Duration{
		"backup": 7 * 24 * time.Hour, "model-auth:x": 24 * time.Hour, "telegram-acceptance:1": 10 * time.Minute,
	} {
		decide := func(essence string, after time.Duration) bool {
			return Decide(Record{"e", sent.UnixMilli()}, essence, Class("").For(key), sent.Add(after)).Send
		}
		if decide("e", period-time.Millisecond) || !decide("e", period) || !decide("other", 0) || !decide("e", -time.Second) {
			t.Errorf("%s does not keep to %s", key, period)
		}
	}
}

func TestTheFileFailsOpenForOneRecordAlone(t *testing.T) {
	const good = `"good": {"essence": "e", "lastSentAt": 1.7858286e12}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\r\n" + good + "}")
	for content, readable := range map[string]bool{
		"": false, "{": false, "[]": false, "null": false, `{"bad": 7, ` + good + "}": true,
		`{"bad": {"lastSentAt": "x"}, ` + good + "}": true, "\ufeff{" + good + "}": true, utf16: true,
	} {
		path := t.TempDir() + "/alert-state.json"
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if file := Read(path); file.Get("bad") != (Record{}) || (file.Get("good") == Record{"e", 1785828600000}) != readable {
			t.Errorf("%q gives %+v and %+v", content, file.Get("bad"), file.Get("good"))
		}
	}
}

func TestAWriteKeepsStrangersAndNeedsTheLock(t *testing.T) {
	path := t.TempDir() + "/alert-state.json"
	if err := os.WriteFile(path, []byte(`{"theirs":[1],"ours":{"extra":12345678901234567890}}`), 0o644); err != nil {
		t.Fatal(err)
	}
	first := Open(path, 0)
	defer first.Close()
	second := Open(path, 0)
	defer second.Close()
	if err := second.Set("ours", Record{"x", 2}); !errors.Is(err, ErrUnlocked) {
		t.Errorf("without the lock: %v", err)
	}
	err := first.Set("ours", Record{"e", 1})
	data, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	const want = `{"ours":{"essence":"e","extra":12345678901234567890,"lastSentAt":1},"theirs":[1]}`
	if err != nil || strings.TrimSpace(string(data)) != want || info.Mode().Perm() != 0o600 {
		t.Errorf("got %s, mode %v (%v)", data, info.Mode(), err)
	}
}

func TestAWaitForTheLockEndsWithItsContext(t *testing.T) {
	path := t.TempDir() + "/alert-state.json"
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	first := OpenContext(ended, path, time.Hour)
	defer first.Close()
	second := OpenContext(ended, path, time.Hour)
	defer second.Close()
	if !first.Locked() || second.Locked() {
		t.Errorf("the free lock was taken: %v; the held one: %v", first.Locked(), second.Locked())
	}
}

func TestDecideSaysWhy(t *testing.T) {
	now := time.Date(2026, 8, 4, 10, 0, 0, 0, time.FixedZone("", 5*3600))
	ago := func(d time.Duration) int64 { return now.Add(-d).UnixMilli() }
	for last, want := range map[Record]Verdict{
		{}:                            {true, "never sent"},
		{"e", -1}:                     {true, "never sent"},
		{"e", 1}:                      {true, "the period is over"},
		{"e", ago(-time.Millisecond)}: {true, "the record lies in the future"},
		{"other", ago(0)}:             {true, "the essence changed"},
		{"e", ago(24 * time.Hour)}:    {true, "the period is over"},
		{"e", ago(0)}:                 {false, "already sent; may repeat from 2026-08-05 10:00"},
		{"e", ago(23 * time.Hour)}:    {false, "already sent; may repeat from 2026-08-04 11:00"},
	} {
		if got := Decide(last, "e", Daily, now); got != want {
			t.Errorf("%+v: got %+v, want %+v", last, got, want)
		}
	}
}

func TestAClassIsNamedOrComesFromTheKey(t *testing.T) {
	for _, test := range []struct {
		name, key string
		want      Class
	}{
		{"", "backup", Weekly},
		{"", "my-model-auth:x", Weekly},
		{"", LoginPrefix + "x", Daily},
		{" ", UnheardPrefix + "1", TenMinutes},
		{" Weekly ", LoginPrefix + "x", Weekly},
		{"DAILY", "backup", Daily},
		{"10m", "backup", TenMinutes},
	} {
		if class, err := ParseClass(test.name); err != nil || class.For(test.key) != test.want {
			t.Errorf("%+v: got %q (%v)", test, class.For(test.key), err)
		}
	}
	if _, err := ParseClass("hourly"); err == nil || err.Error() != `"hourly" is not a class; use weekly, daily or 10m` {
		t.Errorf("hourly: %v", err)
	}
}

func TestNumbersAreNoNewEssence(t *testing.T) {
	for what, want := range map[string]string{
		"":                           "",
		"Disk is full":               "Disk is full",
		"Disk is 91% full":           "Disk is #% full",
		" Disk \n is 1,092.5% full ": "Disk is #% full",
		"10 000 rows":                "# rows",
		"it has 5.":                  "it has #.",
		"5, not 6":                   "#, not #",
		"v.2 at 10:30":               "v.# at #:#",
		"٣ files":                    "# files",
	} {
		if got := Essence(what); got != want {
			t.Errorf("%q: got %q, want %q", what, got, want)
		}
	}
}

func stored(t *testing.T, content string) (path string) {
	t.Helper()
	path = t.TempDir() + "/alert-state.json"
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnlyAnUnreadableFileIsDamaged(t *testing.T) {
	padded := func(size int) string { return "{" + strings.Repeat(" ", size-2) + "}" }
	for content, want := range map[string]bool{
		"": false, " \n": false, "null": false, `{"bad": 7}`: false, padded(4 << 20): false,
		"{": true, "[]": true, padded(4<<20 + 1): true,
	} {
		if got := Read(stored(t, content)).Damaged(); got != want {
			t.Errorf("%.20q, of %d bytes: damaged is %v", content, len(content), got)
		}
	}
}

func TestADamagedFileIsSetAsideOnce(t *testing.T) {
	path := stored(t, "{torn")
	file := Open(path, 0)
	defer file.Close()
	err := errors.Join(file.Set("a", Record{"e", 1}), file.Set("b", Record{"<e>", 2}))
	aside, _ := os.ReadFile(path + ".damaged")
	data, _ := os.ReadFile(path)
	const want = `{"a":{"essence":"e","lastSentAt":1},"b":{"essence":"\u003ce\u003e","lastSentAt":2}}` + "\n"
	if err != nil || file.Damaged() || string(aside) != "{torn" || string(data) != want {
		t.Errorf("set aside %q, and wrote %q (%v)", aside, data, err)
	}
}

func TestAHugeTimeStaysInTheFuture(t *testing.T) {
	if got := Read(stored(t, `{"k": {"lastSentAt": 1e300}}`)).Get("k").LastSentAt; got != 1<<60 {
		t.Errorf("got %d", got)
	}
}

func TestForgetWritesOnlyAChange(t *testing.T) {
	path := stored(t, `{"a": {}, "b": {}, "c": 1}`)
	if err := Read(path).Forget("absent"); err != nil {
		t.Errorf("forgetting nothing needed the lock: %v", err)
	}
	file := Open(path, 0)
	defer file.Close()
	err := file.Forget("a", "absent")
	if keys := slices.Sorted(slices.Values(Read(path).Keys())); err != nil || !slices.Equal(keys, []string{"b", "c"}) {
		t.Errorf("left %q (%v)", keys, err)
	}
}

func TestASymlinkIsFollowed(t *testing.T) {
	target, link := stored(t, "{torn"), t.TempDir()+"/link.json"
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	file := Open(link, 0)
	defer file.Close()
	if err := file.Set("k", Record{"e", 1}); err != nil || Read(target).Get("k") != (Record{"e", 1}) {
		t.Errorf("the target has %+v (%v)", Read(target).Get("k"), err)
	}
}

func TestTheLockIsWaitedForAndItsFolderMade(t *testing.T) {
	path := t.TempDir() + "/new/alert-state.json"
	synctest.Test(t, func(t *testing.T) {
		first, began := Open(path, 0), time.Now()
		if late := Open(path, time.Second); late.Locked() || time.Since(began) != time.Second {
			t.Errorf("locked is %v after %s", late.Locked(), time.Since(began))
		}
		time.AfterFunc(time.Second, func() {
			_ = first.Set("k", Record{"e", 1}) // the second must see it
			first.Close()
		})
		second := Open(path, time.Minute)
		defer second.Close()
		if !second.Locked() || second.Get("k") != (Record{"e", 1}) || time.Since(began) > 2010*time.Millisecond {
			t.Errorf("locked is %v after %s, with %+v", second.Locked(), time.Since(began), second.Get("k"))
		}
	})
}

func TestTheZeroFileIsEmptyAndRefusesWrites(t *testing.T) {
	var file File
	defer file.Close()
	if file.Locked() || file.Damaged() || len(file.Keys()) != 0 || file.Get("k") != (Record{}) || file.Forget("k") != nil {
		t.Errorf("got %+v", file)
	}
	if err := file.Set("k", Record{"e", 1}); !errors.Is(err, ErrUnlocked) {
		t.Errorf("got %v", err)
	}
}

func TestAWriteThatWouldOverflowTheFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "alert-state.json")
	f := Open(path, 0)
	defer f.Close()
	if err := f.Update(map[string]Record{"theirs": {"x", 1}, "gone": {}}); err != nil {
		t.Fatal(err)
	}
	if err := f.Set("long", Record{strings.Repeat("x", maxFile), 1}); !errors.Is(err, ErrFull) {
		t.Errorf("got %v", err)
	}
	if keys := append(f.Keys(), Read(path).Keys()...); !slices.Equal(keys, []string{"theirs", "theirs"}) {
		t.Errorf("the keys are %q", keys)
	}
}
