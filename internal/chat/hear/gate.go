// Package hear decides which received messages reach an agent. People always
// pass. A bot passes only when it is ours, speaks to us, and is not in a loop.
package hear

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/disk"
	"ulika/internal/wording"
	"ulika/schedule"
)

const window = time.Hour

// A Gate is what is needed to judge a bot's message.
type Gate struct {
	Own    string   // our bot's username, in lower case
	Listed []string // the bots that may be heard, in lower case
}

// Gate reads the gate. It fails closed: after an error no bot is heard.
func (l *Listener) Gate(ctx context.Context) (Gate, error) {
	path := l.Settings.OurBots
	data, err := disk.Text(path)
	if err != nil {
		return Gate{}, fmt.Errorf("the list of our bots cannot be read: %w", err)
	}
	var gate Gate
	if err := json.Unmarshal(data, &gate.Listed); err != nil || gate.Listed == nil {
		return Gate{}, fmt.Errorf(`%s is not a JSON array of usernames, such as ["acme_content_bot"] (%w)`,
			path, cmp.Or(err, errors.New("it is null")))
	}
	for i, name := range gate.Listed {
		gate.Listed[i] = plainName(name)
	}
	if gate.Own = l.Settings.Username; gate.Own == "" {
		gate.Own = cmp.Or(l.Receiver.Bot(ctx), pollingAs(filepath.Join(l.Settings.State, "receiver.log")))
	}
	if gate.Own = plainName(gate.Own); gate.Own == "" {
		return Gate{}, errors.New("our own bot's name is unknown; set [hear] bot_username or COMPANION_BOT_USERNAME")
	}
	return gate, nil
}

func plainName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "@"))
}

// pollingAs finds the name that a receiver last logged.
func pollingAs(log string) string {
	const searched = 200_000
	file, err := os.Open(log)
	if err != nil {
		return ""
	}
	defer file.Close()
	end, _ := io.ReadAll(io.NewSectionReader(file, max(0, disk.Size(log)-searched), searched)) // unread, it names nobody
	names := regexp.MustCompile(`polling as @(\w+)`).FindAllSubmatch(end, -1)
	if len(names) == 0 {
		return ""
	}
	return string(names[len(names)-1][1])
}

// Admits checks the three conditions that need no count.
func (g Gate) Admits(message chat.Message) bool {
	sender := plainName(message.From.Username)
	if sender == "" || sender == g.Own || !slices.Contains(g.Listed, sender) {
		return false
	}
	mention := regexp.MustCompile(`(?i)(?:^|[^\w@/]|(?:^|\s)/\w+)@` + regexp.QuoteMeta(g.Own) + `(?:$|\W)`)
	return mention.MatchString(message.Text) || message.Reply != nil && plainName(message.Reply.From.Username) == g.Own
}

// withinLimit counts a bot's message, unless it is one too many for the last hour.
func (l *Listener) withinLimit(ctx context.Context, name string) (bool, error) {
	path, now := filepath.Join(l.Receiver.Dir, "hear", "passed.json"), l.Receiver.Clock()
	passed := disk.OrEmpty(disk.Load[map[string][]time.Time](path))
	for bot, times := range passed {
		passed[bot] = slices.DeleteFunc(times, func(at time.Time) bool { return schedule.Elapsed(at, window, now) })
	}
	maps.DeleteFunc(passed, func(_ string, times []time.Time) bool { return len(times) == 0 })
	if len(passed[name]) < l.Settings.PairMax {
		passed[name] = append(passed[name], now)
		return true, l.Receiver.Disk.Save(path, passed)
	}
	l.warn("bot-loop-guard @%s: %d passed in the last hour, so this one is dropped", name, len(passed[name]))
	if l.Settings.PairMax > 0 { // none at all is a setting, not a loop
		data := wording.AlertLoopData{Name: name, Limit: l.Settings.PairMax}
		alert := outbox.Compose(l.Box.Write(), "bot-loop:"+name, wording.AlertLoop, data)
		alert.Once = true
		if _, err := l.Box.Alert(ctx, alert); err != nil {
			l.warn("the owner is not told yet: %v", err)
		}
	}
	return false, nil
}
