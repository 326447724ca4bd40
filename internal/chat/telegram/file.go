package telegram

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

// maxFile is the largest file that Telegram gives a bot.
const maxFile = 20 << 20

var errTooBig = errors.New("it is over the 20 MB that Telegram gives a bot")

// Download implements chat.Files. The caller's context bounds the transfer.
func (c *Client) Download(ctx context.Context, fileID string) (name string, data []byte, err error) {
	var file tgbotapi.File
	_, err = c.call(ctx, "getFile", tgbotapi.Params{"file_id": fileID}, 0, &file)
	switch {
	case file.FileSize > maxFile, err != nil && strings.Contains(err.Error(), "file is too big"):
		return "", nil, errTooBig
	case err != nil:
		return "", nil, err
	case file.FilePath == "":
		return "", nil, errors.New("it is no longer on Telegram's server")
	}
	if data, err = c.get(ctx, c.apiURL+"/file/bot"+c.token+"/"+file.FilePath); err != nil {
		return "", nil, c.classify(err, &exchange{})
	} else if len(data) > maxFile {
		return "", nil, errTooBig
	}
	return path.Base(file.FilePath), data, nil
}

// get reads one byte more than maxFile at most.
func (c *Client) get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxFile+1))
}
