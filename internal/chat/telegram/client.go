// Package telegram is the Bot API as ulika needs it. Its quirks end here:
// every call has a deadline, every error has a class, and no error holds the token.
package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	"github.com/tidwall/gjson"

	"ulika/internal/chat"
)

const (
	maxReply = 16 << 20
	maxPages = 50 // of one Fetch, at 100 updates a page
	longPoll = 50 * time.Second
	// uploadTime lets the largest file through at about 4 Mbit/s.
	uploadTime = 100 * time.Second
)

// A Client is the chat.Sender and the chat.Inbox of one bot.
type Client struct {
	BotID         int64
	HTTP          http.Client
	apiURL, token string
	log           *slog.Logger
}

// New returns a client, or an error if the token cannot be one.
func New(apiURL, token string, log *slog.Logger) (*Client, error) {
	id, secret, _ := strings.Cut(token, ":")
	number, err := strconv.ParseUint(id, 10, 63)
	if err != nil || secret == "" ||
		strings.Trim(secret, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
		return nil, errors.New("the token is not of the form 123456:ABC...; copy it again from @BotFather and run `ulika pair`")
	}
	return &Client{BotID: int64(number), apiURL: strings.TrimRight(apiURL, "/"), token: token, log: log}, nil
}

// Send sends a message with link previews off, since Telegram would fetch the link.
func (c *Client) Send(ctx context.Context, message chat.Outgoing) (chat.Receipt, error) {
	if message.Reaction != "" && message.ReplyTo != 0 {
		if err := c.react(ctx, message); !chat.ClassOf(err).Lasting() {
			return chat.Receipt{}, err
		}
	}
	method, words := "sendMessage", "text"
	var files []tgbotapi.RequestFile
	if message.File != "" {
		content, err := os.ReadFile(message.File)
		if err != nil {
			return chat.Receipt{}, &chat.Error{Class: chat.Refused, Text: err.Error()}
		}
		method, words = "sendDocument", "caption"
		files = append(files, tgbotapi.RequestFile{Name: "document", Data: tgbotapi.FileBytes{Name: filepath.Base(message.File), Bytes: content}})
	}
	params := tgbotapi.Params{words: message.Text.HTML(), "parse_mode": tgbotapi.ModeHTML, "disable_web_page_preview": "true"}
	params.AddNonZero64("chat_id", message.Chat)
	params.AddNonZero64("message_thread_id", message.Thread)
	if message.ReplyTo != 0 {
		params["reply_parameters"] = fmt.Sprintf(`{"message_id":%d,"allow_sending_without_reply":true}`, message.ReplyTo)
	}
	if len(message.Buttons) > 0 {
		keyboard := tgbotapi.ReplyKeyboardMarkup{ResizeKeyboard: true}
		for _, labels := range message.Buttons {
			row := []tgbotapi.KeyboardButton{}
			for _, label := range labels {
				row = append(row, tgbotapi.NewKeyboardButton(label))
			}
			keyboard.Keyboard = append(keyboard.Keyboard, row)
		}
		if err := params.AddInterface("reply_markup", keyboard); err != nil {
			return chat.Receipt{}, err
		}
	}
	var sent tgbotapi.Message
	_, err := c.call(ctx, method, params, 0, &sent, files...)
	if refused, ok := errors.AsType[*chat.Error](err); ok && strings.Contains(refused.Text, "can't parse entities") {
		params[words] = message.Text.Plain()
		delete(params, "parse_mode")
		_, err = c.call(ctx, method, params, 0, &sent, files...)
	}
	if err == nil && sent.MessageID == 0 {
		err = &chat.Error{Text: "Telegram: the reply names no message", Fix: triesAgain}
	}
	return chat.Receipt{Ref: chat.Ref(message.Chat, int64(sent.MessageID)), Date: sent.Time()}, err
}

// Probe implements chat.Prober. The chat shows "typing" for a moment.
func (c *Client) Probe(ctx context.Context, in, thread int64) error {
	params := tgbotapi.Params{"action": tgbotapi.ChatTyping}
	params.AddNonZero64("chat_id", in)
	params.AddNonZero64("message_thread_id", thread)
	_, err := c.call(ctx, "sendChatAction", params, 0, new(bool))
	return err
}

func (c *Client) react(ctx context.Context, message chat.Outgoing) error {
	params := tgbotapi.Params{"reaction": fmt.Sprintf(`[{"type":"emoji","emoji":%q}]`, message.Reaction)}
	params.AddNonZero64("chat_id", message.Chat)
	params.AddNonZero64("message_id", message.ReplyTo)
	_, err := c.call(ctx, "setMessageReaction", params, 0, new(bool))
	return err
}

// Fetch implements chat.Inbox. No offset is ever stored: asking from zero gives
// what is unconfirmed, even after update ids have started again. Only the next
// request confirms a page, and by then keep has it.
func (c *Client) Fetch(ctx context.Context, keep func([]chat.Message) error) (time.Time, error) {
	var offset int64
	for range maxPages {
		updates, clock, err := c.updates(ctx, offset, 0)
		if err != nil || len(updates) == 0 {
			return clock, err
		}
		var messages []chat.Message
		for _, raw := range updates {
			if id := gjson.GetBytes(raw, "update_id"); id.Type == gjson.Number {
				offset = id.Int() + 1 // the last id counts, not the largest: ids can start again lower
			}
			if message, err := ParseUpdate(raw); err == nil {
				messages = append(messages, message)
			} else if !errors.Is(err, chat.ErrNoMessage) {
				c.log.Warn("skipped an update", "error", err)
			}
		}
		if err := keep(messages); err != nil {
			return time.Time{}, err
		}
	}
	return time.Time{}, errors.New("more updates wait than one tick reads; the next tick goes on")
}

// Wait implements chat.Inbox. It confirms nothing, so it can be cut off at any moment.
func (c *Client) Wait(ctx context.Context) (bool, error) {
	updates, _, err := c.updates(ctx, 0, longPoll)
	return len(updates) > 0, err
}

// updates leaves each update undecoded, so that a bad one cannot block the others.
func (c *Client) updates(
	ctx context.Context, offset int64, wait time.Duration,
) (updates []json.RawMessage, clock time.Time, err error) {
	// Telegram remembers the list for each bot, so it is sent every time.
	params := tgbotapi.Params{"allowed_updates": `["message","edited_message","message_reaction"]`, "limit": "100"}
	params.AddNonZero64("offset", offset)
	params.AddNonZero("timeout", int(wait.Seconds()))
	clock, err = c.call(ctx, "getUpdates", params, wait, &updates)
	return updates, clock, err
}

// Me implements chat.Inbox.
func (c *Client) Me(ctx context.Context) (chat.Bot, error) {
	var bot chat.Bot
	clock, err := c.call(ctx, "getMe", nil, 0, &bot)
	bot.Clock = clock
	return bot, err
}

// SetCommands implements chat.Menu. What the bot offers anyone else stays as it is.
func (c *Client) SetCommands(ctx context.Context, in, user int64, commands []chat.Command) error {
	scope := tgbotapi.NewBotCommandScopeChat(in)
	if in != user {
		scope = tgbotapi.NewBotCommandScopeChatMember(in, user)
	}
	params := tgbotapi.Params{}
	if err := errors.Join(params.AddInterface("commands", commands), params.AddInterface("scope", scope)); err != nil {
		return err
	}
	_, err := c.call(ctx, "setMyCommands", params, 0, new(bool))
	return err
}

// HasWebhook reports whether another program receives this bot's updates by webhook.
func (c *Client) HasWebhook(ctx context.Context) (bool, error) {
	var info tgbotapi.WebhookInfo
	_, err := c.call(ctx, "getWebhookInfo", nil, 0, &info)
	return info.IsSet(), err
}

// call makes one request and returns the Date of its reply.
func (c *Client) call(
	ctx context.Context, method string, params tgbotapi.Params, wait time.Duration, result any, files ...tgbotapi.RequestFile,
) (time.Time, error) {
	if len(files) > 0 {
		wait = uploadTime
	}
	ctx, cancel := context.WithTimeout(ctx, chat.SendTime+wait)
	defer cancel()
	exchange := &exchange{client: &c.HTTP}
	exchange.ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { exchange.connected.Store(true) },
	})
	bot := &tgbotapi.BotAPI{Token: c.token, Client: exchange} // the constructors would call getMe
	bot.SetAPIEndpoint(strings.ReplaceAll(c.apiURL, "%", "%%") + "/bot%s/%s")
	request := bot.MakeRequest
	if len(files) > 0 {
		request = func(method string, params tgbotapi.Params) (*tgbotapi.APIResponse, error) {
			return bot.UploadFiles(method, params, files)
		}
	}
	reply, err := request(method, params)
	if err == nil {
		err = json.Unmarshal(reply.Result, result)
	}
	if err != nil {
		return time.Time{}, c.classify(err, exchange)
	}
	date, _ := http.ParseTime(exchange.header.Get("Date")) // zero if absent, which takes no default
	return date, nil
}

// exchange gives the library what it lacks: a context, a bound on the reply,
// and access to the status and headers.
type exchange struct {
	ctx       context.Context
	client    *http.Client
	status    int
	header    http.Header
	connected atomic.Bool // until then nothing can have arrived
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	response, err := e.client.Do(request.WithContext(e.ctx))
	if err != nil {
		return nil, err
	}
	e.status, e.header = response.StatusCode, response.Header
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.LimitReader(response.Body, maxReply), response.Body}
	return response, nil
}
