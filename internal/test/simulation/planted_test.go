package simulation

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var planted = flag.Bool("planted", false, "plant a fault for each promise, and see that the simulation catches it")

// A fault is a change to one file of ulika that must break a promise in some life of a kind.
type fault struct{ name, promise, kind, file, old, new string }

var faults = []fault{
	{"a failed poll counts as silence", signedFor, plain, "internal/tick/defaults.go", "case !c.Connected || c.Unread != nil ||", "case c.Unread != nil:\n\tcase !c.Connected ||"},
	{"Telegram's clock is ignored", signedFor, plain, "internal/tick/defaults.go", "!ask.Expired(now, c.ChatClock)", "false"},
	{"a gap in reading is ignored", signedFor, plain, "internal/tick/defaults.go", "case ask.Interrupt(c.Since, now) != nil:", "case false:"},
	{"words hide a gap in reading", signedFor, plain, "internal/tick/replies.go", "ReadSince: heard.wholeSince(now),", ""},
	{"a command with no outcome is run again", ranTwice, plain, "internal/tick/commands.go", "case reportUnknown:",
		"case reportUnknown:\n\t\t\tc.Checker.Runner.Shell(context.Background(), ask.NextStep().Command)"},
	{"a failed append is acknowledged", eventLost, plain, "ledger/file.go", "lines, mode); err != nil {", "lines, mode); err != nil && false {"},
	{"a line that was cut counts as told", untold, plain, "cards/fit.go", "\tvar last []string",
		"\tfor _, e := range b.entries {\n\t\tcard.entries = append(card.entries, entry{tells: e.tells})\n\t}\n\tvar last []string"},
	{"a card has no room for its last line", overLimit, plain, "cards/fit.go", "choose(entries, room-1,", "choose(entries, room,"},
	{"every alert counts as red", loudNight, plain, "internal/chat/outbox/state.go", "&& !r.urgent(redTags)", "&& r.State != Waiting"},
	{"the throttle forgets what it sent", flooded, plain, "throttle/throttle.go", "case last.LastSentAt <= 0:", "case true:"},
	{"cards ignore an absence", disturbed, plain, "internal/tick/cards.go", "m.state != nil && m.state.Absent()", "false"},
	{"a new id ignores the lines that git removed", idReused, checkout, "ledger/copy.go", "if len(b.taken) == 0 {\n\t\treturn nil\n\t}\n\tfor",
		"if len(b.taken) == 0 || scope.summaryOnly {\n\t\treturn nil\n\t}\n\tfor"},
	{"a write misses the copy", gitTook, checkout, "ledger/file.go", "f.addToCopy(b, lines)", ""},
	{"removed lines are never put back", eventLost, checkout, "ledger/copy.go", "lines = append(append(lines, l.text...), '\\n')", "_ = l"},
	{"a claim keeps nobody out", heldTwice, home, "ledger/claims.go", "return task.Holder != agent &&", "return false &&"},
	{"unmerged work is checked in the main checkout", falseFall, home, "internal/work/projects/places.go", "return p.Nowhere(ledger.NoCheckout)", "return p.in(all[0], task)"},
	{"landed work is checked on an old branch", falseFall, home, "internal/work/projects/places.go", "return p.Nowhere(ledger.OldBranch)", "return p.in(all[0], task)"},
	{"unmerged work is no news", mergeUntold, home, "cards/kinds.go", "ledger.NotMerged, ", ""},
	{"a line about unmerged work leaves no receipt", mergeRetold, home, "cards/news.go", "b.notMerged(at(rankWaiting),", "b.notMerged(entry{key: n.Event.Key()},"},
	{"a squash is not known by its lines", mergeMistold, home, "internal/work/projects/landing.go", "case s.landed():", "case false:"},
	{"git status may refresh the index", wroteInto, home, "internal/sys/git/git.go", `"GIT_OPTIONAL_LOCKS=0", `, ""},
}

// plant returns the path of the fault's file, and its text with the fault in it.
func (f fault) plant(t *testing.T) (path, text string) {
	t.Helper()
	path, _ = filepath.Abs("../../../" + f.file)
	source, err := os.ReadFile(path)
	if count := strings.Count(string(source), f.old); err != nil || count != 1 {
		t.Fatalf("%s must have %q once, and has it %d times (%v)", f.file, f.old, count, err)
	}
	return path, strings.Replace(string(source), f.old, f.new, 1)
}

// The faults are seldom built, so a change to their files would otherwise go unnoticed.
func TestEveryFaultHasItsPlace(t *testing.T) {
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) { f.plant(t) })
	}
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	if !*planted {
		t.Skip("it builds the project once for each fault; run it with -planted")
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			path, text := f.plant(t)
			dir := t.TempDir()
			overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: dir + "/planted.go"}})
			for name, content := range map[string]string{"planted.go": text, "overlay.json": string(overlay)} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", dir+"/overlay.json",
				"-run", "TestSimulation", ".", "-years", "50", "-kind", f.kind).CombinedOutput()
			if !strings.Contains(string(out), f.promise) {
				t.Errorf("want %q, got:\n%.2000s", f.promise, out)
			}
		})
	}
}
