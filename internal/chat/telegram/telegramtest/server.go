// Package telegramtest is a strict stand-in for the Telegram Bot API, for tests.
// It refuses what Telegram refuses, and keeps updates as Telegram keeps them.
package telegramtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// The bot and its owner.
const (
	Token    = "4242:SECRETsecretSECRETsecretSECRETsecre"
	Username = "acme_bot"
	Owner    = 1001
)

// A Message is one that the bot sent.
type Message struct {
	ID, Chat, Thread int64
	At               time.Time
	Text, Markup     string // as shown, and as sent
	Buttons          []string
	ReplyTo          int64
	FileName, File   string // of a document, whose caption is the Text
	Reaction         bool   // it is no message, but the emoji in Text set on ReplyTo
}

type update struct {
	id   int64
	at   time.Time
	body map[string]any
}

// A Server is the Bot API, as an http.Handler.
type Server struct {
	mu                      sync.Mutex
	now                     time.Time
	sent                    []Message
	queue                   []update
	written                 []string // to the bot, as <chat>/<id>
	faults                  map[string]string
	calls                   map[string]int
	lastMessage, lastUpdate int64
	allowed                 []string        // the kinds of update that the bot last asked for
	files                   map[string]file // by file_id
	menu                    []string
}

// New returns a server whose clock stands at a time.
func New(now time.Time) *Server {
	return &Server{now: now, faults: map[string]string{}, calls: map[string]int{}, lastMessage: 100, lastUpdate: 700_000_000}
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// SetClock sets Telegram's clock.
func (s *Server) SetClock(now time.Time) { defer s.lock()(); s.now = now }

// Sent returns all that the bot has sent.
func (s *Server) Sent() []Message { defer s.lock()(); return slices.Clone(s.sent) }

// Calls counts the calls of a method.
func (s *Server) Calls(method string) int { defer s.lock()(); return s.calls[method] }

// RestartIDs makes update ids start again lower, as they may after a quiet week.
func (s *Server) RestartIDs() { defer s.lock()(); s.lastUpdate = 1000 }

// Fail makes a method fail until it is given the fault "off". The faults are
// blocked, no-topic, refused, conflict, limited, migrated, gateway, hangup, and lost, which does
// the work and then hangs up. For "privacy", the bot's privacy mode, they are on and off.
func (s *Server) Fail(method, fault string) { defer s.lock()(); s.faults[method] = fault }

// Write queues a message to the bot, and returns its update. kind is message or
// edited_message, and fields add to or replace those of a message from the owner.
func (s *Server) Write(kind, text string, fields map[string]any) []byte {
	defer s.lock()()
	s.lastMessage, s.lastUpdate = s.lastMessage+1, s.lastUpdate+1
	message := Message{ID: s.lastMessage, Chat: Owner, At: s.now, Text: text}.Wire()
	message["from"] = map[string]any{"id": Owner, "is_bot": false}
	maps.Copy(message, fields)
	body := map[string]any{"update_id": s.lastUpdate, kind: message}
	if s.hears(message) {
		s.queue = append(s.queue, update{s.lastUpdate, s.now, body})
	}
	line, _ := json.Marshal(body)
	s.written = append(s.written, gjson.GetBytes(line, kind+".chat.id").Raw+"/"+gjson.GetBytes(line, kind+".message_id").Raw)
	return line
}

// Wire returns a message as the API gives it.
func (m Message) Wire() map[string]any {
	return map[string]any{"message_id": m.ID, "date": m.At.Unix(), "text": m.Text,
		"chat": map[string]any{"id": m.Chat}, "from": bot()}
}

func bot() map[string]any { return map[string]any{"id": 4242, "is_bot": true, "username": Username} }

type refusal struct {
	Code       int            `json:"error_code"`
	Text       string         `json:"description"`
	Parameters map[string]any `json:"parameters,omitempty"`
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer s.lock()()
	if path, isFile := strings.CutPrefix(r.URL.Path, "/file/bot"+Token+"/"); isFile {
		s.serveFile(w, path)
		return
	}
	method, ours := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/")
	s.calls[method]++
	w.Header().Set("Date", s.now.UTC().Format(http.TimeFormat))
	var result any
	var no *refusal
	fault := s.faults[method]
	switch {
	case !ours:
		no = &refusal{Code: 401, Text: "Unauthorized"}
	case fault == "hangup":
		panic(http.ErrAbortHandler)
	case fault == "gateway":
		http.Error(w, "<html>Bad Gateway</html>", http.StatusBadGateway)
		return
	case fault == "blocked":
		no = &refusal{Code: 403, Text: "Forbidden: bot was blocked by the user"}
	case fault == "no-topic":
		no = &refusal{Code: 400, Text: "Bad Request: message thread not found"}
	case fault == "refused":
		no = &refusal{Code: 400, Text: "Bad Request: refused"}
	case fault == "conflict":
		no = &refusal{Code: 409, Text: "Conflict: can't use getUpdates method while webhook is active"}
	case fault == "limited":
		no = &refusal{429, "Too Many Requests: retry after 150", map[string]any{"retry_after": 150}}
	case fault == "migrated" && r.FormValue("chat_id") != "-100777":
		no = &refusal{400, "Bad Request: group chat was upgraded to a supergroup chat",
			map[string]any{"migrate_to_chat_id": -100777}}
	default:
		result, no = s.call(method, r)
		if fault == "lost" {
			panic(http.ErrAbortHandler)
		}
	}
	if no != nil {
		w.WriteHeader(no.Code)
		_ = json.NewEncoder(w).Encode(no)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "result": result})
}

func (s *Server) call(method string, r *http.Request) (any, *refusal) {
	switch method {
	case "getMe":
		me := bot()
		me["can_read_all_group_messages"] = s.faults["privacy"] == "off"
		return me, nil
	case "sendChatAction":
		if r.FormValue("chat_id") == "" || r.FormValue("action") != "typing" {
			return nil, &refusal{Code: 400, Text: "Bad Request: wrong parameter action in request"}
		}
		return true, nil
	case "getFile":
		return s.getFile(r.FormValue("file_id"))
	case "setMyCommands":
		return s.setCommands(r)
	case "getWebhookInfo":
		if s.faults["getUpdates"] == "conflict" {
			return map[string]string{"url": "https://receiver.example"}, nil
		}
		return map[string]string{"url": ""}, nil
	case "getUpdates":
		_ = json.Unmarshal([]byte(r.FormValue("allowed_updates")), &s.allowed) // without one, the last list holds
		offset, _ := strconv.ParseInt(r.FormValue("offset"), 10, 64)
		s.queue = slices.DeleteFunc(s.queue, func(u update) bool { return u.id < offset || s.now.Sub(u.at) >= 24*time.Hour })
		updates := []any{}
		for _, u := range s.queue[:min(len(s.queue), 100)] {
			updates = append(updates, u.body)
		}
		return updates, nil
	case "setMessageReaction":
		if err := s.react(r); err != nil {
			return nil, &refusal{Code: 400, Text: "Bad Request: " + err.Error()}
		}
		return true, nil
	case "sendMessage", "sendDocument":
		message, err := s.read(r)
		if err != nil {
			return nil, &refusal{Code: 400, Text: "Bad Request: " + err.Error()}
		}
		s.sent = append(s.sent, message)
		return message.Wire(), nil
	}
	return nil, &refusal{Code: 404, Text: "Not Found"}
}

func (s *Server) read(r *http.Request) (m Message, err error) {
	s.lastMessage++
	m = Message{ID: s.lastMessage, At: s.now, Text: r.FormValue("text"), Markup: r.FormValue("text")}
	if strings.HasSuffix(r.URL.Path, "/sendDocument") {
		if err := readDocument(r, &m); err != nil {
			return m, err
		}
	}
	m.Thread, _ = strconv.ParseInt(r.FormValue("message_thread_id"), 10, 64)
	if m.Chat, err = strconv.ParseInt(r.FormValue("chat_id"), 10, 64); err != nil {
		return m, errors.New("chat not found")
	}
	if r.FormValue("parse_mode") == "HTML" {
		if m.Text, err = Visible(m.Markup); err != nil {
			return m, err
		}
	}
	if m.ReplyTo, err = s.replyTo(r, m.Chat); err != nil {
		return m, err
	}
	var markup struct{ Keyboard [][]struct{ Text string } }
	if raw := r.FormValue("reply_markup"); raw != "" && (json.Unmarshal([]byte(raw), &markup) != nil || markup.Keyboard == nil) {
		return m, errors.New(`field "keyboard" must be of type Array`)
	}
	for _, button := range slices.Concat(markup.Keyboard...) {
		m.Buttons = append(m.Buttons, button.Text)
	}
	switch {
	case !utf8.ValidString(m.Markup):
		return m, errors.New("strings must be encoded in UTF-8")
	case strings.TrimSpace(m.Text) == "":
		return m, errors.New("message text is empty")
	case utf8.RuneCountInString(m.Text) > 4096:
		return m, errors.New("message is too long")
	}
	return m, nil
}

// Visible returns the text that Telegram shows for HTML, or its refusal.
func Visible(markup string) (string, error) {
	plain := regexp.MustCompile(`<b>([^<>]*)</b>|<a href="https?://[^"<>]*">([^<>]*)</a>|<pre>([^<>]*)</pre>`).
		ReplaceAllString(markup, "$1$2$3")
	if at := strings.Index(plain, "<"); at >= 0 {
		return "", fmt.Errorf("can't parse entities: unsupported start tag at byte offset %d", at)
	}
	return html.UnescapeString(plain), nil
}
