package web

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"ulika/internal/sys/disk"
)

func (b browser) trustTestCertificates() {
	b.Helper()
	_, err := chromedp.Call(b.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	b.must(err)
}

func TestABrowserThatIsNotLetInIsToldWhatToDo(t *testing.T) {
	b := newSite(t, `language = "en"`, nil).browse()
	b.trustTestCertificates()
	stranger := httpsProxy(t, b.url, func(string) string { return "stranger.example" })
	b.shows("#today", "Needs you")
	b.must(os.Remove(b.secretPath()))
	b.shows("#offline", `link that "ulika serve" prints`)
	b.look("denied-left-open")

	denied := func(name, address, english, russian string) {
		t.Helper()
		for language, want := range map[string]string{"en": english, "ru": russian} {
			b.configure(fmt.Sprintf("language = %q", language))
			b.do(chromedp.Navigate(address))
			b.shows("h1", want)
			b.holds(`getComputedStyle(document.body).margin === "0px"`) // the policy lets its styles through
			b.look("denied-" + name + "-" + language)
		}
	}
	denied("no-secret", b.url+"/today", "Open this page by its link", "Откройте страницу по её ссылке")
	denied("old-link", b.url+"/?token="+secret, "This link does not work", "Эта ссылка не работает")
	denied("host", stranger.URL, "does not answer to this name", "не отвечает на это имя")
	b.do(chromedp.Navigate(b.url + "/?token=" + b.storedSecret()))
	b.holds(`document.querySelector("nav [aria-current]")`)

	b.setSecret(strings.Repeat("x", disk.MaxLine+1)) // unlike a mode, this stops root too
	denied("file", b.url, "The page is closed for now", "Страница пока закрыта")
}

func TestABrowserBehindAnHTTPSProxy(t *testing.T) {
	b := newSite(t, "language = \"en\"\n"+idleServer(t), nil).browse()
	b.trustTestCertificates()
	const another = "a-secret-with-no-cookie-yet"
	b.setSecret(another)
	proxy := httpsProxy(t, b.url, rewriteHost)
	b.do(chromedp.Navigate(proxy.URL + "/?token=" + another))
	b.click("#rescan")
	b.shows("#toast", "OpenCode was read again")
	b.do(chromedp.Navigate(proxy.URL + "/today"))
	b.holds(`document.querySelector("nav [aria-current]")`)
}
