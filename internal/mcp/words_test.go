package mcp

import (
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func allTools() toolbox {
	s := &server{Server: sdk.NewServer(&sdk.Implementation{Name: "t"}, nil)}
	s.addTools()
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
		{"voice", `{"transcript":"a","items":{"quote":"a","check":"c","verify":null}}`, `{"items":[{"check":"c","quote":"a"}],"transcript":"a"}`},
		{"open", ``, `{}`},
		{"take", `{"id":null}`, "take needs `id`"},
		{"take", `{"task":"M-1"}`, `take has no argument "task"; it takes id, over, dir`},
		{"take", `{"id":"M-1","ID":"M-2"}`, "take got `id` under two names; give it once"},
		{"take", `{"id":["M-1","M-2"]}`, "`id` takes one string"},
		{"take", `{"id":"M-1","over":"maybe"}`, "`over` takes true or false"},
		{"take", `7`, "take takes an object with id, over, dir"},
		{"next", `{"n":1.5}`, "`n` takes a whole number"},
		{"ask", `{"title":"Q","tags":{"a":1}}`, "`tags` takes a list of strings"},
		{"voice", `{"transcript":"a","items":[{"quote":"a"}]}`, "item 1 of `items` needs `check`"},
	} {
		tool, _ := tools.find(test[0])
		got, err := tool.conform([]byte(test[1]))
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != test[2] {
			t.Errorf("%s %s: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
}

func TestRewording(t *testing.T) {
	tools := allTools()
	done, _ := tools.find("done")
	for _, test := range []struct{ said, theirs, want string }{
		{said: "RED: run `ulika close-session`.", want: "RED: call the tool close_session."},
		{said: "`ulika runs resume KEY`", want: `the tool task_resume (key="KEY")`},
		{said: "Runs (2 more: ulika runs):", want: "Runs (2 more: the tool task_status):"},
		{said: "`ulika reply msg:CHAT/ID [TEXT]`", want: `the tool reply (msg="msg:CHAT/ID", text="TEXT")`},
		{said: "Mark each: ulika scan-sent --mark <chat>/<id> P-0007|no", want: `Mark each: the tool scan_sent (msg="<chat>/<id>", promise="P-0007|no")`},
		{said: "or --proof 'human:<chat>/<id> <quote>' for it", want: `or proof="human:<chat>/<id> <quote>" for it`},
		{said: "--due Mon 10:00 has passed", want: "`due` Mon 10:00 has passed"},
		{said: "run `ulika sync`, or `ulika show M-0001 --json`"},
		{said: "Live alerts (2 more: ulika doctor):"},
		{said: "decided; ulika runs its command"},
		{said: `"--force" is not an id`},
		{said: "an unknown --flag"},
		{said: "when `go test --run X --all` passes", theirs: "go test --run X --all"},
		{said: "M-0001 Drop --force from… · add --why TEXT", theirs: "Drop --force from the script", want: `M-0001 Drop --force from… · add why="TEXT"`},
		{said: "add --why TEXT", theirs: "It said to add --why TEXT", want: `add why="TEXT"`},
	} {
		if test.want == "" {
			test.want = test.said
		}
		if got := tools.reword(test.said, done, []string{test.theirs}); got != test.want {
			t.Errorf("%s: got %s", test.said, got)
		}
	}
}
