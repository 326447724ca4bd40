package web

import (
	"strings"
	"testing"
)

func TestThePageBlanksALineThatWasWrittenWithASecret(t *testing.T) {
	o := newOperation(t, `language = "en"`)
	o.write("new", "M-0001", `"title":"Run PGPASSWORD=\"opensesame\" psql","src":"self","check":"a=1","verify":"mysql -p'opensesame'"`)
	o.write("note", "M-0001", `"text":"tried --token opensesame1"`)
	for _, route := range []string{"/api/today", "/api/items/M-1"} {
		if body := o.request("GET", route, "").Body.String(); strings.Contains(body, "opensesame") || !strings.Contains(body, "[secret]") {
			t.Errorf("%s gave %s", route, body)
		}
	}
}
