package simulation

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"ulika/templates"
)

var (
	years   = flag.Float64("years", 4, "how many years to simulate, in lives of a quarter of a year")
	seed    = flag.Uint64("seed", 1, "the seed of the first life; each further one adds 1")
	planted = flag.Bool("planted", false, "plant a fault for each promise, and see that the simulation catches it")
)

const lifeDays = 92

func TestSimulation(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	words := templates.Load("en", "")
	var mu sync.Mutex
	var total Counts
	group, failed := errgroup.WithContext(t.Context())
	group.SetLimit(runtime.GOMAXPROCS(0))
	scratch := "/dev/shm" // where a sync costs nothing
	if _, err := os.Stat(scratch); err != nil {
		scratch = t.TempDir()
	}
	for life := *seed; life < *seed+uint64(*years*4) && failed.Err() == nil; life++ {
		group.Go(func() error {
			root, err := os.MkdirTemp(scratch, "ulika-life-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(root)
			w, err := newWorld(life, root, words)
			if err != nil {
				return err
			}
			if w.live(lifeDays); w.broken != nil {
				t.Errorf("-seed %d -years 0.25: %v\n%s", life, w.broken, w.trace(nameIn(w.broken.Error())))
			}
			mu.Lock()
			defer mu.Unlock()
			for field, sum := range reflect.ValueOf(&total).Elem().Fields() {
				sum.SetInt(sum.Int() + reflect.ValueOf(w.Counts).FieldByIndex(field.Index).Int())
			}
			return w.broken
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	t.Logf("%+v", total)
	for field, sum := range reflect.ValueOf(total).Fields() {
		if sum.Int() == 0 && *years >= 1 {
			t.Errorf("no %s happened, so nothing was shown about them", field.Name)
		}
	}
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	if !*planted {
		t.Skip("it builds the project once for each fault; run it with -planted")
	}
	for _, fault := range []struct{ name, promise, file, old, new string }{
		{"a failed poll counts as silence", signedFor, "internal/tick/defaults.go", "case !c.Connected || c.Unread != nil ||", "case c.Unread != nil:\n\tcase !c.Connected ||"},
		{"Telegram's clock is ignored", signedFor, "internal/tick/defaults.go", "!ask.Expired(now, c.ChatClock)", "false"},
		{"a gap in reading is ignored", signedFor, "internal/tick/defaults.go", "case ask.Interrupt(c.Since, now) != nil:", "case false:"},
		{"words hide a gap in reading", signedFor, "internal/tick/replies.go", "ReadSince: heard.wholeSince(now),", ""},
		{"a command with no outcome is run again", ranTwice, "internal/tick/commands.go", "case reportUnknown:",
			"case reportUnknown:\n\t\t\tc.Checker.Runner.Shell(context.Background(), ask.NextStep().Command)"},
		{"a failed append is acknowledged", eventLost, "ledger/file.go", "disk.Public); err != nil {", "disk.Public); err != nil && false {"},
		{"a line that was cut counts as told", untold, "cards/fit.go", "\tfor _, e := range shown {",
			"\tfor _, e := range b.entries {\n\t\tcard.told = append(card.told, e.tells...)\n\t}\n\tfor _, e := range shown {"},
		{"a card has no room for its last line", overLimit, "cards/fit.go", "b.choose(entries, room-1)", "b.choose(entries, room)"},
		{"every alert counts as red", loudNight, "internal/outbox/state.go", "&& !r.urgent(redTags)", "&& r.State != Waiting"},
		{"the throttle forgets what it sent", flooded, "throttle/throttle.go", "case last.LastSentAt <= 0:", "case true:"},
	} {
		t.Run(fault.name, func(t *testing.T) {
			path, _ := filepath.Abs("../../" + fault.file)
			source, err := os.ReadFile(path)
			if err != nil || !strings.Contains(string(source), fault.old) {
				t.Fatalf("%s no longer has %q (%v)", fault.file, fault.old, err)
			}
			dir := t.TempDir()
			overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: dir + "/planted.go"}})
			for name, content := range map[string]string{"planted.go": strings.Replace(string(source), fault.old, fault.new, 1), "overlay.json": string(overlay)} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", dir+"/overlay.json", "-run", "TestSimulation", ".", "-years", "50").CombinedOutput()
			if !strings.Contains(string(out), fault.promise) {
				t.Errorf("want %q, got:\n%.2000s", fault.promise, out)
			}
		})
	}
}
