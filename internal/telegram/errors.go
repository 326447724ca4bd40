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

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

// A Class says what may be assumed after a failed call.
type Class int

// The classes. Only after Unknown may the message have arrived.
const (
	Unknown     Class = iota // a timeout, a 5xx or a reply that is not Telegram's
	Unreachable              // no connection was made
	Limited                  // 429: wait for RetryAfter
	Migrated                 // the group is now MigrateTo
	NoChat                   // blocked, kicked or never started
	Conflict                 // another program receives the updates
	BadToken
	Refused // this one message
)

// An Error is a failed call.
type Error struct {
	Class      Class
	Text       string
	RetryAfter time.Duration
	MigrateTo  int64
}

func (e *Error) Error() string {
	next := "the next tick tries again"
	switch e.Class {
	case NoChat:
		next = "open the bot in Telegram and press Start or unblock it, and check [telegram] owner and chat"
	case Conflict:
		next = `another program receives this bot's updates: give ulika a bot of its own, or set updates = "feed"`
	case BadToken:
		next = "check the token with @BotFather, then run `ulika pair`"
	default:
	}
	return fmt.Sprintf("Telegram: %s; %s", e.Text, next)
}

// ClassOf returns the class of any error from a Chat.
func ClassOf(err error) Class {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Class
	}
	return Unknown
}

func (c *Client) classify(err error, exchange *exchange) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the address holds the token
	}
	_, secret, _ := strings.Cut(c.token, ":")
	failed := &Error{Text: strings.ReplaceAll(err.Error(), secret, "[token]")}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		failed.Class = Unreachable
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
		failed.Class, failed.RetryAfter = Limited, time.Duration(cmp.Or(api.RetryAfter, header, 60))*time.Second
	case api.MigrateToChatID != 0:
		failed.Class, failed.MigrateTo = Migrated, api.MigrateToChatID
	case api.Code == http.StatusForbidden || strings.Contains(api.Message, "chat not found"):
		failed.Class = NoChat
	case api.Code == http.StatusConflict:
		failed.Class = Conflict
	case api.Code == http.StatusUnauthorized || api.Code == http.StatusNotFound || api.Code == http.StatusMisdirectedRequest:
		failed.Class = BadToken
	case api.Code == http.StatusBadRequest:
		failed.Class = Refused
	}
	return failed
}
