package setup

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/agents/wake"
	"ulika/internal/chat"
	"ulika/internal/sys/text"
	"ulika/internal/work"
	"ulika/ledger"
)

// standIn writes a program that does nothing, for the demo to wake. No real agent program is started.
func standIn(folder string) (path string, _ error) {
	path = filepath.Join(folder, "Claude Code")
	return path, os.WriteFile(path, []byte("#!/bin/sh\n"), 0o700) //nolint:gosec // it must be executable
}

// playWake has the owner start an agent from the phone. The demo does that agent's work itself.
func (d *demo) playWake(blog worker) {
	d.tell("No agent is running now, and you are not at the desk. You ask for something, and start one from the phone.")
	d.phone.write(d.in("blog: add a search box", "blog: добавь поиск"))
	anchor := "msg:" + chat.Ref(demoOwner, d.phone.lastID)
	d.until("21:33")
	d.app.Launch = func(ctx context.Context, folder string, _ time.Duration) error {
		d.git(blog.dir, "checkout", "main")
		made, err := blog.New(ctx, work.NewInput{
			Title: d.in("Add a search box", "Добавить поиск"), Src: ledger.SrcOwner, Anchor: anchor,
			Check: "search=ok", Verify: "sh test-search.sh",
		})
		d.check(err)
		blog.commit(map[string]string{"page": "search"})
		d.do(blog.done(made.ID))
		return wake.Supervise(ctx, folder)
	}
	d.phone.write(d.in("wake", "разбуди") + text.If(d.hasGit, " blog"))
	d.until("21:34")
	d.until("21:40")
	d.tell(`With "auto" it starts them by itself, for your work alone, and within a budget.`)
	d.phone.write(d.in("auto fri", "авто пт"))
	d.until("21:41")
}
