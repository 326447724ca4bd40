package app

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"ulika/internal/chat/botclaim"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/work/views"
)

// replaced has patterns for the files that ulika replaces whole, besides the settings and the views.
const replaced = "data/* data/runs/* data/beats/* data/seen/* " +
	"channels/* channels/outbox/* channels/hear/* channels/telegram/* channels/telegram/cursors/* channels/telegram/moved/* " +
	"channels/ulika/* channels/ulika/files/* channels/ulika/prompts/* channels/ulika/sessions/* channels/ulika/tokens/* " +
	"inbox-directors/rejected/*.why.txt"

// removeLeftovers removes the temporary files of a crash.
func (a *App) removeLeftovers(ctx context.Context) {
	before := time.Now().Add(-disk.StaleAfter) // files' times are by the machine's own clock
	for _, path := range append(append(views.Files(), config.FileName), strings.Fields(replaced)...) {
		disk.RemoveDrafts(filepath.Join(a.Dir, path), before)
	}
	botclaim.RemoveDrafts(a.Workspace, before)
	disk.RemoveScratch(ctx, before)
	a.kept().Prune(before)
}
