package throttle

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestEachClassIsOverAtExactlyItsEnd(t *testing.T) {
	sent := time.UnixMilli(1785828600000)
	for key, period := range map[string]time.Duration{"backup": 7 * 24 * time.Hour, "model-auth:x": 24 * time.Hour, "telegram-acceptance:1": 10 * time.Minute} {
		decide := func(essence string, after time.Duration) bool {
			return Decide(Record{"e", sent.UnixMilli()}, essence, Class("").For(key), sent.Add(after)).Send
		}
		if decide("e", period-time.Millisecond) || !decide("e", period) || !decide("other", 0) || !decide("e", -time.Second) {
			t.Errorf("%s does not keep to %s", key, period)
		}
	}
}

func TestNumbersAreNoNewEssence(t *testing.T) {
	if Essence("Disk is 91% full") != Essence("Disk  is 1,092.5% full") || Essence("Disk is full") == Essence("Disk is gone") {
		t.Error(Essence("Disk  is 1,092.5% full"))
	}
}

func TestTheFileFailsOpenForOneRecordAlone(t *testing.T) {
	const good = `"good": {"essence": "e", "lastSentAt": 1.7858286e12}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("{\r\n" + good + "}")
	for content, readable := range map[string]bool{
		"": false, "{": false, "[]": false, "null": false, `{"bad": 7, ` + good + "}": true, `{"bad": {"lastSentAt": "x"}, ` + good + "}": true, "\ufeff{" + good + "}": true, utf16: true,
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
	if want := `{"ours":{"essence":"e","extra":12345678901234567890,"lastSentAt":1},"theirs":[1]}`; err != nil || strings.TrimSpace(string(data)) != want || info.Mode().Perm() != 0o600 {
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
