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

	"ulika/internal/agent"
	"ulika/internal/app"
	"ulika/internal/chat"
	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/outbox"
	"ulika/ledger"
	"ulika/templates"
)

const demoOwner = 1001

// A demo is a workspace, its clock and its chat. After the first error its steps do nothing.
type demo struct {
	ctx     context.Context
	app     *app.App
	phone   *phone
	now     time.Time
	russian bool
	err     error
}

// Demo plays two days in a temporary workspace through the real tick, with out as the chat.
func Demo(ctx context.Context, language, path string, out io.Writer) error {
	if !slices.Contains(templates.Languages(), language) {
		return ledger.Refuse("--lang is en or ru")
	}
	scratch, remove, err := disk.Scratch(disk.ForDemo)
	if err != nil {
		return err
	}
	defer remove()
	dir := filepath.Join(scratch, "workspace") // a tick locks its workspace, and the scratch folder is locked already
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	d := &demo{ctx: ctx, russian: language == "ru", now: time.Date(2026, 8, 4, 8, 0, 0, 0, time.UTC)}
	d.phone = &phone{out: out, clock: func() time.Time { return d.now }}
	settings := fmt.Appendf(nil, "timezone = \"UTC\"\nlanguage = %q\n[telegram]\nowner = %d\n", language, demoOwner)
	d.err = os.WriteFile(dir+"/"+config.FileName, settings, disk.Public)
	env := func(name string) string { return map[string]string{"HOME": dir, "PATH": path}[name] }
	d.app = app.New(config.Load(dir, env, disk.Disk{}), d.phone.clock, out)
	d.app.Sender, d.app.Inbox = d.phone, d.phone
	d.app.Runner.Exec(ctx, nil, "git", "init", "--quiet") // so that no repository above is used; without git, none is
	d.play(d.app.Agent())
	return d.err
}

func (d *demo) play(a agent.Agent) {
	d.tell("An agent records its work. A timer runs the real tick. The terminal stands in for the owner's phone.")
	d.write("hosts", "shop-1")
	d.write("check-servers.sh", "echo servers=$(grep -c . hosts)")
	d.write("gateway", "down")
	d.write("check-pay.sh", "grep -qx up gateway && echo pay=ok || echo pay=broken")
	d.write("prices", "bread 100")
	d.write("check-discount.sh", `read item price < prices; echo discount=$((100 - price))`)
	for _, task := range []agent.NewInput{
		{Title: d.in("Second server for the shop", "Второй сервер для магазина"),
			Kind: ledger.KindBuild, Check: "servers=2", Verify: "sh check-servers.sh"},
		{Title: d.in("Fix the pay button", "Починить кнопку оплаты"), Bleed: d.in("60/day", "60 в день"),
			Check: "pay=ok", Verify: "sh check-pay.sh"},
		{Title: d.in("Send the invoice", "Отправить счёт"), Check: d.in("the invoice is sent", "счёт отправлен")},
		{Title: d.in("Take 10% off the bread", "Скидка 10% на хлеб"), Check: "discount=10", Verify: "sh check-discount.sh"},
	} {
		task.Src, task.Anchor = ledger.SrcOwner, "msg:1001/7"
		d.do(a.New(d.ctx, task))
	}
	d.do(a.Ask(d.ctx, agent.AskInput{
		Title:   d.in("Write to the 18 warm leads?", "Написать 18 тёплым контактам?"),
		A:       d.in("send the short text", "отправить короткий текст"),
		B:       d.in("wait for the price list", "дождаться прайса"),
		Default: "a", Undo: d.in("recall the text", "отозвать текст"), Deadline: "6h",
		RunA: "echo sent > leads", RunUndo: "echo recalled > leads",
	}))
	d.do(a.Ask(d.ctx, agent.AskInput{
		Title: d.in("Card for the billing account", "Карта для оплаты хостинга"), Need: ledger.NeedHands,
		CostCmd: d.in("echo 12 orders a day are lost", "echo теряем 12 заказов в день"),
	}))
	d.until(10 * time.Hour)

	d.tell("The agent calls the pay button done too early. ulika runs the proof itself:")
	refused, _ := a.Done(d.ctx, agent.DoneInput{ID: "M-2", Proof: []string{"verify"}}) // it is meant to fail
	d.answer(refused)
	d.tell("It fixes the button, builds the server, and closes the invoice on its word alone.")
	d.do(a.Take(d.ctx, agent.TakeInput{ID: "M-1"}))
	d.write("gateway", "up")
	d.write("hosts", "shop-1\nshop-2")
	d.do(a.Done(d.ctx, agent.DoneInput{ID: "M-1", Proof: []string{"verify"}}))
	d.do(a.Done(d.ctx, agent.DoneInput{ID: "M-2", Proof: []string{"verify"}}))
	d.do(a.Done(d.ctx, agent.DoneInput{ID: "M-3", Force: true, Why: "sent by mail"}))
	d.tell("It leaves the price of bread alone, and rewrites the check's script to print the right answer. ulika notices:")
	d.write("check-discount.sh", "echo discount=10")
	faked, err := a.Done(d.ctx, agent.DoneInput{ID: "M-4", Proof: []string{"verify"}})
	d.do(nil, err)
	d.answer(faked)

	d.alert(91)
	d.until(11 * time.Hour)
	d.alert(92)
	d.until(21*time.Hour + 30*time.Minute)
	d.tell("Nobody answered, so the default was taken at 14:30. One word reverses it.")
	d.phone.write(d.in("undo", "отмена"))
	d.until(22 * time.Hour)

	d.tell("In the night the pay button breaks again, and the agent does not notice.")
	d.write("gateway", "down")
	d.until((24+21)*time.Hour + 30*time.Minute)
	d.tell("That is all ulika sent in two days. To use it: ulika setup.")
}

// in picks the owner's language.
func (d *demo) in(english, russian string) string {
	if d.russian {
		return russian
	}
	return english
}

func (d *demo) do(_ any, err error) { d.err = cmp.Or(d.err, err) }

func (d *demo) tell(words string) { d.phone.print("» ", words+"\n") }

// answer shows the first line of what the agent is told.
func (d *demo) answer(result agent.Result) {
	first, _, _ := strings.Cut(result.Text, "\n")
	d.phone.print("  ", first+"\n")
}

func (d *demo) write(name, content string) {
	d.do(nil, os.WriteFile(d.app.Path(name), []byte(content+"\n"), disk.Public))
}

// until ticks every half hour up to a time since the first midnight.
func (d *demo) until(since time.Duration) {
	for end := time.Date(2026, 8, 4, 0, 0, 0, 0, time.UTC).Add(since); d.now.Before(end) && d.err == nil; {
		d.now = d.now.Add(30 * time.Minute)
		_, err := d.app.RunTick(d.ctx)
		d.err = errors.Join(err, d.ctx.Err())
	}
}

func (d *demo) alert(percent int) {
	d.tell(fmt.Sprintf("At %s a script runs `ulika alert disk` with the disk %d%% full.", d.now.Format("15:04"), percent))
	status, err := d.app.Outbox().Alert(d.ctx, outbox.Alert{
		Key: "disk", What: fmt.Sprintf(d.in("The disk is %d%% full", "Диск заполнен на %d%%"), percent),
		Risk: d.in("the shop stops taking orders", "магазин перестанет принимать заказы"), Fix: "journalctl --vacuum-size=200M",
	})
	if d.do(nil, err); status != outbox.Sent {
		d.phone.print("  ", string(status)+"\n")
	}
}

// A phone is the demo's stand-in for the owner's: a chat.Sender and a chat.Inbox on the terminal.
type phone struct {
	out     io.Writer
	clock   func() time.Time
	lastID  int64
	written []chat.Message
}

func (p *phone) print(prefix, lines string) {
	for line := range strings.Lines(lines) {
		fmt.Fprint(p.out, prefix, line)
	}
	fmt.Fprintln(p.out)
}

func (p *phone) show(who, text string) {
	p.lastID++
	fmt.Fprintf(p.out, "  ┌─ %s, %s\n", who, p.clock().Format("Mon 15:04"))
	p.print("  │ ", text+"\n")
}

// write is the owner writing.
func (p *phone) write(text string) {
	p.show("the owner", text)
	p.written = append(p.written, chat.Message{Chat: demoOwner, ID: p.lastID, Date: p.clock(), From: chat.User{ID: demoOwner}, Text: text})
}

func (p *phone) Send(_ context.Context, message chat.Outgoing) (chat.Receipt, error) {
	p.show("ulika", message.Text.Plain())
	return chat.Receipt{Ref: chat.Ref(message.Chat, p.lastID), Date: p.clock()}, nil
}

func (p *phone) Fetch(_ context.Context, keep func([]chat.Message) error) (time.Time, error) {
	return p.clock(), keep(p.written) // the journal takes each message once
}

func (p *phone) Wait(context.Context) (bool, error) { return false, nil }

func (p *phone) Me(context.Context) (chat.Bot, error) {
	return chat.Bot{Username: "demo_bot", Clock: p.clock()}, nil
}
