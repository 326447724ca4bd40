package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

type browser struct {
	*site
	ctx context.Context
}

// fasterPolls has Today ask for news five times as often, since a test waits for its next poll after each change.
const fasterPolls = `{
	const wait = setTimeout;
	window.setTimeout = (then, delay) => wait(then, delay === 2000 ? 400 : delay);
}`

func (s *site) browse() browser {
	s.Helper()
	if testing.Short() {
		s.Skip("it starts a browser")
	}
	program, err := exec.LookPath("chromium")
	if err != nil {
		s.Skip("chromium is not installed; .ci/run installs it")
	}
	if t, ok := s.TB.(*testing.T); ok {
		t.Parallel() // a browser mostly waits
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, expire := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx, options...)
	ctx, quit := chromedp.NewContext(ctx)
	s.Cleanup(func() { quit(); release(); expire() })
	b := browser{s, ctx}
	b.do(chromedp.EmulateViewport(390, 800))
	_, err = chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: fasterPolls})
	s.must(err)
	b.do(chromedp.Navigate(s.url + "/?token=" + secret))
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
		time.Sleep(20 * time.Millisecond) // asking without a pause takes the processor from the page
	}
}

func (b browser) shows(selector, text string) {
	b.Helper()
	b.holds(fmt.Sprintf("document.querySelector(%q)?.innerText.includes(%q)", selector, text))
}

// look checks that the page fits a desktop, a small phone and a usual one. With ULIKA_TEST_SHOTS set to a folder, it saves screenshots.
func (b browser) look(name string) {
	b.Helper()
	type view struct {
		width  int64
		scheme string
	}
	views := []view{{1200, "light"}, {320, "light"}, {390, "light"}}
	if os.Getenv("ULIKA_TEST_SHOTS") != "" { // the colours change no width, so only a screenshot shows them
		views = append([]view{{1201, "dark"}, {391, "dark"}}, views...)
	}
	for _, view := range views {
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
