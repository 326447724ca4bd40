package app

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"ulika/internal/config"
	"ulika/internal/sys/disk"
)

func TestAnAgentsCallReachesNeitherTelegramNorTheFallback(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token was sent") }))
	defer server.Close()
	dir := t.TempDir()
	settings := "[telegram]\napi_url = '" + server.URL + "'\n[fallback]\ncmd = 'true'\n"
	if err := (disk.Disk{}).Overwrite(dir+"/ulika.toml", []byte(settings)); err != nil {
		t.Fatal(err)
	}
	env := func(name string) string { return map[string]string{"HOME": dir, "ULIKA_TOKEN": "123:dummy"}[name] }
	w, err := config.LoadForAgent(dir, env, disk.Disk{})
	if err != nil {
		t.Fatal(err)
	}
	a := New(w, time.Now, io.Discard)
	if _, err := a.Inbox.Me(t.Context()); err == nil {
		t.Error("Telegram answered")
	}
	if a.Fallback != "true" || a.Outbox().Fallback != nil {
		t.Errorf("the fallback %q can run", a.Fallback)
	}
}
