package outbox

import (
	"strings"
	"testing"
	"time"

	"ulika/internal/chat"
)

func TestTwoMessagesRefusedInARowAreAnOutage(t *testing.T) {
	now := time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC)
	for sends, want := range map[string]bool{"a": false, "a a a": false, "a b": true, "a b b": true, "a ok b": false, "a b ok": false, "a b ok a": false} {
		var outage Outage
		for key := range strings.FieldsSeq(sends) {
			var err error
			if key != "ok" {
				err = &chat.Error{Class: chat.Refused, Text: "Bad Request: something new"}
			}
			outage = outage.after(key, err, now)
		}
		if outage.Stands() != want {
			t.Errorf("after %s: %+v", sends, outage)
		}
	}
}
