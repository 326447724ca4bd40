package telegram

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"ulika/internal/chat"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

func (c *Client) classify(err error, exchange *exchange) *chat.Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the address holds the token
	}
	_, secret, _ := strings.Cut(c.token, ":")
	failed, fix := &chat.Error{Text: strings.ReplaceAll(err.Error(), secret, "[token]")}, "the next tick tries again"
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		failed.Class = chat.Unreachable
	}
	api, ok := errors.AsType[*tgbotapi.Error](err)
	if !ok || api.Code == 0 {
		api = &tgbotapi.Error{}
		if exchange.status != 0 {
			failed.Text = fmt.Sprintf("HTTP %d with a reply that cannot be read", exchange.status)
		}
	}
	switch {
	case api.Code == http.StatusTooManyRequests || exchange.status == http.StatusTooManyRequests:
		header, _ := strconv.Atoi(exchange.header.Get("Retry-After"))
		failed.Class, failed.RetryAfter = chat.Limited, time.Duration(cmp.Or(api.RetryAfter, header, 60))*time.Second
	case api.MigrateToChatID != 0:
		failed.Class, failed.MovedTo = chat.Moved, api.MigrateToChatID
	case api.Code == http.StatusForbidden || strings.Contains(api.Message, "chat not found"):
		failed.Class, fix = chat.NoChat, "open the bot in Telegram and press Start or unblock it, and check [telegram] owner and chat"
	case api.Code == http.StatusConflict:
		failed.Class, fix = chat.Conflict, `another program receives this bot's updates: give ulika a bot of its own, or set updates = "feed"`
	case api.Code == http.StatusUnauthorized || api.Code == http.StatusNotFound || api.Code == http.StatusMisdirectedRequest:
		failed.Class, fix = chat.BadToken, "check the token with @BotFather, then run `ulika pair`"
	case api.Code == http.StatusBadRequest:
		failed.Class = chat.Refused
	}
	failed.Text = fmt.Sprintf("Telegram: %s; %s", failed.Text, fix)
	return failed
}
