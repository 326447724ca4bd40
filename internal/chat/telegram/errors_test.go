package telegram

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"ulika/internal/chat"
)

func send(t *testing.T, address string) (chat.Class, string) {
	t.Helper()
	client, err := New(address, "1:secret", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.Send(t.Context(), chat.Outgoing{Chat: 1, Text: "x"})
	_, fix := chat.Parts(err)
	return chat.ClassOf(err), fix
}

func TestARefusalOfTheWholeChatHasItsFix(t *testing.T) {
	for _, c := range []struct {
		code        int
		description string
		class       chat.Class
		fix         string
	}{
		{400, "Bad Request: message thread not found", chat.NoChat, "[telegram] thread"},
		{400, "Bad Request: TOPIC_CLOSED", chat.NoChat, "reopen the topic"},
		{400, "Bad Request: not enough rights to send text messages to the chat", chat.NoChat, "permissions"},
		{400, "Bad Request: chat not found", chat.NoChat, "press Start"},
		{403, "Forbidden: bot was kicked from the supergroup chat", chat.NoChat, "add the bot"},
		{403, "Forbidden: user is deactivated", chat.NoChat, "ulika pair"},
		{403, "Forbidden: bot was blocked by the user", chat.NoChat, "unblock"},
		{400, "Bad Request: message is too long", chat.Refused, triesAgain},
		{500, "Internal Server Error: rights", chat.Unknown, triesAgain},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.code)
			_ = json.NewEncoder(w).Encode(map[string]any{"error_code": c.code, "description": c.description})
		}))
		if class, fix := send(t, server.URL); class != c.class || !strings.Contains(fix, c.fix) {
			t.Errorf("%s: class %d, fix %q", c.description, class, fix)
		}
		server.Close()
	}
}

func TestNothingHasArrivedWithoutAConnection(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS()
	if class, _ := send(t, untrusted.URL); class != chat.Unreachable {
		t.Errorf("a failed handshake has class %d", class)
	}
	untrusted.Close()
	if class, _ := send(t, untrusted.URL); class != chat.Unreachable {
		t.Errorf("a closed port has class %d", class)
	}
}
