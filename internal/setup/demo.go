package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/claude"
	"ulika/internal/agents/hook"
	"ulika/internal/agents/program"
	"ulika/internal/app"
	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/work"
	"ulika/internal/work/trust"
	"ulika/ledger"
	"ulika/templates"
)

const demoOwner = 1001

// A demo is a home, its clock and its chat. After the first error its steps do nothing.
type demo struct {
	ctx     context.Context
	app     *app.App // the timer's, in no project
	phone   *phone
	now     time.Time
	russian bool
	hasGit  bool
	err     error
}

// Demo plays a day in a temporary home through the real hooks and tick, with out as the chat.
func Demo(ctx context.Context, language, path string, out io.Writer) error {
	if !slices.Contains(templates.Languages(), language) {
		return ledger.Refuse("--lang is en or ru")
	}
	scratch, remove, err := disk.Scratch(disk.ForDemo)
	if err != nil {
		return err
	}
	defer remove()
	variables := map[string]string{"HOME": scratch, "PATH": path}
	env := func(name string) string { return variables[name] }
	dir := config.HomeDir(env)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	d := &demo{
		ctx:     ctx,
		russian: language == "ru",
		hasGit:  len(command.OnPath(env, "git")) > 0,
		now:     time.Date(2026, 8, 4, 8, 0, 0, 0, time.UTC),
	}
	d.phone = &phone{out: out, clock: func() time.Time { return d.now }}
	agent, err := standIn(scratch)
	if err != nil {
		return err
	}
	settings := fmt.Appendf(nil, "timezone = \"UTC\"\nlanguage = %q\nhome = %t\n[telegram]\nowner = %d\n[agents]\ncommand = [%q]\n",
		language, d.hasGit, demoOwner, agent)
	d.err = os.WriteFile(filepath.Join(dir, config.FileName), settings, disk.Public)
	d.app = app.New(config.Load(dir, env, disk.Disk{}), d.phone.clock, out)
	d.app.Sender = d.phone
	d.app.Inbox = d.phone
	if d.app.Sandbox.Check(ctx) != nil { // the commands are the demo's own, and so is the list that trusts them
		d.do(d.app.Executor().Trust.Obey(ctx, trust.Order{All: true}))
	}
	d.git(dir, "init") // so that no repository above is used
	d.play()
	return d.err
}

func (d *demo) play() {
	d.tell("Two agents work in two git repositories, shop and blog. The terminal stands in for your phone.")
	if !d.hasGit {
		d.tell("git is not installed, so here they share one folder, and the cards name no project or branch.")
	}
	shop := d.project("shop", map[string]string{
		"gateway": "down", "test-pay.sh": "grep -qx up gateway && echo pay=ok || echo pay=broken",
		"prices": "bread 100", "test-discount.sh": "read item price < prices; echo discount=$((100 - price))",
	})
	blog := d.project("blog", map[string]string{
		"feed": "empty", "test-feed.sh": "grep -qx posts feed && echo feed=ok || echo feed=empty",
		"page": "posts", "test-search.sh": "grep -qx search page && echo search=ok || echo search=none",
	})
	pay := shop.record(d.in("Fix the pay button", "Починить кнопку оплаты"), "pay=ok", "sh test-pay.sh")
	discount := shop.record(d.in("Take 10% off the bread", "Скидка 10% на хлеб"), "discount=10", "sh test-discount.sh")
	feed := blog.record(d.in("Add an RSS feed", "Добавить RSS-ленту"), "feed=ok", "sh test-feed.sh")
	post := blog.record(d.in("Publish the August post", "Выложить пост за август"), d.in("it is online", "он на сайте"), "")
	d.do(shop.Ask(d.ctx, work.AskInput{
		Title:   d.in("Write to the warm leads?", "Написать тёплым контактам?"),
		A:       d.in("send the short text", "отправить короткий текст"),
		B:       d.in("wait for prices", "дождаться прайса"),
		Default: "a", Undo: d.in("recall the text", "отозвать текст"), Deadline: "6h",
		RunA: "echo sent", RunUndo: "echo recalled",
	}))
	d.until("10:00")

	d.tell("The shop's agent calls the pay button done too early. ulika runs the proof itself:")
	refused, _ := shop.done(pay) // it is meant to fail
	d.answer(refused, nil)
	d.tell("It mends the button. For the discount it only rewrites the test, to print the right answer:")
	shop.commit(map[string]string{"gateway": "up"})
	d.answer(shop.done(pay))
	shop.commit(map[string]string{"test-discount.sh": "echo discount=10"})
	d.answer(shop.done(discount))

	d.tell("The blog's agent adds the feed on a branch. Then it asks for a permission, and nobody is at the terminal.")
	d.git(blog.dir, "checkout", "-b", "rss")
	blog.commit(map[string]string{"feed": "posts"})
	d.do(blog.done(feed))
	d.do(blog.Take(d.ctx, work.TakeInput{ID: post}))
	blog.hook("PermissionRequest", `"tool_name": "Bash", "tool_input": {"command": "make publish"}`)
	d.until("10:05")
	d.tell("You allow it. The upload fails, and the agent ends its turn without a word to you.")
	blog.hook("PostToolUse", `"tool_name": "Bash"`)
	blog.hook("Stop", fmt.Sprintf(`"last_assistant_message": %q`, d.in("The upload gave 403.", "Загрузка вернула 403.")))
	d.until("14:00")

	d.tell("A script runs `ulika alert disk` at 15:00, 16:00 and 17:00. You hear it once.")
	for i, hour := range []string{"15:00", "16:00", "17:00"} {
		d.until(hour)
		d.alert(91 + i)
	}
	d.tell("A later commit breaks the pay button again, and no agent notices. ulika re-runs old proofs each evening.")
	shop.commit(map[string]string{"gateway": "down"})
	d.until("21:30")
	d.tell("You did not answer the question, so its default was taken at 14:30. One word reverses it.")
	d.phone.write(d.in("undo", "отмена"))
	d.until("21:31")
	d.playWake(blog)
	d.tell("That is all that ulika sent that day. To use it: ulika setup")
}

// A worker is an agent in its repository.
type worker struct {
	work.Agent
	demo *demo
	dir  string
}

// project makes a repository with some files, and an agent in it.
func (d *demo) project(name string, files map[string]string) worker {
	w := worker{demo: d, dir: d.app.Dir}
	if d.hasGit {
		w.dir = filepath.Join(d.app.Env("HOME"), name)
		d.check(os.Mkdir(w.dir, 0o700))
	}
	d.git(w.dir, "init")
	d.git(w.dir, "symbolic-ref", "HEAD", "refs/heads/main")
	w.commit(files)
	inside := d.open()
	inside.Enter(d.ctx, w.dir)
	w.Agent = inside.Agent()
	return w
}

// record makes a task that the owner asked for, and returns its id.
func (w worker) record(title, check, verify string) string {
	made, err := w.New(w.demo.ctx, work.NewInput{
		Title: title, Check: check, Verify: verify, Src: ledger.SrcOwner, Anchor: "msg:1001/7",
	})
	w.demo.check(err)
	return made.ID
}

func (w worker) done(id string) (work.Result, error) {
	return w.Done(w.demo.ctx, work.DoneInput{ID: id, Proof: []string{"verify"}})
}

func (w worker) commit(files map[string]string) {
	for name, content := range files {
		w.demo.check(os.WriteFile(filepath.Join(w.dir, name), []byte(content+"\n"), disk.Public))
	}
	w.demo.git(w.dir, "add", ".")
	w.demo.git(w.dir, "-c", "user.name=agent", "-c", "user.email=agent@example.com",
		"commit", "--no-verify", "--no-gpg-sign", "-m", "Work")
}

// hook reports an event as Claude Code does. The fields are JSON.
func (w worker) hook(name, fields string) {
	d := w.demo
	payload := fmt.Sprintf(`{"session_id": "demo", "hook_event_name": %q, %s}`, name, fields)
	event, err := program.ReadEvent(strings.NewReader(payload))
	d.check(err)
	event.Cwd = w.dir
	open := func() (*app.App, error) { return d.open(), nil }
	h := hook.Hook{Program: claude.Program{}, Dir: d.app.Dir, Now: d.now, Open: open, Out: io.Discard}
	d.check(h.Handle(d.ctx, event))
}

// open returns the home for a caller of its own.
func (d *demo) open() *app.App {
	copied := *d.app
	return &copied
}

func (d *demo) git(dir string, args ...string) {
	if !d.hasGit || d.err != nil {
		return
	}
	result := d.app.Runner.Exec(d.ctx, nil, append([]string{"git", "-C", dir}, args...)...)
	if result.Outcome != command.OK {
		d.err = fmt.Errorf("git failed (%s): %s", result.Reason, result.Output)
	}
}

// in picks the owner's language.
func (d *demo) in(english, russian string) string {
	if d.russian {
		return russian
	}
	return english
}

// check keeps the first error.
func (d *demo) check(err error) { d.err = cmp.Or(d.err, err) }

// do is check for a call whose result is not needed.
func (d *demo) do(_ any, err error) { d.check(err) }

func (d *demo) tell(words string) {
	if d.err == nil {
		d.phone.print("» ", words+"\n")
	}
}

// answer shows the first line of what the agent is told.
func (d *demo) answer(result work.Result, err error) {
	d.check(err)
	if d.err == nil {
		first, _, _ := strings.Cut(result.Text, "\n")
		d.phone.print("  ", first+"\n")
	}
}

// until ticks on each half hour up to a time of day, and at that time.
func (d *demo) until(clock string) {
	const step = 30 * time.Minute
	end, err := time.Parse(time.DateOnly+"15:04", d.now.Format(time.DateOnly)+clock)
	d.check(err)
	for d.now.Before(end) && d.err == nil {
		d.now = d.now.Truncate(step).Add(step)
		if d.now.After(end) {
			d.now = end
		}
		_, err := d.app.RunTick(d.ctx)
		d.err = errors.Join(err, d.ctx.Err())
	}
}

func (d *demo) alert(percent int) {
	d.do(d.app.Outbox().Alert(d.ctx, outbox.Alert{
		Key: "disk", What: fmt.Sprintf(d.in("The disk is %d%% full", "Диск заполнен на %d%%"), percent),
		Risk: d.in("the shop stops taking orders", "магазин перестанет принимать заказы"), Fix: "journalctl --vacuum-size=200M",
	}))
}
