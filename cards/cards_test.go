package cards

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/sys/disk"
	"ulika/internal/test/seeded"
	"ulika/ledger"
	"ulika/templates"
)

func anyLedger(r *rapid.T, now time.Time) []byte {
	text := rapid.OneOf(rapid.String(), rapid.Just(strings.Repeat("я🚀<b>&\n", 300)),
		rapid.Just("\x01https://x.example\x02link\x03"), rapid.Just("plain"))
	moment := rapid.Map(rapid.IntRange(-100, 30), func(hours int) time.Time { return now.Add(time.Duration(hours) * time.Hour) })
	kinds := map[string]string{
		"new": "M", "take": "M", "done": "M", "checked": "M", "note": "M", "promise": "P", "keep": "P", "amend": "P",
		"ask": "A", "decide": "A", "delivered": "A", "undone": "A", "ran": "A", "drop": "A", "ask-refused": "A", "opinion": "A",
	}
	names := rapid.SampledFrom(append(slices.Sorted(maps.Keys(kinds)), "new", "new", "promise", "ask"))
	var lines bytes.Buffer
	for i := range rapid.IntRange(0, 90).Draw(r, "events") {
		ev, words := names.Draw(r, "ev"), text.Draw(r, "text")
		line, _ := disk.Line(ledger.Event{
			TS: moment.Draw(r, "ts"), Ev: ev, ID: fmt.Sprint(kinds[ev], rapid.IntRange(1, 12).Draw(r, "id")),
			UID:   fmt.Sprintf("%016x", i),
			Title: words, What: words, Who: words, Text: words, Detail: words, A: words, B: words, Cost: words, Bleed: words,
			Due: moment.Draw(r, "due"), Deadline: now,
			Default: "a", Choice: "a", Irreversible: i%7 == 0, Force: i%2 == 0, Need: []string{"", "", "hands"}[i%3],
			Kind: []string{"move", "build"}[i%2], Verify: "true",
			By: []string{"default", "relayed", "owner"}[i%3], Result: []string{"ok", "fail", "unknown"}[i%3],
			Tags: []string{"money", "", "", ""}[i%4 : i%4+1], Now: true,
		})
		lines.Write(line)
	}
	return lines.Bytes()
}

func TestEveryCardFitsAndMoreBringsAllTheRest(t *testing.T) {
	if testing.Short() {
		t.Skip("a property test")
	}
	now, path := time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC), t.TempDir()+"/ledger.jsonl"
	languages := rapid.SampledFrom([]*templates.Set{templates.Load("en", ""), templates.Load("ru", "")})
	seeded.Check(t, func(r *rapid.T) {
		if err := os.WriteFile(path, anyLedger(r, now), 0o600); err != nil {
			r.Fatal(err)
		}
		state, err := (&ledger.File{Path: path, Zone: time.UTC}).Read(ledger.Recent(now))
		if err != nil {
			r.Fatal(err)
		}
		in := Input{State: state, Now: now, Words: languages.Draw(r, "language"), RedTags: []string{"money"},
			Bot: "acme_bot", NoCards: true}
		for _, kind := range append(Daily(), Status, Alone) {
			var shown []string
			for card, messages := Build(kind, in), 1; ; card, messages = More(kind, in, shown), messages+1 {
				visible, err := telegramtest.Visible(card.Text().HTML())
				lines := strings.Split(visible, "\n")
				if err != nil || len(lines) > 12 || strings.Contains(card.Text().HTML(), `href="https://x.example`) ||
					messages > 100 {
					r.Fatalf("%s, message %d (%v):\n%s", kind, messages, err, visible)
				}
				for _, line := range lines {
					if len(utf16.Encode([]rune(line))) > 200 {
						r.Fatalf("%s: %s", kind, line)
					}
				}
				shown = append(shown, card.Shown...)
				if card.Hidden == 0 {
					break
				}
			}
			for _, n := range state.News(now) {
				onBrokenLine := n.Topic == ledger.KeptOnWord && slices.Contains(shown, n.Item.Key())
				if kind == Evening && n.Topic != ledger.Rechecked && !onBrokenLine && !slices.Contains(shown, n.Event.Key()) {
					r.Fatalf("the evening never told %s of %s", n.Topic, n.Event.ID)
				}
			}
		}
	})
}
