package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

type browser struct {
	*site
	ctx context.Context
}

func (s *site) browse() browser {
	s.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		s.Skip("chromium is not installed; .ci/run installs it")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, expire := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx, options...)
	ctx, quit := chromedp.NewContext(ctx)
	s.Cleanup(func() { quit(); release(); expire() })
	b := browser{s, ctx}
	b.do(chromedp.EmulateViewport(390, 800), chromedp.Navigate(s.url+"/?token="+secret))
	return b
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, actions...))
}

func (b browser) click(selector string) {
	b.Helper()
	b.holds(fmt.Sprintf("document.querySelector(%q)", selector)) // which says what is missing
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// holds waits until an expression is true in the page.
func (b browser) holds(expression string) {
	b.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; {
		if ok, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); ok {
			return
		} else if time.Now().After(deadline) {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			b.Fatalf("never true: %s (%v)\n%s", expression, err, text)
		}
	}
}

func (b browser) shows(selector, text string) {
	b.Helper()
	b.holds(fmt.Sprintf("document.querySelector(%q)?.innerText.includes(%q)", selector, text))
}

// look checks that the page fits a phone and a desktop. With ULIKA_TEST_SHOTS set to a folder, it saves screenshots.
func (b browser) look(name string) {
	b.Helper()
	for _, view := range []struct {
		width  int64
		scheme string
	}{{1200, "light"}, {1201, "dark"}, {391, "dark"}, {390, "light"}} {
		b.do(chromedp.EmulateViewport(view.width, 800))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}}})
		b.must(err)
		b.holds("document.documentElement.scrollWidth <= innerWidth")
		if folder := os.Getenv("ULIKA_TEST_SHOTS"); folder != "" {
			shot, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			b.must(err)
			b.must(os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d-%s.png", name, view.width, view.scheme)), shot, 0o600))
		}
	}
}
