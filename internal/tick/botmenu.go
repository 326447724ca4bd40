package tick

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/sys/text"
	"ulika/internal/tick/jobs"
	"ulika/internal/wording"
	"ulika/schedule"
	"ulika/templates"
)

// BotCommands returns what the bot's menu offers the owner.
func BotCommands(write templates.Writer) (commands []chat.Command) {
	for _, line := range text.Lines(wording.Commands.Block(write).Plain()) {
		if name, description, found := strings.Cut(line, " = "); found {
			commands = append(commands, chat.Command{Name: name, Description: text.Cut(description, 256)})
		}
	}
	return commands
}

// menuEdition is raised when a release changes the commands. It stands for them, so that an idle tick parses no template.
const menuEdition = 1

// register tells the chat the bot's commands: once, and again when they, the language, the bot or the chat change.
// They work without that, so a failure is only tried again a day later. A feed's bot has its own.
func (r Replies) register(heard *Hearing) plan {
	return func(_ context.Context, m moment) ([]action, error) {
		w := r.Workspace
		if r.Menu == nil || w.Feed || w.Owner == 0 || w.Broken != nil || heard.Unpolled != nil {
			return nil, nil
		}
		in, last := r.Receiver.Follow(w.ChatID), r.Memory.BotMenu
		menu := jobs.BotMenu{Sum: crc32.ChecksumIEEE(fmt.Append(nil, r.Receiver.BotID, in, w.Owner, w.Language, menuEdition))}
		if menu.Sum == last.Sum && (last.Failed.IsZero() || !schedule.Elapsed(last.Failed, 24*time.Hour, m.now)) {
			return nil, nil
		}
		return []action{{do: func(ctx context.Context) error {
			if err := r.Menu.SetCommands(ctx, in, w.Owner, BotCommands(r.Write())); err != nil {
				menu.Failed = m.now
				r.Box.Log.Warn("the bot's menu is not set", "error", err)
			}
			r.Memory.BotMenu = menu
			return nil
		}}}, nil
	}
}
