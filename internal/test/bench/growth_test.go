package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// BenchmarkGrowth times the same work in two homes, one with four times as much of everything.
// A ratio well over 4 means a loop within a loop.
func BenchmarkGrowth(b *testing.B) {
	program := build(b, ulika)
	large, small := busyHome(b, program, 4*250), busyHome(b, program, 250)
	both := func(name string, work func(b *testing.B, w workspace) command) {
		b.Run(name, func(b *testing.B) {
			four, one := work(b, large), work(b, small)
			four.name, one.name = "4x", "1x"
			compare(b, 3, four, one)
		})
	}
	both("idle", func(_ *testing.B, w workspace) command { return w.ulika("", "tick") })
	both("open", func(b *testing.B, w workspace) command { return w.ulika("", "open").printing(b, "Next:") })
	both("list", func(b *testing.B, w workspace) command { return w.ulika("", "list").printing(b, "waits on A-") })
	both("status", func(b *testing.B, w workspace) command { return w.ulika("", "card", "status").printing(b, "Status") })
	both("today", func(b *testing.B, w workspace) command {
		return w.get(b, "/api/today").printing(b, `"ledger_unread":false`)
	})
	both("morning", func(b *testing.B, w workspace) command { return w.tickAt(b, "", 8, 30, "Day sheet") })
	both("evening", func(b *testing.B, w workspace) command { return w.tickAt(b, "", 21, 30, "Evidence") })
}

// busyHome makes a home with four projects. It has n each of open asks, asks that took their default, promises,
// requests, closures, watches and sessions with a task in hand, and ten times as many open tasks. Half of the watches alert.
func busyHome(b *testing.B, program string, n int) workspace {
	b.Helper()
	settings := "home = true\n"
	for i := range n {
		settings += fmt.Sprintf("[[watch]]\nname = \"w%d\"\nfile = %q\nmax_age = \"300d\"\nafter = 1\nrisk = \"r\"\nfix = \"f\"\n", i, []string{"ulika.toml", "missing"}[i%2])
		if i > 0 {
			settings += "needs = \"w0\"\n"
		}
	}
	w := emptyWorkspace(b, program, settings)
	projects, uid := []string{"shop", "blog", "api", "app"}, 0
	w.write("tasks/ledger.jsonl", n, func(i int) string {
		var lines []string
		event := func(format string, args ...any) {
			uid++
			lines = append(lines, fmt.Sprintf(`{"ts":%q,"uid":"%016x","project":%q,%s}`,
				idleAt().Add(time.Duration(i-n)*time.Second).Format(time.RFC3339), uid, projects[i%4], fmt.Sprintf(format, args...)))
		}
		task := 11*i + 1
		for id := task; id <= task+10; id++ {
			event(`"ev":"new","id":"M-%04d","src":"self","title":"Второй контур для клиента %[1]d","check":"health gives contours=2"`, id)
		}
		event(`"ev":"done","id":"M-%04d","proof":"verify","proof_result":"ok"`, task)
		event(`"ev":"take","id":"M-%04d","agent":"agent%d"`, task+1, i)
		event(`"ev":"ask","id":"A-%04d","title":"Give access","need":"access","task":"M-%04d"`, 2*i+1, task+2)
		event(`"ev":"delivered","id":"A-%04d","msg":"1001/1"`, 2*i+1) // or no tick would be idle
		event(`"ev":"ask","id":"A-%04d","title":"Which host?","a":"old","b":"new","default":"a"`, 2*i+2)
		event(`"ev":"decide","id":"A-%04d","choice":"a","by":"default"`, 2*i+2)
		event(`"ev":"promise","id":"P-%04d","what":"Send the report","src":"owner","due":%q`, i+1, idleAt().Add(time.Duration(i)*20*24*time.Hour/time.Duration(n)).Format(time.RFC3339))
		event(`"ev":"said","what":"request","msg":"1001/%d","text":"Look at the cart"`, i+1)
		return strings.Join(lines, "\n")
	})
	for i, name := range projects {
		projects[i] = w.project(b, name)
	}
	for i := range n {
		prompt := w.hook(projects[i%4], fmt.Sprint("s", i), "PreToolUse")
		prompt.env = append([]string{fmt.Sprint("ULIKA_AGENT=agent", i)}, w.env...)
		prompt.run(b)
	}
	w.ulika("", "tick").run(b)
	return w
}

// get starts the pages' server, and returns a request to it.
func (w workspace) get(b *testing.B, path string) command {
	b.Helper()
	server := exec.CommandContext(b.Context(), w.program, "-C", w.dir, "serve", "--listen", "127.0.0.1:0")
	server.Env = w.env
	printed := bufio.NewScanner(must(server.StdoutPipe()))
	must(0, server.Start())
	b.Cleanup(func() { _ = server.Wait() }) // the context has ended it
	printed.Split(bufio.ScanWords)
	for printed.Scan() {
		if strings.HasPrefix(printed.Text(), "http://") {
			break
		}
	}
	link := must(url.Parse(printed.Text()))
	return command{call: func() string {
		request := must(http.NewRequestWithContext(b.Context(), http.MethodGet, "http://"+link.Host+path, nil))
		request.Header.Set("Authorization", "Bearer "+link.Query().Get("token"))
		response, err := http.DefaultClient.Do(request)
		must(0, err)
		defer response.Body.Close()
		return string(must(io.ReadAll(response.Body)))
	}}
}
