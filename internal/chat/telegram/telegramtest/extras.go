package telegramtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// React queues the owner's reaction to a message, if the bot has asked for reactions.
func (s *Server) React(to Message, emoji string) {
	defer s.lock()()
	if !slices.Contains(s.allowed, "message_reaction") {
		return
	}
	s.lastUpdate++
	s.queue = append(s.queue, update{s.lastUpdate, s.now, map[string]any{"update_id": s.lastUpdate,
		"message_reaction": map[string]any{
			"chat": map[string]any{"id": to.Chat}, "message_id": to.ID, "date": s.now.Unix(),
			"user":         map[string]any{"id": Owner, "is_bot": false},
			"old_reaction": []any{}, "new_reaction": []any{map[string]string{"type": "emoji", "emoji": emoji}},
		}}})
}

// hears applies the privacy mode, where a story has turned it on: in a group the
// bot gets only a command that names it, or a reply to itself.
func (s *Server) hears(message map[string]any) bool {
	text, _ := message["text"].(string)
	in, _ := message["chat"].(map[string]any)
	return s.faults["privacy"] != "on" || !strings.HasPrefix(fmt.Sprint(in["id"]), "-") ||
		message["reply_to_message"] != nil || regexp.MustCompile(`^/\w+@`+Username+`\b`).MatchString(text)
}

type file struct {
	path string
	data []byte
}

// Upload gives Telegram a file, which getFile then finds at a path.
func (s *Server) Upload(id, path string, data []byte) {
	defer s.lock()()
	if s.files == nil {
		s.files = map[string]file{}
	}
	s.files[id] = file{path, data}
}

func (s *Server) getFile(id string) (any, *refusal) {
	f, known := s.files[id]
	if !known {
		return nil, &refusal{Code: 400, Text: "Bad Request: invalid file_id"}
	} else if len(f.data) > 20<<20 {
		return nil, &refusal{Code: 400, Text: "Bad Request: file is too big"}
	}
	return map[string]any{"file_id": id, "file_unique_id": id, "file_size": len(f.data), "file_path": f.path}, nil
}

func (s *Server) serveFile(w http.ResponseWriter, path string) {
	if s.faults["file"] == "hangup" {
		panic(http.ErrAbortHandler)
	}
	for _, f := range s.files {
		if f.path == path {
			_, _ = w.Write(f.data)
			return
		}
	}
	w.WriteHeader(http.StatusNotFound)
}

// Menu returns the scope and the lines of the commands that the bot last set.
func (s *Server) Menu() []string { defer s.lock()(); return slices.Clone(s.menu) }

func (s *Server) setCommands(r *http.Request) (any, *refusal) {
	var commands []struct{ Command, Description string }
	if json.Unmarshal([]byte(r.FormValue("commands")), &commands) != nil || len(commands) > 100 {
		return nil, &refusal{Code: 400, Text: "Bad Request: can't parse commands JSON object"}
	}
	menu := []string{r.FormValue("scope")}
	for _, c := range commands {
		if !regexp.MustCompile(`^[a-z0-9_]{1,32}$`).MatchString(c.Command) {
			return nil, &refusal{Code: 400, Text: "Bad Request: BOT_COMMAND_INVALID"}
		} else if c.Description == "" || utf8.RuneCountInString(c.Description) > 256 {
			return nil, &refusal{Code: 400, Text: "Bad Request: BOT_COMMAND_DESCRIPTION_INVALID"}
		}
		menu = append(menu, "/"+c.Command+" "+c.Description)
	}
	s.menu = menu
	return true, nil
}

func readDocument(r *http.Request, m *Message) error {
	file, header, err := r.FormFile("document")
	if err != nil {
		return errors.New("there is no document in the request")
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	m.Text, m.Markup = r.FormValue("caption"), r.FormValue("caption")
	m.FileName, m.File = header.Filename, string(content)
	switch {
	case len(content) == 0:
		return errors.New("file must be non-empty")
	case len(content) > 50<<20:
		return errors.New("file is too big")
	case utf8.RuneCountInString(m.Text) > 1024:
		return errors.New("message caption is too long")
	}
	return err
}
