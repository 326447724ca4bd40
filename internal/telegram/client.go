// Package telegram is the Bot API as ulika needs it. Its quirks end here:
// every call has a deadline, every error has a class, and no error holds the token.
package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

// Timeout bounds one call, on top of any wait that it asks for.
const Timeout = 10 * time.Second

const maxReply = 16 << 20

// A Chat is where the owner is reached: the Bot API, or the demo's terminal.
type Chat interface {
	Send(ctx context.Context, message Outgoing) (Sent, error)
	// Updates confirms all updates below offset, and returns the next ones.
	Updates(ctx context.Context, offset int64, wait time.Duration) (Batch, error)
	Me(ctx context.Context) (Bot, error)
}

// Outgoing is a message to send.
type Outgoing struct {
	Chat, Thread int64
	HTML, Plain  string     // Plain is sent if Telegram refuses the HTML
	Buttons      [][]string // a reply keyboard; nil leaves the one on screen
}

// Sent is Telegram's confirmation of a message.
type Sent struct {
	Chat, ID int64
	Date     time.Time // by Telegram's clock
}

// Ref returns the message as the ledger names it.
func (s Sent) Ref() string { return Ref(s.Chat, s.ID) }

// Ref names a message as "<chat>/<id>".
func Ref(chat, id int64) string {
	return strconv.FormatInt(chat, 10) + "/" + strconv.FormatInt(id, 10)
}

// A Batch is one page of updates, each still undecoded so that a bad one
// cannot block the others.
type Batch struct {
	Updates []json.RawMessage
	Next    int64     // the offset that confirms them
	Clock   time.Time // Telegram's
}

// A Bot is the bot behind the token.
type Bot struct {
	ID       int64     `json:"id"`
	Username string    `json:"username"`
	Clock    time.Time `json:"-"` // Telegram's
}

// A Client calls the Bot API.
type Client struct{ endpoint, token string }

// New returns a client, or an error if the token cannot be one.
func New(apiURL, token string) (*Client, error) {
	id, secret, _ := strings.Cut(token, ":")
	if _, err := strconv.ParseUint(id, 10, 63); err != nil || secret == "" ||
		strings.Trim(secret, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
		return nil, errors.New("the token is not of the form 123456:ABC...; copy it again from @BotFather and run `ulika pair`")
	}
	return &Client{strings.ReplaceAll(strings.TrimRight(apiURL, "/"), "%", "%%") + "/bot%s/%s", token}, nil
}

// Send sends a message with link previews off, since Telegram would fetch the link.
func (c *Client) Send(ctx context.Context, message Outgoing) (Sent, error) {
	params := tgbotapi.Params{"text": message.HTML, "parse_mode": tgbotapi.ModeHTML, "disable_web_page_preview": "true"}
	params.AddNonZero64("chat_id", message.Chat)
	params.AddNonZero64("message_thread_id", message.Thread)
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
			return Sent{}, err
		}
	}
	var sent tgbotapi.Message
	_, err := c.call(ctx, "sendMessage", params, 0, &sent)
	if refused, ok := errors.AsType[*Error](err); ok && strings.Contains(refused.Text, "can't parse entities") {
		params["text"] = message.Plain
		delete(params, "parse_mode")
		_, err = c.call(ctx, "sendMessage", params, 0, &sent)
	}
	if err == nil && sent.MessageID == 0 {
		err = &Error{Class: Unknown, Text: "the reply names no message"}
	}
	return Sent{message.Chat, int64(sent.MessageID), sent.Time()}, err
}

// Updates implements Chat.
func (c *Client) Updates(ctx context.Context, offset int64, wait time.Duration) (Batch, error) {
	// The list is remembered per bot, so it is sent every time.
	params := tgbotapi.Params{"allowed_updates": `["message","edited_message"]`, "limit": "100"}
	params.AddNonZero64("offset", offset)
	params.AddNonZero("timeout", int(wait.Seconds()))
	batch := Batch{Next: offset}
	var err error
	if batch.Clock, err = c.call(ctx, "getUpdates", params, wait, &batch.Updates); err != nil {
		return Batch{}, err
	}
	for _, raw := range batch.Updates {
		var update struct {
			ID *int64 `json:"update_id"`
		}
		// The last id counts, not the largest: ids can start again lower.
		if json.Unmarshal(raw, &update) == nil && update.ID != nil {
			batch.Next = *update.ID + 1
		}
	}
	return batch, nil
}

// Me implements Chat.
func (c *Client) Me(ctx context.Context) (Bot, error) {
	var bot Bot
	clock, err := c.call(ctx, "getMe", nil, 0, &bot)
	bot.Clock = clock
	return bot, err
}

// HasWebhook reports whether another program receives this bot's updates by webhook.
func (c *Client) HasWebhook(ctx context.Context) (bool, error) {
	var info tgbotapi.WebhookInfo
	_, err := c.call(ctx, "getWebhookInfo", nil, 0, &info)
	return info.IsSet(), err
}

// call makes one request and returns the Date of its reply.
func (c *Client) call(ctx context.Context, method string, params tgbotapi.Params, wait time.Duration, result any) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout+wait)
	defer cancel()
	exchange := &exchange{ctx: ctx}
	bot := &tgbotapi.BotAPI{Token: c.token, Client: exchange} // the constructors would call getMe
	bot.SetAPIEndpoint(c.endpoint)
	reply, err := bot.MakeRequest(method, params)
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
// and a sight of the status and headers.
type exchange struct {
	ctx    context.Context
	status int
	header http.Header
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultClient.Do(request.WithContext(e.ctx))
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
