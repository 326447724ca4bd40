package chatlog

import (
	"slices"
	"strings"
	"testing"
	"time"

	"ulika/internal/chat"
)

func TestPartsAreJoined(t *testing.T) {
	long := strings.Repeat("я", 4090)
	part := func(id, second int64, words, album string) chat.Message {
		return chat.Message{Chat: 7, ID: id, Date: time.Unix(second, 0), Text: words, Album: album}
	}
	edit := part(1, 60, "new", "x")
	edit.Edited = true
	for name, test := range map[string]struct {
		messages []chat.Message
		want     []string
	}{
		"two short texts":      {[]chat.Message{part(1, 0, "a", ""), part(2, 0, "b", "")}, []string{"a", "b"}},
		"a split text":         {[]chat.Message{part(1, 0, long, ""), part(2, 1, "end", ""), part(3, 1, "stop", "")}, []string{long + "\nend", "stop"}},
		"a later message":      {[]chat.Message{part(1, 0, long, ""), part(2, 9, "end", "")}, []string{long, "end"}},
		"two albums":           {[]chat.Message{part(1, 0, "a", "x"), part(2, 0, "", "x"), part(3, 0, "b", "y")}, []string{"a", "b"}},
		"an album's new words": {[]chat.Message{part(1, 0, "old", "x"), part(2, 0, "b", "x"), edit}, []string{"old\nb", "new\nb"}},
	} {
		var got []string
		wholes := wholesOf(test.messages)
		for _, message := range test.messages {
			if whole, isLast := wholes.Of(message); isLast {
				got = append(got, whole.Text)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %.20q", name, got)
		}
	}
}
