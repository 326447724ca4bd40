package ledger

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestHowAFieldIsRead(t *testing.T) {
	const start = `{"ts":"2026-08-04T12:00:00Z","ev":"said"`
	for _, c := range [][3]string{ // written, read, error
		{`"text":" a\nb "`, `"text":"a\nb"`}, {`"text":12`, `"text":"12"`}, {`"text":false`},
		{`"text":"false"`, `"text":"false"`},
		{`"text":"null"`, `"text":"null"`}, {`"text":null`}, {`"text":"[x"`, `"text":"[x"`},
		{`"text":"\ud800"`, "\"text\":\"\ufffd\""},
		{`"text":{}`, "", `"text": it must be text`}, {`"text":[]`, "", `"text": it must be text`},
		{`"paid":" Да"`, `"paid":true`}, {`"paid":1`, `"paid":true`}, {`"paid":"no"`},
		{`"paid":2`, "", `"paid": it must be true or false`},
		{`"tokens":" 12.9 "`, `"tokens":12`}, {`"tokens":-3`, `"tokens":-3`}, {`"tokens":""`},
		{`"tokens":1e15`, "", `"tokens": it must be a plain number`},
		{`"tokens":-1e15`, "", `"tokens": it must be a plain number`},
		{`"tokens":"many"`, "", `"tokens": it must be a plain number`},
		{`"due":"2h"`, `"due":"2026-08-04T14:00:00Z"`}, {`"due":" "`}, {`"due":"0001-01-01T00:00:00Z"`},
		{`"tags":"A, b c"`, `"tags":["a","b","c"]`}, {`"tags":["A",1,null]`, `"tags":["a","1"]`},
		{`"tags":[{}]`, "", `"tags": it must be a list of words`},
		{`"chat_id":-100.0`, `"chat_id":"-100"`}, {`"choice":"2"`, `"choice":"b"`}, {`"choice":"Done"`, `"choice":"done"`},
		{`" Title ":"t","mood":1`, `"title":"t"`},
	} {
		e, err := newDecoder(time.UTC).decode(start + "," + c[0] + "}\n")
		got, _ := json.Marshal(e)
		equal(t, c[0], string(got), strings.TrimSuffix(start+","+c[1], ",")+"}")
		equal(t, c[0], strings.TrimPrefix(fmt.Sprint(err), "<nil>"), c[2])
	}
}

func TestASyntaxErrorNamesItsByte(t *testing.T) {
	if _, err := newDecoder(time.UTC).decode(`{"ev":x}`); !strings.HasPrefix(fmt.Sprint(err), "it is not JSON at byte 7:") {
		t.Error(err)
	}
}

// Stored events name a foreign line by its key, and the owner names a twin by its label.
func TestKeysAndLabelsNeverChange(t *testing.T) {
	s := read(t, uncached(t, `{"ts":"2026-08-04T11:00:00Z","ev":"new","id":"M-1","title":"t","mood":1}
{"ts":"2026-08-04T12:00:00Z","ev":"new","id":"M-1","uid":"0123456789abcdef"}
`), Scope{})
	equal(t, "key", s.All(Task)[0].Key(), "hdc3777f7248b065")
	equal(t, "labels", labelsOf(s.All(Task)...), "M-0001-b065 M-0001-5672")
}
