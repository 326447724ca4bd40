package telegram

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"ulika/internal/chat"
)

const triesAgain = "the next tick tries again"

func (c *Client) classify(err error, exchange *exchange) *chat.Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the address holds the token
	}
	_, secret, _ := strings.Cut(c.token, ":")
	failed := &chat.Error{Text: strings.ReplaceAll(err.Error(), secret, "[token]"), Fix: triesAgain}
	api, ok := errors.AsType[*tgbotapi.Error](err)
	if ok && api.Code == 0 && api.Message != "" { // the library leaves the code out after an upload
		api.Code = exchange.status
	}
	if !ok || api.Code == 0 {
		api = &tgbotapi.Error{}
		if exchange.status != 0 {
			failed.Text = fmt.Sprintf("HTTP %d with a reply that cannot be read", exchange.status)
		}
	}
	fix := chatFix(api.Code, api.Message)
	switch {
	case !exchange.connected.Load():
		failed.Class = chat.Unreachable
	case api.Code == http.StatusTooManyRequests || exchange.status == http.StatusTooManyRequests:
		header, _ := strconv.Atoi(exchange.header.Get("Retry-After"))
		failed.Class, failed.RetryAfter = chat.Limited, time.Duration(cmp.Or(api.RetryAfter, header, 60))*time.Second
	case api.MigrateToChatID != 0:
		failed.Class, failed.MovedTo = chat.Moved, api.MigrateToChatID
	case fix != "":
		failed.Class, failed.Fix = chat.NoChat, fix
	case api.Code == http.StatusConflict:
		failed.Class = chat.Conflict
		failed.Fix = `another program receives this bot's updates: give ulika a bot of its own, or set updates = "feed"`
	case api.Code == http.StatusUnauthorized || api.Code == http.StatusNotFound || api.Code == http.StatusMisdirectedRequest:
		failed.Class, failed.Fix = chat.BadToken, "check the token with @BotFather, then run `ulika pair`"
	case api.Code == http.StatusBadRequest || exchange.status == http.StatusRequestEntityTooLarge:
		failed.Class = chat.Refused
	}
	failed.Text = "Telegram: " + failed.Text
	return failed
}

// chatFix says what to do about a refusal that concerns the whole chat, and is "" for any other.
// Telegram gives many of them the same code as the refusal of one message, so only its words tell.
func chatFix(code int, description string) string {
	if code != http.StatusBadRequest && code != http.StatusForbidden {
		return ""
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool {
			return strings.Contains(strings.ToLower(description), phrase)
		})
	}
	switch {
	case says("thread not found", "topic_deleted", "topic_id_invalid", "is not a forum"):
		return "that topic is gone: put another's id in [telegram] thread, or take that setting out"
	case says("topic_closed"):
		return "reopen the topic, or put another's id in [telegram] thread"
	case says("rights", "chat_write_forbidden", "chat_restricted", "chat_send_plain_forbidden", "chat_admin_required"):
		return "let the bot send messages, in the group's permissions"
	case says("kicked", "not a member"):
		return "add the bot to the group again, or mend [telegram] chat"
	case says("deactivated", "chat was deleted", "channel_private", "peer_id_invalid"):
		return "that chat is gone: run `ulika pair`, or mend [telegram] owner and chat"
	case code == http.StatusForbidden || says("chat not found"):
		return "open the bot in Telegram and press Start or unblock it, and check [telegram] owner and chat"
	}
	return ""
}
