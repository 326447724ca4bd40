package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"ulika/internal/opencode"
	"ulika/internal/opencode/opencodetest"
)

// A runsPage is a browser that reaches ulika through a proxy, which a test can have lose or delay things.
type runsPage struct {
	browser
	language string
	openCode *opencodetest.StandIn

	ulika      atomic.Value // its handler
	stopped    atomic.Bool
	losesReply atomic.Bool // of a resume
	delays     atomic.Bool // a resume, until release has a value
	release    chan struct{}
}

// inBothLanguages runs a test on a page with no runs yet.
func inBothLanguages(t *testing.T, test func(*runsPage)) {
	t.Helper()
	for _, language := range []string{"en", "ru"} {
		t.Run(language, func(t *testing.T) {
			s := newSite(t, "", nil)
			p := &runsPage{language: language, openCode: opencodetest.NewStandIn(t, s.now().Add(-time.Hour)), release: make(chan struct{}, 1)}
			s.configure(fmt.Sprintf("language = %q\n[runs]\nserver = %q\n", language, p.openCode.URL))
			p.ulika.Store(s.handler.ServeHTTP)
			proxy := httptest.NewServer(http.HandlerFunc(p.forward))
			t.Cleanup(proxy.Close)
			t.Cleanup(func() { close(p.release) })
			s.url = proxy.URL
			p.browser = s.browse()
			test(p)
		})
	}
}

func (p *runsPage) forward(w http.ResponseWriter, r *http.Request) {
	resumes := strings.HasSuffix(r.URL.Path, "/resume")
	if p.stopped.Load() {
		panic(http.ErrAbortHandler)
	} else if resumes && p.delays.Load() {
		<-p.release
	} else if resumes && p.losesReply.Load() {
		w = httptest.NewRecorder()
		defer panic(http.ErrAbortHandler)
	}
	p.ulika.Load().(func(http.ResponseWriter, *http.Request))(w, r)
}

// says waits for an element to have the text of the page's language.
func (p *runsPage) says(selector, english, russian string) {
	p.Helper()
	p.shows(selector, map[string]string{"en": english, "ru": russian}[p.language])
}

func (p *runsPage) shot(name string) { p.Helper(); p.look("runs-" + p.language + "-" + name) }

// scan has ulika read OpenCode, and the page load the result.
func (p *runsPage) scan() {
	p.skip(opencode.RescanEvery)
	p.request("POST", "/api/runs/rescan", "")
	p.tap("#refresh")
}

// tap waits until an element can be used, and uses it.
func (p *runsPage) tap(selector string) {
	p.Helper()
	p.holds(fmt.Sprintf("((e) => e && !e.disabled && (e.click(), true))(document.querySelector(%q))", selector))
}

// fill replaces a field's text as a paste does, which heeds a maxlength.
func (p *runsPage) fill(selector, text string) {
	p.Helper()
	p.holds(fmt.Sprintf(`((e) => (e.focus(), e.select(), document.execCommand("insertText", false, %q)))(document.querySelector(%q))`, text, selector))
}

func (p *runsPage) heard(session string, endings ...string) {
	p.Helper()
	if heard := p.openCode.Heard(session); !slices.EqualFunc(heard, endings, strings.HasSuffix) {
		p.Fatalf("%s heard %.80q, want %.80q", session, heard, endings)
	}
}

func TestADoubleTapSendsNothing(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.openCode.Add("ses_a", "Task M-0142: fix the pay button", "FAIL")
		p.scan()
		p.tap("#resume-ses_a")
		p.tap("#cancel")
		p.holds(`!document.querySelector("dialog").open`)

		// The card's button is put just where the dialog's will be.
		at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64](`{
			document.querySelector("dialog").showModal();
			const { x, y } = document.querySelector("#send").getBoundingClientRect();
			document.querySelector("dialog").close();
			Object.assign(document.querySelector("#resume-ses_a").style, { position: "fixed", left: x + "px", top: y + "px" });
			[x + 20, y + 20] }`))
		p.must(err)
		p.do(chromedp.MouseClickXY(at[0], at[1]), chromedp.MouseClickXY(at[0], at[1]))
		p.holds(`document.querySelector("dialog").open && !document.querySelector("#send").disabled`)
		p.heard("ses_a")

		p.fill("#resume-text", "Once.")
		p.do(chromedp.MouseClickXY(at[0], at[1]), chromedp.MouseClickXY(at[0], at[1]))
		p.shows("#toast", "M-0142")
		p.heard("ses_a", "Once.")
	})
}

func TestALostReplySendsOnce(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.openCode.Add("ses_a", "Task M-0142: fix the pay button", "FAIL")
		p.scan()
		p.losesReply.Store(true)
		p.tap("#resume-ses_a")
		p.fill("#resume-text", "First.")
		p.tap("#send")
		p.says("#resume-state", "did arrive", "Сообщение дошло")
		p.says("dialog dl", "running", "в работе")
		p.shot("reply-lost")

		// It holds across a restart of ulika and a reload of the page.
		p.losesReply.Store(false)
		p.ulika.Store((&Server{Open: p.open, Secret: SecretOf(p.open())}).Handler().ServeHTTP)
		p.do(chromedp.Reload())
		p.says(".run .resume-note", "did arrive", "Сообщение дошло")
		p.tap("#resume-ses_a")
		p.tap("#send")
		p.says("#toast", "was not sent again", "повторно не отправлялось")
		p.heard("ses_a", "First.")

		// OpenCode's reply is lost, and the text is then changed.
		p.openCode.Break(opencodetest.LoseReplyAndGoDown)
		p.tap("#resume-ses_a")
		p.fill("#resume-text", "Second.")
		p.tap("#send")
		p.says("#resume-state", "not known whether", "Неизвестно, дошло ли")
		p.shot("unknown")
		p.openCode.Break(opencodetest.None)
		p.fill("#resume-text", "Third.")
		p.tap("#send")
		p.says("#resume-state", "earlier text had arrived", "Прежний текст уже дошёл")
		p.shot("changed-text")
		p.heard("ses_a", "First.", "Second.")
		p.tap("#send")
		p.holds(`!document.querySelector("dialog").open`)
		p.heard("ses_a", "First.", "Second.", "Third.")
	})
}

func TestClosingTheDialogWhileItSends(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.openCode.Add("ses_a", "Task M-0142: fix the pay button", "FAIL")
		p.openCode.Add("ses_b", "Task prices: draft the price list", "FAIL")
		p.scan()
		p.delays.Store(true)
		p.tap("#resume-ses_a")
		p.fill("#resume-text", "Go on.")
		p.tap("#send")
		p.says("#resume-state", "does not call the message back", "отправка не отменится")
		p.says("#cancel", "Close", "Закрыть")
		p.shot("sending")
		p.tap("#cancel")
		p.says(`[data-key="ses_a"]`, "Sending the message", "Сообщение отправляется")
		p.tap("#resume-ses_b")
		p.fill("#resume-text", "A draft.")
		p.release <- struct{}{}
		p.shows("#toast", "M-0142")
		p.holds(`document.querySelector("dialog[open] textarea").value === "A draft." && !document.querySelector("#resume-state").textContent`)
		p.heard("ses_a", "Go on.")

		// A failure after the dialog has closed stays on the card.
		p.openCode.Break(opencodetest.WrongPassword)
		p.tap("#send")
		p.tap("#cancel")
		p.release <- struct{}{}
		p.says(`[data-key="ses_b"]`, "wrong or missing. This message was not sent", "не задан. Это сообщение не отправлено")
		p.shot("not-sent")
		p.heard("ses_b")
	})
}

func TestALongTextGoesToTheOlderRunThatWasTapped(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.openCode.Add("ses_old", "Task M-0142: fix the pay button", "FAIL")
		p.openCode.Add("ses_new", "Task M-0142: try it again", "FAIL")
		p.scan()
		p.tap("#resume-ses_old")
		p.says("dialog", "goes to this older one", "в этот, более старый")
		longest := strings.Repeat("я ", opencode.MaxText/3) + "ab"
		p.fill("#resume-text", longest+"c")
		p.says("dialog p.error", "32 KiB, so this cannot be sent. Shorten it by 1 byte.", "Сократите на 1 байт.")
		p.holds(`!document.querySelector("#cancel").disabled && document.querySelector("#send").disabled`)
		p.shot("older-too-long")
		p.fill("#resume-text", longest)
		p.tap("#send")
		p.shows("#toast", "M-0142")
		p.heard("ses_old", longest)
		p.heard("ses_new")

		p.scan()
		p.shows("#chip-completed", "1")
		p.shows("#chip-error", "1")
		p.tap("#chip-completed")
		p.holds(`document.querySelectorAll(".run").length === 1`)
		p.says(`[data-key="ses_old"]`, "First attempt: error", "После первой попытки: ошибка")
	})
}

func TestWhatTheRunsPageSaysOfTheServers(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.openCode.Break(opencodetest.WrongPassword)
		p.scan()
		p.says("#list", "password is wrong or missing", "Пароль OpenCode неверен")
		p.shot("password-empty")
		p.openCode.Break(opencodetest.None)
		p.openCode.Add("ses_a", "Task M-0139: rotate the logs", "FAIL")
		p.openCode.Add("ses_b", "Task M-0142: fix the pay button", "FAIL")
		p.openCode.Add("ses_c", "Task prices: draft the price list", "OVERLOAD")
		p.openCode.Add("ses_d", "Task M-0145: find the slow query", "HANG")
		p.scan()
		p.openCode.Say("ses_a", "Go on.")
		p.skip(opencode.RescanEvery)
		p.request("POST", "/api/runs/rescan", "") // the page follows by itself
		p.says(`[data-key="ses_a"]`, "continued in OpenCode", "продолжен в OpenCode")
		p.says(`[data-key="ses_c"]`, "retrying", "повторяет запрос")
		p.shot("list")

		p.openCode.Break(opencodetest.WrongPassword)
		p.scan()
		p.says("h1", "wrong OpenCode password", "неверный пароль OpenCode")
		p.shot("password")
		p.openCode.Break(opencodetest.Down)
		p.scan()
		p.says("h1", "OpenCode down", "OpenCode недоступен")
		p.shot("down")
		p.openCode.Break(opencodetest.None)
		p.scan()
		p.says("h1", "OpenCode up", "OpenCode работает")
		p.stopped.Store(true)
		p.tap("#refresh")
		p.says("h1", "4 runs · cannot reach ulika", "4 запуска · нет связи с ulika")
		p.shot("unreachable")
		p.stopped.Store(false)
		p.tap("#refresh")
		p.says("h1", "OpenCode up", "OpenCode работает")
	})
}

func TestSearchingRunsAndTurningPages(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.store(128)
		p.tap("#refresh")
		p.says("#range", "1–50 of 128 runs", "1–50 из 128 запусков")
		p.click("#older") // which scrolls down to it
		p.shows("#range", "51–100")
		p.holds(`scrollY === 0`)
		p.fill("#runs-search", "KEY-12")
		p.shows("#chip-all", "9")
		p.holds(`location.search === "?search=KEY-12" && document.activeElement.id === "runs-search"`)
		p.do(chromedp.Navigate(p.url + "/?search=key-12&limit=3"))
		p.says("#range", "1–3 of 9 runs", "1–3 из 9 запусков")
		p.shot("search")
		p.fill("#runs-search", "nothing")
		p.says("#list", "No run has that", "Такого нет")
		p.shot("not-found")
		p.tap("#show-all")
		p.shows("#chip-all", "128")
		p.do(chromedp.Navigate(p.url + "/?cursor=cut"))
		p.shows("#range", "1–50")
	})
}

func TestTypedTextIsKeptUntilItHasGone(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.openCode.Add("ses_a", "Task M-0142: fix the pay button", "FAIL")
		p.openCode.Add("ses_b", "Task prices: draft the price list", "FAIL")
		p.scan()
		has := func(run string, typed bool) {
			p.Helper()
			p.holds(`!document.querySelector("dialog").open`)
			p.tap("#resume-" + run)
			p.holds(fmt.Sprintf(`(document.querySelector("dialog[open] textarea").value === "A long thought.") === %v`, typed))
		}
		has("ses_a", false)
		p.fill("#resume-text", "A long thought.")
		p.do(chromedp.KeyEvent(kb.Escape))
		has("ses_b", false)
		p.tap("#cancel")
		has("ses_a", true)
		p.tap("#cancel")
		has("ses_a", true)
		p.do(chromedp.Reload())
		has("ses_a", true)
		p.tap("#send")
		has("ses_a", false)
		p.heard("ses_a", "A long thought.")
	})
}

func TestASecondTapOpensNoOtherRun(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.openCode.Add("ses_a", "Task M-0142: fix the pay button", "FAIL")
		p.openCode.Add("ses_b", "Task prices: draft the price list", "FAIL")
		p.scan()
		// The page's clock moves only when it is told to, so a slow machine cannot part the two taps.
		p.run(`window.clock = 0, performance.now = () => clock`)
		for _, button := range []string{"#cancel", "#send"} {
			p.tap("#resume-ses_a")
			p.holds(fmt.Sprintf(`!document.querySelector(%q).disabled`, button))
			at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(`{
				const { x, y } = document.querySelector(%q).getBoundingClientRect();
				Object.assign(document.querySelector("#resume-ses_b").style, { position: "fixed", left: x + "px", top: y + "px" });
				[x + 20, y + 20] }`, button)))
			p.must(err)
			p.do(chromedp.MouseClickXY(at[0], at[1]))
			p.holds(`!document.querySelector("dialog").open`)
			p.do(chromedp.MouseClickXY(at[0], at[1]))
			p.holds(`!document.querySelector("dialog").open`)

			p.run(`clock += 1000`)
			p.do(chromedp.MouseClickXY(at[0], at[1]))
			p.shows("dialog[open]", "prices")
			p.tap("#cancel")
		}
	})
}

func TestAMessageThatHasArrivedStaysSo(t *testing.T) {
	inBothLanguages(t, func(p *runsPage) {
		p.openCode.Add("ses_a", "Task M-0142: fix the pay button", "FAIL")
		p.scan()
		p.losesReply.Store(true)
		p.tap("#resume-ses_a")
		p.fill("#resume-text", "First.")
		p.tap("#send")
		p.says("#resume-state", "did arrive", "Сообщение дошло")

		p.request("POST", "/api/runs/M-0142/resume", `{"text": "Somebody else's.", "idempotency_key": "theirs"}`)
		p.do(chromedp.Reload())
		p.shows(".run .facts", "\u00a03")
		p.says(".run .resume-note", "did arrive", "Сообщение дошло")

		p.stopped.Store(true)
		p.tap("#resume-ses_a")
		p.tap("#send")
		p.says("#resume-state", "did arrive", "Сообщение дошло")
		p.tap("#cancel") // now that it has been read, it is forgotten
		p.holds(`!document.querySelector(".run .resume-note") && localStorage.length === 0`)
		p.heard("ses_a", "First.", "Somebody else's.")
	})
}
