package work

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"ulika/internal/config"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// VoiceInput is the transcript of a voice note, and the tasks in it.
type VoiceInput struct {
	Transcript string      `json:"transcript" jsonschema:"the note's words"`
	Items      []VoiceItem `json:"items" jsonschema:"its points"`
	Anchor     string      `json:"anchor,omitempty" jsonschema:"the note's msg:CHAT/ID"`
}

// A VoiceItem is one point of a voice note.
type VoiceItem struct {
	Quote  string `json:"quote" jsonschema:"word for word"`
	Check  string `json:"check" jsonschema:"what done means"`
	Verify string `json:"verify,omitempty" jsonschema:"command or url:U"`
}

// Voice stores a transcript, with its secrets blanked, and makes one task for each item, or none.
func (t Tasks) Voice(ctx context.Context, in VoiceInput) (Result, error) {
	msg := messageRef(in.Anchor)
	switch {
	case msg != "" && !isAnchor("msg:"+msg):
		return Result{}, ledger.Refuse("%s names the message of the note as msg:CHAT/ID; %s shows it",
			advice.Flag("anchor"), advice.Run("inbox"))
	case len(in.Transcript) > disk.MaxLine:
		return Result{}, ledger.Refuse("the transcript is over the limit of 1 MiB; split it")
	case !utf8.ValidString(in.Transcript) || strings.Contains(in.Transcript, "\x00"):
		return Result{}, ledger.Refuse("the transcript is not UTF-8 text; save it as UTF-8")
	case len(in.Items) == 0:
		return Result{}, ledger.Refuse("give each point of the note as %s %s",
			advice.Flag("item", "QUOTE"), advice.Flag("check", "TEXT"))
	}
	secrets := t.Vault.Secrets.And(in.Transcript) // a quote may be too short to show that it holds one
	var tasks []ledger.Event
	for i, item := range in.Items {
		if !text.Quotes(in.Transcript, item.Quote) {
			return Result{}, ledger.Refuse("item %d, %q, is not in the transcript; quote it word for word",
				i+1, text.Short(item.Quote, 80))
		}
		title := text.OneLine(secrets.Blank(item.Quote))
		// The real anchor names the transcript's file, which is stored only once every item has passed.
		input := NewInput{Title: title, Src: ledger.SrcOwner, Anchor: "voice:file#1", Check: item.Check, Verify: item.Verify}
		task, err := newTask(input, t.Now())
		if err != nil {
			return Result{}, ledger.Refuse("item %d: %v", i+1, err)
		}
		tasks = append(tasks, task)
	}
	file, err := t.archive(secrets.Blank(in.Transcript))
	if err != nil {
		return Result{}, fmt.Errorf("cannot store the transcript: %w", err)
	}
	for i := range tasks {
		tasks[i].Anchor = fmt.Sprintf("voice:%s#%d", file, i+1)
		tasks[i].Msg = msg
	}
	result := resultOf("The transcript is in %s.", file)
	if err := t.createTasks(ctx, &result, tasks...); err != nil {
		_ = t.Disk.Remove(filepath.Join(t.Dir, file)) // a refusal writes nothing
		return Result{}, err
	}
	return result, nil
}

// archive stores a transcript under the present time, over no other, and returns its path in the workspace.
func (t Tasks) archive(transcript string) (string, error) {
	stem := config.VoicePath + "/" + t.Now().Format("2006-01-02-1504")
	file := stem + ".md"
	for n := 2; ; n++ {
		made, err := t.Disk.Create(filepath.Join(t.Dir, file), []byte(transcript), disk.Public)
		if made || err != nil {
			return file, err
		}
		file = fmt.Sprintf("%s-%d.md", stem, n)
	}
}
