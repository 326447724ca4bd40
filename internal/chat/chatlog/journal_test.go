package chatlog

import (
	"errors"
	"slices"
	"testing"
	"time"

	"ulika/internal/chat"
)

func noon() time.Time { return time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC) }

func message(id int64, text string) chat.Message {
	return chat.Message{Chat: 1, ID: id, Date: noon(), Text: text}
}

func unread(t *testing.T, log Log, reader string) (texts []string) {
	t.Helper()
	if err := log.Peek(reader, func(m chat.Message) { texts = append(texts, m.Text) }); err != nil {
		t.Fatal(err)
	}
	return texts
}

func TestTheJournalKeepsEachMessageOnce(t *testing.T) {
	edit := message(1, "edited")
	edit.Edited = true
	for _, c := range []struct {
		name string
		next []chat.Message
		want []string
	}{
		{"the same again", []chat.Message{message(1, "first")}, []string{"first"}},
		{"another, twice", []chat.Message{message(2, "second"), message(2, "second")}, []string{"first", "second"}},
		{"an edit", []chat.Message{edit}, []string{"first", "edited"}},
		{"a group's new id", []chat.Message{{Chat: -1, ID: 3, MovedTo: -100}}, []string{"first"}},
	} {
		log := Log{Dir: t.TempDir()}
		if err := errors.Join(log.Add(t.Context(), []chat.Message{message(1, "first")}), log.Add(t.Context(), c.next)); err != nil {
			t.Fatal(err)
		}
		if got := unread(t, log, "tick"); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestAReaderStopsAtTheMessageThatItFailsOn(t *testing.T) {
	refused := errors.New("refused")
	for failOn, want := range map[string][]string{"a": {"a", "b"}, "b": {"b"}, "none": nil} {
		log := Log{Dir: t.TempDir()}
		if err := log.Add(t.Context(), []chat.Message{message(1, "a"), message(2, "b")}); err != nil {
			t.Fatal(err)
		}
		err := log.Read(t.Context(), "tick", func(m chat.Message) (bool, error) {
			if m.Text == failOn {
				return false, refused
			}
			return true, nil
		})
		if got := unread(t, log, "tick"); !slices.Equal(got, want) || errors.Is(err, refused) != (want != nil) {
			t.Errorf("failing on %s leaves %q: %v", failOn, got, err)
		}
		if got := unread(t, log, "other"); len(got) != 2 {
			t.Errorf("another reader has only %q", got)
		}
	}
}

func TestAMessageThatMayHaveArrivedCountsForTwoDays(t *testing.T) {
	log := Log{Dir: t.TempDir()}
	if err := log.NoteUnsure(noon(), []string{"A-0001"}); err != nil {
		t.Fatal(err)
	}
	for later, want := range map[time.Duration]int{-time.Second: 0, 0: 1, 48*time.Hour - time.Second: 1, 48 * time.Hour: 0} {
		if got := log.Unsure(noon().Add(later)); len(got) != want {
			t.Errorf("%v later: got %q", later, got)
		}
	}
}
