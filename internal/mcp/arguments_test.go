package mcp

import (
	"testing"
)

func allTools() toolbox {
	s := newServer(nil, "", "")
	s.addTools()
	s.addVoiceTool()
	s.addRunsTools()
	return s.tools
}

func TestArgumentsAsModelsSendThem(t *testing.T) {
	tools := allTools()
	for _, test := range [][3]string{
		{"done", `{"id":"M-1","proof":"a, b"}`, `{"id":"M-1","proof":["a, b"]}`},
		{"done", `{"id":"M-1","proof":"[\"a\",\"b\"]"}`, `{"id":"M-1","proof":["a","b"]}`},
		{"done", `{"id":"M-1","proof":"[ 1 ]"}`, `{"id":"M-1","proof":["[ 1 ]"]}`},
		{"done", `{"id":1,"force":"True","tokens":"12","minutes":3.0}`, `{"force":true,"id":"1","minutes":3,"tokens":12}`},
		{"done", `{"id":"M-1","proof":"","force":"","why":null,"other":null}`, `{"id":"M-1"}`},
		{"done", `"{\"ID\":\"M-1\",\"--proof\":[\"a\",null]}"`, `{"id":"M-1","proof":["a"]}`},
		{"note", `{"id":"M-1","text":"","proof":["a"]}`, `{"id":"M-1","proof":"a","text":""}`},
		{"promise", `{"to":-1001234567890123456,"what":"x","tag":"a"}`, `{"tags":["a"],"to":"-1001234567890123456","what":"x"}`},
		{"ask", `{"title":"Q","tags":7,"cost-cmd":"c"}`, `{"cost_cmd":"c","tags":["7"],"title":"Q"}`},
		{
			"voice", `{"transcript":"a","items":{"quote":"a","check":"c","verify":null}}`,
			`{"items":[{"check":"c","quote":"a"}],"transcript":"a"}`,
		},
		{"open", ``, `{}`},
		{"take", `{"id":null}`, "take needs `id` (M-1)"},
		{"take", `{"task":"M-1"}`, `take has no argument "task"; it takes id, over, dir`},
		{"take", `{"id":"M-1","ID":"M-2"}`, "take got `id` under two names; give it once"},
		{"take", `{"id":["M-1","M-2"]}`, "`id` takes one string (M-1)"},
		{"take", `{"id":"M-1","over":"maybe"}`, "`over` takes true or false"},
		{"take", `7`, "take takes an object with id, over, dir"},
		{"next", `{"n":1.5}`, "`n` takes a whole number"},
		{"ask", `{"title":"Q","tags":{"a":1}}`, "`tags` takes a list of strings (labels)"},
		{"voice", `{"transcript":"a","items":[{"quote":"a"}]}`, "item 1 of `items` needs `check` (what done means)"},
	} {
		tool, _ := tools.named(test[0])
		got, err := tool.conform([]byte(test[1]))
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != test[2] {
			t.Errorf("%s %s: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
}
