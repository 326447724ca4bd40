package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/sessions"
	"ulika/internal/chat/outbox"
	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox/sandboxtest"
	"ulika/internal/work"
)

// An operation is a site with a paired bot.
type operation struct {
	*site
	telegram *telegramtest.Server
}

func newOperation(tb testing.TB, settings string) operation {
	tb.Helper()
	telegram := telegramtest.New(time.Time{})
	api := httptest.NewServer(telegram)
	tb.Cleanup(api.Close)
	home := tb.TempDir()
	if err := sandboxtest.TrustAll(home); err != nil {
		tb.Fatal(err)
	}
	env := map[string]string{"HOME": home, "ULIKA_API_URL": api.URL, "ULIKA_TOKEN": telegramtest.Token, "ULIKA_OWNER": "1001"}
	return operation{newSite(tb, settings, env), telegram}
}

func (o operation) tick() {
	o.Helper()
	o.telegram.SetClock(o.now())
	o.ok(o.open().RunTick(o.Context()))
}

func (s *site) ok(_ any, err error) { s.Helper(); s.must(err) }

// write appends an event to the ledger, past the rules. The fields are JSON.
func (s *site) write(ev, id, fields string) {
	s.Helper()
	s.must(disk.Disk{}.Append(s.dir+"/tasks/ledger.jsonl", []byte(s.line(ev, id, fields)), disk.Public))
}

func (s *site) line(ev, id, fields string) string {
	return fmt.Sprintf(`{"ts":%q,"ev":%q,"id":%q,"uid":"%016x",%s}`+"\n", s.now().Format(time.RFC3339), ev, id, xxhash.Sum64String(ev+id+fields), fields)
}

func (s *site) addTasks(from, count int) {
	s.Helper()
	var lines strings.Builder
	for n := from; n < from+count; n++ {
		lines.WriteString(s.line("new", fmt.Sprintf("M-%04d", n), fmt.Sprintf(`"title":"Chore number %d","src":"director","check":"x","project":%q`, n, []string{"shop", "blog"}[n%2])))
	}
	s.must(disk.Disk{}.Append(s.dir+"/tasks/ledger.jsonl", []byte(lines.String()), disk.Public))
}

// busyDay fills the workspace with one of everything, by the agent's own verbs where it can.
func (o operation) busyDay() {
	ctx, a := o.Context(), o.open().Agent()
	o.skip(-7 * 24 * time.Hour)
	for n, title := range []string{"Second server", "Send the invoice", "Rotate the logs", "Price list", "Fix <b>the</b> pay button", "Upload the video"} {
		if n == 3 {
			o.skip(7*24*time.Hour - 6*time.Hour)
		}
		live := filepath.Join(o.TempDir(), "live") // as a server is, it is no file of the workspace
		if n == 2 {
			o.must(os.WriteFile(live, []byte("state=green\n"), 0o600))
		}
		made, err := a.New(ctx, work.NewInput{Title: title, Src: "director", Check: "state=green", Verify: "cat " + live, Bleed: map[int]string{4: "60/day"}[n]})
		if o.must(err); n < 4 {
			o.must(os.WriteFile(live, []byte("state=green\n"), 0o600))
			o.ok(a.Done(ctx, work.DoneInput{ID: made.ID, Proof: []string{"verify"}, Force: n == 1, Why: "seen"}))
		}
	}
	o.ok(a.Note(ctx, work.NoteInput{ID: "M-6", Text: "the API refuses it", Failed: true, Proof: "echo 403 Forbidden; exit 1"}))
	o.ok(a.Ask(ctx, work.AskInput{Title: "Write to the warm leads?", A: "send the short text", B: "wait for prices", Default: "a", Undo: "recall the text", Deadline: "48h"}))
	o.ok(a.Ask(ctx, work.AskInput{Title: "A card for the billing account", Need: "hands", CostCmd: "echo ran >> costs; echo 12 lost orders"}))
	o.write("promise", "P-0001", `"chat_id":"555","who":"the bakery","what":"Price list","due":"19:00"`)
	for n, title := range []string{"Add Apple Pay", "Write the guide", "Speed up the search"} {
		id, project := fmt.Sprint("M-000", 7+n), []string{"shop", "blog", "shop"}[n]
		o.write("new", id, fmt.Sprintf(`"title":%q,"src":"director","check":"the tests pass","project":%q`, title, project))
		o.write("take", id, fmt.Sprintf(`"agent":%q`, []string{"shop/pay", "blog", "shop"}[n]))
	}
	o.tick()
	o.skip(6 * time.Hour)
	o.session("a", "claude", "shop/pay", facts.Fact{Kind: facts.Asked, Text: "npm publish", At: o.now().Add(-9 * time.Minute)})
	o.session("b", "codex", "blog", facts.Fact{Kind: facts.Stopped, Text: "All done, should work now.", At: o.now().Add(-time.Hour)})
	o.session("c", "gemini", "shop", facts.Fact{Kind: facts.Called, At: o.now().Add(-time.Minute)})
	o.tick()
}

func (s *site) session(id string, program sessions.Program, name string, fact facts.Fact) {
	s.must(s.open().Sessions().Update(s.Context(), id, func(session *sessions.Session) {
		session.Program, session.Agent = program, name
		session.Project, _, _ = strings.Cut(name, "/")
		session.Note(fact)
	}))
}

func (s *site) raise(what string) {
	s.ok(s.open().Outbox().Alert(s.Context(), outbox.Alert{Key: what, What: what, Risk: "memory can be lost", Fix: "restart <it>", Detail: []string{"exit 2"}}))
}

// gives checks what a route has at some paths: pairs of a gjson path and a part of its JSON.
func (s *site) gives(route string, pairs ...string) {
	s.Helper()
	response := s.request("GET", route, "")
	for i := 0; i < len(pairs); i += 2 {
		if got := gjson.Get(response.Body.String(), pairs[i]); !strings.Contains(got.String(), pairs[i+1]) || pairs[i+1] == "" && got.String() != "" {
			s.Errorf("%s %s: %d %.600s, want %s", route, pairs[i], response.Code, got, pairs[i+1])
		}
	}
}

func TestTodayHasTheCardsFactsAndRunsNothing(t *testing.T) {
	o := newOperation(t, `language = "en"`)
	o.busyDay()
	before, _ := os.ReadFile(o.dir + "/costs")
	o.gives("/api/today",
		"faults.#", "0", "alerts.0.what", "waits for your permission: npm publish",
		`queue.0.facts.#(label=="Deadline").text`, "Sat 09:00", `queue.1.facts.#(label=="Cost").text`, "12 lost orders, as measured at",
		"ended.#.mark", `["✅","☑️","☑️","✅"]`, "ended.1.why", "passes without this work", "ended.2.why", "on the agent's word",
		"trouble.rows.0.why", `left half way at 14:00: "All done`, "agents.#.state", `["idle","working","waiting"]`,
		"cards.#.preview", "[false,false,true]", "cards.0.sent", "09:00", "cards.0.html", "Write to the warm leads?")
	o.gives("/api/today?project=blog", "agents.#.program", `["Codex"]`, "queue.#.id", `["A-0001","A-0002","P-0001","M-0005","M-0006","M-0008"]`)
	o.gives("/api/items/M-6", "history.0.run.heading", "Failed attempt", "history.0.run.failed", "true", "history.1.run.heading", "before the work: failed", "html", "<b>Failed attempt</b>")
	if after, _ := os.ReadFile(o.dir + "/costs"); len(before) == 0 || len(after) != len(before) {
		t.Errorf("the cost command had run %q, and now %q", before, after)
	}
	o.skip(24 * time.Hour)
	o.gives("/api/today", "cards.#.preview", "[true,true,true]", "faults.0.what", "has not run since 06.08 15:00")
}

func TestTodayPagesTheTasksButNeverTheQuestions(t *testing.T) {
	s := newSite(t, `language = "en"`, nil)
	s.addTasks(1, 300)
	s.write("ask", "A-0001", `"title":"Publish?","a":"yes","b":"no","irreversible":true`)
	s.write("promise", "P-0001", `"chat_id":"5","what":"Ёлка","due":"3d"`)
	s.gives("/api/today", "queue.#", "102", "queue.0.id", "A-0001", "queue.1.id", "P-0001", "hidden", "200", "tasks.total", "300")
	s.gives("/api/today?offset=290&limit=50", "queue.#", "12", "queue.0.id", "A-0001", "queue.11.id", "M-0300")
	s.gives("/api/today?offset=9000", "tasks.offset", "200")
	s.gives("/api/today?q=NUMBER+299", "queue.#.id", `["A-0001","P-0001","M-0299"]`)
	s.gives("/api/today?q=m7", "queue.#.id", `"P-0001","M-0007"]`)
	s.write("keep", "P-0001", `"msg":"5/1"`)
	s.gives("/api/today?q=елка", "ended.#.id", `["P-0001"]`)
	for _, query := range []string{"limit=0", "limit=201", "offset=-1", "older=x"} {
		if got := s.request("GET", "/api/today?"+query, ""); got.Code != http.StatusBadRequest {
			t.Errorf("%s: %d", query, got.Code)
		}
	}
}

func TestWhatIsCutIsMarked(t *testing.T) {
	s := newSite(t, `language = "en"`, nil)
	s.addTasks(1, 1)
	for n := range 510 {
		s.write("note", "M-0001", fmt.Sprintf(`"text":"step %d %s"`, n, strings.Repeat("x", 300)))
	}
	s.must(disk.Disk{}.Write(s.dir+"/tasks/proof/long.txt", []byte(strings.Repeat("a line\n", 20_000)), disk.Public))
	s.write("done", "M-0001", `"proof":"verify","proof_result":"ok","proof_file":"long.txt"`)
	s.gives("/api/items/M-1", "earlier", "12", "history.#", "500", "history.0.run.cut", "true", "history.1.text", strings.Repeat("x", 300),
		"html", "… 502 earlier events", "html", "a line\n…")
}

// BenchmarkToday serves Today at 5,000 open tasks, each time just after a write.
func BenchmarkToday(b *testing.B) {
	o := newOperation(b, `language = "en"`)
	o.busyDay()
	o.addTasks(10, 5000)
	o.skip(24 * time.Hour) // so that all three cards are previews
	o.request("GET", "/api/today", "")
	for b.Loop() {
		b.StopTimer()
		o.ok(o.open().Agent().Note(b.Context(), work.NoteInput{ID: "M-10", Text: "on it"}))
		b.StartTimer()
		if got := o.request("GET", "/api/today", ""); got.Code != http.StatusOK {
			b.Fatal(got.Body)
		}
	}
}

func TestTodaySaysWhatCameOfADecisionOrAPromise(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, language string, say func(en, ru string) string) {
		o := newOperation(t, fmt.Sprintf("language = %q", language))
		for _, command := range []string{"exit 3", "true", ""} {
			o.ok(o.open().Agent().Ask(t.Context(), work.AskInput{Title: "Run " + command + "?", A: "send it", B: "wait", Default: "a", Undo: "recall it", Deadline: "48h", RunA: command}))
		}
		for n := range 3 {
			o.ok(o.open().Agent().Decide(t.Context(), work.DecideInput{ID: fmt.Sprint("A-", n+1), Choice: "a", Text: "go on then"}))
		}
		o.write("promise", "P-0001", `"chat_id":"5","what":"Price list","due":"19:00"`)
		o.tick()
		o.skip(time.Minute)
		o.tick()
		failed, pending := say("send it · the command failed", "send it · команда не удалась"), say("send it · not yet carried out", "send it · ещё не выполнено")
		o.gives("/api/today", "taken.#.red", "[true,false,false]", "taken.0.why", failed, "taken.2.why", pending, `taken.#(why%"*·*")#.id`, `["A-0001","A-0003"]`)

		o.skip(3 * 24 * time.Hour) // the alert has lapsed
		o.write("keep", "P-0001", `"msg":"5/1"`)
		o.gives("/api/today", `ended.#(id=="A-0001").why`, failed, `ended.#(id=="A-0001").red`, "true", `ended.#(id=="A-0003").why`, pending,
			`ended.#(id=="P-0001").why`, say("broken: promised by 06.08 19:00 · kept", "нарушено: обещано до 06.08 19:00 · "))
	})
}

func TestAMendedFaultGoesWithoutWaitingForTheTick(t *testing.T) {
	o := newOperation(t, `language = "en"`)
	o.must(disk.Disk{}.Append(o.dir+"/tasks/ledger.jsonl", []byte("oops\n"), disk.Public))
	o.tick()
	o.gives("/api/today", "faults.0.what", "1 unreadable line", "alerts.#", "0")
	o.must(os.Truncate(o.dir+"/tasks/ledger.jsonl", 0))
	o.gives("/api/today", "faults.#", "0", "alerts.#", "0")
}

func TestLostRecordsAreFaults(t *testing.T) {
	o := newOperation(t, `language = "en"`)
	o.addTasks(1, 1)
	o.tick()
	o.must(os.Remove(o.dir + "/tasks/ledger.jsonl"))
	o.must(disk.Disk{}.Overwrite(o.dir+"/channels/alerts.json", nil))
	for range 2 { // before the tick has alerted, and after
		o.gives("/api/today", "faults.#.key", `["ulika:ledger-gone","ulika:alerts"]`, "alerts.#", "0")
		o.tick()
	}
}
