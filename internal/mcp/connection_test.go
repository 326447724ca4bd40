package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t"}}}`
	ping       = `{"jsonrpc":"2.0","id":9,"method":"ping"}`
	notice     = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func callOf(id int, tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q}}`, id, tool)
}

// exchange sends bursts of lines, ten seconds apart, to a server with a quick tool and one that takes a minute.
// It returns the replies after initialize's, each as its id and any error code.
func exchange(t *testing.T, bursts ...[]string) (summary string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server := sdk.NewServer(&sdk.Implementation{Name: "t"}, nil)
		for name, takes := range map[string]time.Duration{"quick": 0, "slow": time.Minute} {
			sdk.AddTool(server, &sdk.Tool{Name: name}, func(ctx context.Context, _ *sdk.CallToolRequest, _ any) (*sdk.CallToolResult, any, error) {
				select {
				case <-time.After(takes):
				case <-ctx.Done():
				}
				return nil, nil, ctx.Err()
			})
		}
		in, requests := io.Pipe()
		go func() {
			fmt.Fprint(requests, initialize)
			for _, burst := range bursts {
				fmt.Fprintln(requests)
				time.Sleep(10 * time.Second)
				fmt.Fprint(requests, strings.Join(burst, "\n"))
			}
			requests.Close()
		}()
		var out bytes.Buffer
		if err := server.Run(t.Context(), newConnection(t.Context(), in, &out)); err != nil {
			t.Error(err)
		}
		summary = summarize(slices.Collect(strings.Lines(out.String()))[1:])
	})
	return summary
}

func summarize(replies []string) string {
	for i, reply := range replies {
		if batch := gjson.Parse(reply); batch.IsArray() {
			var inner []string
			for _, one := range batch.Array() {
				inner = append(inner, summarize([]string{one.Raw}))
			}
			slices.Sort(inner)
			replies[i] = fmt.Sprint(inner)
		} else {
			replies[i] = batch.Get("id").Raw + batch.Get("error.code").Raw + batch.Get("result.isError").Raw
		}
	}
	return strings.Join(replies, " ")
}

func TestEachLineGetsItsDueAndTheServerLivesOn(t *testing.T) {
	for line, want := range map[string]string{
		`garbage`: "null-32700", `{"jsonrpc":`: "null-32700", ping + ping: "null-32700",
		`"` + strings.Repeat("x", 2<<20) + `"`: "null-32700",
		`42`:                                   "null-32600", `"x"`: "null-32600", `null`: "null-32600", `true`: "null-32600", `[]`: "null-32600", `{}`: "null-32600",
		`{"jsonrpc":"2.0","id":1}`:                            "1-32600",
		`{"jsonrpc":"1.0","id":"a","method":"ping"}`:          `"a"-32600`,
		`{"id":1,"method":"ping"}`:                            "1-32600",
		`{"jsonrpc":"2.0","id":1,"method":7}`:                 "1-32600",
		`{"jsonrpc":"2.0","id":1,"method":"ping","params":7}`: "1-32600",
		`{"jsonrpc":"2.0","id":{},"method":"ping"}`:           "null-32600",
		`{"jsonrpc":"2.0","id":null,"method":"ping"}`:         "null-32600",
		`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`:          "null-32600",
		`{"jsonrpc":"2.0","id":1,"method":"nope"}`:            "1-32601",
		`{"jsonrpc":"2.0","method":"nope"}`:                   "",
		`{"jsonrpc":"2.0","id":1,"result":{}}`:                "",
		`{"jsonrpc":"2.0","id":null,"error":{"code":1}}`:      "",
		notice: "", " \r": "", "\ufeff" + ping + "\r": "9",
		"[" + notice + "]": "",
		"[" + callOf(1, "quick") + "," + notice + ",7," + ping + "]": "[1 9 null-32600]",
	} {
		if got := exchange(t, []string{line}, []string{ping}); got != strings.TrimSpace(want+" 9") {
			t.Errorf("%.80s: got %q, want %q and then the ping's reply", line, got, want)
		}
	}
}

func TestTheOrderOfCalls(t *testing.T) {
	slow, quick := callOf(1, "slow"), callOf(2, "quick")
	cancel := func(id int) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
	}
	for name, test := range map[string]struct {
		bursts [][]string
		want   string
	}{
		"sent together, they keep their order": {[][]string{{slow, quick}}, "1 2"},
		"a later one does not wait":            {[][]string{{slow}, {quick}}, "2 1"},
		"nor does a ping":                      {[][]string{{slow, ping}}, "9 1"},
		"cancelled as it waits, it never runs": {[][]string{{slow, quick, callOf(3, "quick")}, {cancel(2)}}, "1 3"},
		"cancelled as it runs, it makes way":   {[][]string{{slow, quick}, {cancel(1)}}, "1true 2"},
		"an id that is in hand is refused":     {[][]string{{slow, slow}}, "1-32600 1"},
	} {
		if got := exchange(t, test.bursts...); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
