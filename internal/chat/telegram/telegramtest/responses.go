package telegramtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// reactions has some of the emoji that the Bot API lists for ReactionTypeEmoji. It takes no others, such as ✅.
const reactions = "👍 👎 ❤ 🔥 👏 🤔 🎉 🙏 👌 💯 👀 🤝 ✍ 🫡 🆒"

func (s *Server) has(chat, id int64) bool {
	return slices.Contains(s.written, fmt.Sprintf("%d/%d", chat, id)) ||
		slices.ContainsFunc(s.sent, func(m Message) bool { return m.Chat == chat && m.ID == id && !m.Reaction })
}

// replyTo reads the reply_parameters of sendMessage.
func (s *Server) replyTo(r *http.Request, chat int64) (int64, error) {
	var to struct {
		ID      int64 `json:"message_id"`
		Without bool  `json:"allow_sending_without_reply"`
	}
	raw := r.FormValue("reply_parameters")
	switch {
	case raw == "":
	case json.Unmarshal([]byte(raw), &to) != nil || to.ID == 0:
		return 0, errors.New("can't parse reply parameters JSON object")
	case s.has(chat, to.ID):
		return to.ID, nil
	case !to.Without:
		return 0, errors.New("message to be replied not found")
	}
	return 0, nil
}

// react is setMessageReaction. A bot may set one reaction, and none takes it away.
func (s *Server) react(r *http.Request) error {
	chat, _ := strconv.ParseInt(r.FormValue("chat_id"), 10, 64)
	id, _ := strconv.ParseInt(r.FormValue("message_id"), 10, 64)
	var set []struct{ Type, Emoji string }
	raw := r.FormValue("reaction")
	switch {
	case raw != "" && json.Unmarshal([]byte(raw), &set) != nil:
		return errors.New("can't parse reaction types JSON object")
	case !s.has(chat, id):
		return errors.New("message to react not found")
	case len(set) == 0:
		return nil
	case len(set) > 1:
		return errors.New("REACTIONS_TOO_MANY")
	case set[0].Type != "emoji" || !slices.Contains(strings.Fields(reactions), set[0].Emoji):
		return errors.New("REACTION_INVALID")
	}
	s.sent = append(s.sent, Message{Chat: chat, At: s.now, Text: set[0].Emoji, ReplyTo: id, Reaction: true})
	return nil
}
