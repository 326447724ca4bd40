package web

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ulika/internal/opencode"
	"ulika/internal/opencode/opencodetest"
	"ulika/internal/work"
)

func TestThePagesEmptyStatesFiltersAndPaging(t *testing.T) {
	b := newSite(t, `language = "en"`, nil).browse()
	b.click(`nav a[href="/runs"]`)
	b.shows("#list", "Name yours in ulika.toml")
	b.holds(`!location.search.includes("token") && !document.cookie`)
	b.look("unset")
	b.configure("language = \"en\"\n" + downServer(t))
	b.click("#rescan")
	b.shows("#list", "OpenCode is down")
	b.shows("#toast", "OpenCode does not answer")
	b.look("down")
	b.store(0)
	b.click("#refresh")
	b.shows("#list", "Task M-0142: ")
	b.look("none")

	b.store(128)
	b.click("#refresh")
	b.shows("h1", "128 runs · OpenCode up")
	b.click("#older")
	b.shows(".run", "key-50")
	b.click("#chip-error")
	b.holds(`location.search === "?status=error" && document.querySelectorAll(".run .dot.error").length === 42`)
	b.do(chromedp.Reload())
	b.holds(`document.querySelector("#chip-error")?.ariaPressed === "true"`)
	b.holds(`(window.first ??= document.querySelector("time").textContent) !== document.querySelector("time").textContent`)
	b.click("#chip-aborted")
	b.shows("#list", "None with this status")
	b.look("filtered")

	b.configure("language = \"ru\"\n" + downServer(t))
	b.do(chromedp.Navigate(b.url + "/?limit=3"))
	b.click("#rescan")
	b.shows("h1", "128 запусков · OpenCode недоступен")
	b.shows("#stale", "список устарел")
	b.look("stale")
}

func TestResumingARealRunFromThePage(t *testing.T) {
	server := opencodetest.Start(t)
	b := newSite(t, fmt.Sprintf("language = \"en\"\n[runs]\nserver = %q\n", server.URL), map[string]string{"OPENCODE_SERVER_PASSWORD": opencodetest.Password}).browse()
	a := b.open().Agent()
	_, err := a.New(t.Context(), work.NewInput{Title: "Upload the launch video", Src: "self", Check: "x"})
	b.must(err)
	server.Spawn("Task prices: draft the price list", "Draft it.", "general")
	server.Spawn("Task M-0001: upload the launch video", "FAIL", "general")
	server.Spawn("Task logs: find the slow query", "HANG", "explore")
	<-server.Hanging
	b.skip(time.Since(b.now())) // the server has the real clock
	b.click("#rescan")
	b.shows("h1", "3 runs · OpenCode up")
	b.look("runs")
	briefing, _ := a.Open(t.Context(), work.OpenInput{})
	details, _ := a.Show(t.Context(), work.ItemInput{ID: "M-1"})
	if !strings.Contains(briefing.String(), "M-0001 · error") || !strings.Contains(details.String(), "run M-0001 · error") {
		t.Errorf("the failed run is not linked:\n%s\n%s", briefing, details)
	}

	const key = `ключ/<img src=x> ..%2F?#`
	server.Spawn("Task "+key+": x", "FAIL", "general")
	b.skip(time.Since(b.now()) + opencode.RescanEvery)
	b.click("#rescan")
	b.shows(".run", key)
	b.shows(".run p.error", "<b>refused</b>")
	b.do(chromedp.Focus(chromedp.CSS(".run .resume")), chromedp.KeyEvent(kb.Enter))
	b.shows("dialog[open]", key)
	b.holds(`!document.querySelector("#send").disabled`)
	b.look("resume")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	b.shows("#toast", "Resumed: "+key)
	b.shows(".run", "attempt\u00a02")
	page, _ := a.Registry.List(opencode.Query{Key: key})
	if history := string(server.Call(http.MethodGet, "/session/"+page.Runs[0].Session+"/message", nil)); !strings.Contains(history, "Continue task "+key+". Report against the criteria.") {
		t.Error(history)
	}

	folder := t.TempDir()
	server.Delegate(server.SessionIn(folder), opencodetest.Task{Description: "Task moved: x", Prompt: "FAIL"})
	b.must(os.Remove(folder))
	server.Restart() // which leaves the run that hangs with no end
	b.configure(fmt.Sprintf("language = \"en\"\n[runs]\nserver = %q\n", server.URL))
	b.skip(time.Since(b.now()) + time.Minute)
	b.click("#rescan")
	b.shows("#chip-quiet", "1")
	b.shows("#chip-running", "0")
	b.shows(".run", "moved")
	b.click(".run .resume")
	b.holds(`!document.querySelector("#send").disabled`)
	b.click("#send")
	b.shows("#resume-state", "The folder that this run works in is gone. This message was not sent.")
	b.click("#cancel")
	b.look("runs-quiet")
}
