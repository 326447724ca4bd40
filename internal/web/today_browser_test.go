package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"ulika/internal/agents/facts"
	"ulika/internal/sys/disk"
	"ulika/internal/work"
)

const watches = "\n[[watch]]\nname = \"shop\"\ncmd = \"true\"\nrisk = \"r\"\nfix = \"f\"\n"

// inEachLanguage runs a test twice. say picks the English or the Russian of a text.
func inEachLanguage(t *testing.T, test func(t *testing.T, language string, say func(en, ru string) string)) {
	t.Helper()
	for _, language := range []string{"en", "ru"} {
		t.Run(language, func(t *testing.T) {
			test(t, language, func(en, ru string) string { return map[string]string{"en": en, "ru": ru}[language] })
		})
	}
}

func (b browser) run(script string) { b.Helper(); b.holds("(" + script + ", true)") }

func TestTodayShowsTheWholeOperation(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, language string, say func(en, ru string) string) {
		o := newOperation(t, fmt.Sprintf("language = %q", language)+watches)
		o.tick()
		b := o.browse()
		b.shows("#next", say("No task is open.", "Открытых задач нет."))
		b.look("today-empty-" + language)

		o.busyDay()
		b.shows("#wrong", "npm publish")
		for _, fact := range []string{"send the short text", "wait for prices", "recall the text", say("Sat 09:00", "сб 09:00"), "12 lost orders"} {
			b.shows("#needs", fact)
		}
		b.shows("#agents", "Add Apple Pay")
		b.shows("#next", "Fix <b>the</b> pay button")
		b.shows("#closed li:nth-child(2)", "☑️")
		b.shows("#closed li:nth-child(2)", say("passes without this work", "и без этой работы"))
		b.holds(`document.querySelector(".bars td:nth-last-child(2) .proved").offsetHeight > 0`)
		b.look("today-" + language)

		o.raise("The backup stopped")
		b.shows("#wrong", "restart <it>")
		b.click(`#next [data-id="M-0006"] > summary`)
		b.shows("#next .proof[open]", say("Failed attempt", "Неудачная попытка"))
		b.shows("#next .proof[open]", "403 Forbidden")
		b.click(`#closed [data-id="M-0004"] > summary`)
		b.shows("#closed .proof[open]", "state=green")
		b.run(`document.querySelectorAll("#cards details").forEach((card) => (card.open = true))`)
		b.shows("#cards li:first-child", say("sent at 09:00", "отправлена в 09:00"))
		b.shows("#cards li:last-child", say("A preview, not a sent card", "Это черновик"))
		b.look("today-unfolded-" + language)

		o.skip(48 * time.Hour)
		o.write("decide", "A-0001", `"choice":"a","by":"default"`)
		for _, words := range []string{"call the bakery", "stop shop"} {
			o.telegram.SetClock(o.now())
			o.telegram.Write("message", words, map[string]any{"chat": map[string]any{"id": 1001}, "from": map[string]any{"id": 1001}})
		}
		o.tick()
		b.run(`document.querySelectorAll("details").forEach((details) => (details.open = false))`)
		b.shows("#orders", "shop")
		b.shows("#needs .taken", say(`"undo A-0001"`, "«отмена A-0001»"))
		b.shows("#promises", "💔")
		b.shows("#inbox", "call the bakery")
		b.look("today-later-" + language)
	})
}

func TestTodaySaysAtTheTopWhatIsWrongWithUlikaItself(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, language string, say func(en, ru string) string) {
		s := newSite(t, fmt.Sprintf("language = %q", language), nil)
		b := s.browse()
		b.shows("#faults", say("The tick has never run", "ещё ни разу"))
		b.shows("#faults", "ulika pair")
		b.tile("wrong", 2)
		s.addTasks(1, 2)
		s.must(disk.Disk{}.Append(s.dir+"/tasks/ledger.jsonl", []byte("oops\n"), disk.Public))
		s.configure(fmt.Sprintf("language = %q\nquiet = 7", language))
		b.shows("#faults", "tasks/ledger.jsonl")
		b.shows("#faults", "ulika.toml")
		b.look("today-faults-" + language)
		s.must(os.Remove(s.dir + "/tasks/ledger.jsonl"))
		s.must(os.Mkdir(s.dir+"/tasks/ledger.jsonl", 0o700))
		b.holds(`document.querySelector(".columns").hidden`)
		b.look("today-unread-" + language)
	})
}

func TestTodayFollowsChangesAndKeepsThePlace(t *testing.T) {
	o := newOperation(t, `language = "en"`)
	o.addTasks(1, 300)
	o.write("ask", "A-0001", `"title":"Publish?","a":"yes","b":"no","irreversible":true`)
	o.tick()
	b := o.browse()
	b.shows("#next .paging", "1–15 of 300")
	b.click("#next .following")
	b.shows("#next li", "Chore number 16")
	b.shows("#needs", "Publish?")
	b.holds(`Math.abs(document.querySelector("#next").getBoundingClientRect().top) < 20`)
	b.look("today-many")

	b.click(`[data-id="M-0024"] > summary`)
	b.shows(`[data-id="M-0024"]`, "recorded")
	b.run(`(window.row = document.querySelector('[data-id="M-0024"]')).scrollIntoView(), window.top0 = row.getBoundingClientRect().top`)
	o.raise("The backup stopped")
	o.ok(o.open().Agent().Note(t.Context(), work.NoteInput{ID: "M-24", Text: "found the cause"}))
	o.write("drop", "M-0017", `"why":"not needed"`)
	b.shows("#wrong", "The backup stopped")
	b.shows(`[data-id="M-0024"]`, "found the cause")
	b.shows("#closed", "not needed")
	b.holds(`row.isConnected && row.open && Math.abs(row.getBoundingClientRect().top - top0) < 2 && row.contains(document.activeElement)`)

	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "number 299"))
	b.holds(`document.querySelectorAll("#next li").length === 1 && location.search === "?q=number+299" && document.activeElement.id === "search"`)
	b.do(chromedp.Reload())
	b.shows("#next", "Chore number 299")
	b.click("#projects .chip:last-child")
	b.shows("#next", "Nothing matches.")

	for n := range 502 {
		o.write("note", "M-0298", fmt.Sprintf(`"text":"step %d"`, n))
	}
	o.must(disk.Disk{}.Write(o.dir+"/tasks/proof/long.txt", []byte(strings.Repeat("a line\n", 20_000)), disk.Public))
	o.write("done", "M-0298", `"proof":"verify","proof_result":"ok","proof_file":"long.txt"`)
	b.do(chromedp.Navigate(o.url + "/today?q=m298"))
	b.click(`[data-id="M-0298"] > summary`)
	b.shows("#closed", "4 earlier events are not shown")
	b.shows("#closed", "The whole is in long.txt")
}

func TestTodaySaysWhenItCannotReachUlika(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, language string, say func(en, ru string) string) {
		o := newOperation(t, fmt.Sprintf("language = %q", language))
		o.addTasks(1, 40)
		o.tick()
		var down atomic.Bool
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if down.Load() {
				panic(http.ErrAbortHandler)
			}
			o.handler.ServeHTTP(w, r)
		}))
		t.Cleanup(front.Close)
		o.url = front.URL
		b := o.browse()
		b.shows("#next .paging", say("1–15 of 40", "1–15 из 40"))
		down.Store(true)
		b.shows("#offline", say("What you see is from", "Показано то, что было"))
		b.look("today-offline-" + language)
		down.Store(false)
		b.holds(`document.querySelector("#offline").hidden`)
	})
}

// stays checks that an element is where it was on the screen, once a change has been drawn.
func (b browser) stays(selector string, change func()) {
	b.Helper()
	top := fmt.Sprintf("document.querySelector(%q).getBoundingClientRect().top", selector)
	b.run("window.before = " + top)
	change()
	b.holds("Math.abs(" + top + " - before) < 2")
}

func TestTodayDoesNotMoveUnderTheReader(t *testing.T) {
	o := newOperation(t, `language = "en"`)
	o.addTasks(1, 300)
	o.write("ask", "A-0001", `"title":"Publish?","a":"yes","b":"no","irreversible":true`)
	o.write("promise", "P-0001", `"chat_id":"5","what":"Price list","due":"19:00"`)
	o.tick()
	b := o.browse()
	b.click(`[data-id="P-0001"] > summary`)
	o.skip(11 * time.Hour)
	b.shows(`[data-id="P-0001"][open]`, "💔")

	b.click(`[data-id="A-0001"] > summary`)
	b.shows(`[data-id="A-0001"]`, "recorded")
	b.holds(`/^[^]*yes[^]*recorded\s*$/.test(document.querySelector("#needs li").innerText)`) // the options stay above the history
	b.look("today-question")

	b.run(`document.querySelector('[data-id="M-0009"]').scrollIntoView(), scrollBy(0, 5)`)
	b.stays(`[data-id="M-0012"]`, func() {
		o.write("first", "M-0009", `"by":"owner"`)
		b.shows("#next li", "Chore number 9")
	})

	b.run(`document.querySelector("#search").focus(), document.querySelector("#search").scrollIntoView()`)
	b.stays("#search", func() {
		b.do(chromedp.KeyEvent("7"))
		b.shows("#next li", "Chore number 7")
	})

	b.run(`document.execCommand("insertText", false, "語".repeat(340))`) // as a paste, since each key would be a search
	b.shows("#next", "Nothing matches.")
	b.do(chromedp.Reload())
	b.shows("#next", "Nothing matches.")
}

// tile checks that a tile has a number, and that its section lists as many rows.
func (b browser) tile(section string, count int) {
	b.Helper()
	b.holds(fmt.Sprintf(`document.querySelector("#count-%[1]s strong").innerText === "%[2]d" &&
		document.querySelector("#count-%[1]s").checkVisibility() &&
		[...document.querySelectorAll("#%[1]s > ul > li")].filter((row) => row.checkVisibility()).length === %[2]d`, section, count))
}

func TestEachTileCountsWhatItsSectionLists(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, language string, say func(en, ru string) string) {
		o := newOperation(t, fmt.Sprintf("language = %q", language))
		o.write("promise", "P-0001", `"chat_id":"1001","what":"The weekly figures","due":"15:30"`)
		o.write("promise", "P-0002", `"chat_id":"555","src":"client","what":"Price list","due":"15:30"`)
		o.tick()
		b := o.browse()
		b.tile("needs", 0)
		b.tile("wrong", 0)
		b.holds(`document.querySelector("#count-inbox").hidden`)

		o.session("a", "claude", "shop", facts.Fact{Kind: facts.Asked, Text: "npm publish", At: o.now()}) // too lately for an alert
		o.telegram.Write("message", "call the bakery", map[string]any{"chat": map[string]any{"id": 1001}, "from": map[string]any{"id": 1001}})
		o.tick()
		b.tile("needs", 1)
		b.shows("#needs", "npm publish")
		b.tile("inbox", 1)
		b.tile("wrong", 0)

		o.session("a", "claude", "shop", facts.Fact{Kind: facts.Stopped, At: o.now()})
		o.skip(time.Hour) // with no tick, which is a fault
		b.shows("#wrong", say("The tick has not run", "Таймер не срабатывал"))
		b.tile("wrong", 3)
		b.tile("needs", 0)
		b.look("today-tiles-" + language)
		o.tick() // the promise to the client gets an alert, and counts once
		b.shows("#wrong .alerts", "Price list")
		b.shows("#wrong .trouble", "The weekly figures")
		b.tile("wrong", 2)
	})
}

func TestAChipShowsWhatListDoesAndASearchFindsEveryKind(t *testing.T) {
	o := newOperation(t, `language = "en"`)
	long := strings.Repeat("storefront_", 8)
	o.addTasks(1, 2)
	o.write("new", "M-0003", `"title":"Renew the domain","check":"x"`)
	o.write("new", "M-0004", fmt.Sprintf(`"title":"Logo","check":"x","project":%q`, long))
	o.write("take", "M-0004", fmt.Sprintf(`"agent":%q`, long))
	o.write("ask", "A-0001", `"title":"Publish the prices?","a":"today","b":"on Monday","irreversible":true`)
	o.write("promise", "P-0001", `"chat_id":"5","what":"Send the prices","due":"19:00","project":"blog"`)
	o.tick()
	b := o.browse()
	b.shows("#projects", long)
	b.look("today-long-project")
	ids := func(selector, want string) {
		b.Helper()
		b.holds(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((row) => row.dataset.id).sort().join(" ") === %q`, selector, want))
	}

	b.click(`#projects [data-key="shop"]`)
	a := o.open().Agent()
	a.Queue.Caller.Project = "shop"
	listing, err := a.List(t.Context(), work.ListInput{})
	o.must(err)
	var listed []string
	for _, row := range listing.Items {
		listed = append(listed, row.ID)
	}
	slices.Sort(listed)
	ids("#today details.item", strings.Join(listed, " "))
	ids("#next details.item", "M-0002 M-0003")

	b.click(`#projects .chip:first-child`)
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "prices"))
	ids("#next details.item", "A-0001 P-0001")
	b.holds(`!document.querySelector("#next").innerText.includes("Nothing matches")`)
	b.look("today-found")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), " monday"))
	ids("#next details.item", "A-0001")
	b.shows("#promises", "Send the prices")
}

func TestARowThatIsBeingReadStaysWithItsWholeHistory(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, language string, say func(en, ru string) string) {
		o := newOperation(t, fmt.Sprintf("language = %q", language))
		live, a := filepath.Join(t.TempDir(), "live"), o.open().Agent()
		serve := func(state string) {
			o.must(os.WriteFile(live, []byte(strings.Repeat("noise\n", 100)+state+"\n"+strings.Repeat("noise\n", 100)), 0o600))
		}
		serve("state=red")
		o.ok(a.New(t.Context(), work.NewInput{Title: "Fix the pay button", Src: "director", Check: "state=green", Verify: "cat " + live}))
		o.write("promise", "P-0001", `"chat_id":"5","what":"Price list","due":"19:00"`)
		o.tick()
		b := o.browse()
		b.click(`#next [data-id="M-0001"] > summary`)
		b.click(`#promises summary`)

		done := work.DoneInput{ID: "M-1", Proof: []string{"verify"}}
		if _, err := a.Done(t.Context(), done); !errors.As(err, new(*work.Unproved)) {
			t.Fatal(err)
		}
		if _, err := a.Keep(t.Context(), work.KeepInput{ID: "P-1", Msg: "5/9"}); !errors.As(err, new(*work.Unproved)) {
			t.Fatal(err)
		}
		b.shows("#next", say("called done, but refused", "сдано, но не принято"))
		b.shows("#next summary.red", say("The proof that was refused: failed", "Непринятая улика: упало"))
		b.shows("#promises", say("The proof that was refused: not checked", "Непринятая улика: проверить не удалось"))

		serve("state=green")
		b.run(`document.querySelector("#promises").scrollIntoView()`)
		b.stays(`#promises summary`, func() {
			o.ok(a.Done(t.Context(), done))
			o.write("keep", "P-0001", `"msg":"5/1"`)
			b.shows("#closed", "Price list")
			b.shows("#closed", "Fix the pay button")
		})
		b.shows(`#promises [data-left]`, say("kept", "выполнено"))
		b.click(`#next [data-left] .proof > summary`)
		b.shows(`#next [data-left] .proof[open]`, "| state=green")
		b.look("today-left-" + language)
		b.click(`#promises summary`)
		b.holds(`document.querySelector("#promises").hidden`)
	})
}
