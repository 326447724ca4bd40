package outbox

import (
	"strings"
	"testing"
	"unicode/utf8"

	"ulika/internal/sys/command"
)

func TestALongMessageKeepsTheStartOfEachLine(t *testing.T) {
	long := strings.Repeat("я", maxText)
	for _, message := range []string{"short\nRisk: r", long + "\nRisk: " + long + "\nDo: " + long, strings.Repeat("Do: "+long[:200]+"\n", 36)} {
		got := fitted(message, fallbackBytes)
		if len(got) > fallbackBytes || len(got) < min(len(message), fallbackBytes*3/4) || !utf8.ValidString(got) ||
			strings.Count(got, "\nDo: я") != strings.Count(message, "\nDo: я") {
			t.Errorf("of %d bytes, %d are left: %s", len(message), len(got), got)
		}
	}
}

func TestTheFallbackIsToldThatItsTextIsUTF8(t *testing.T) {
	for want, env := range map[string][]string{"C.UTF-8": nil, "ru_RU.UTF-8": {"LANG=ru_RU.UTF-8"}} {
		if err := Command(command.Runner{Env: env}, `test "$LANG" = `+want)(t.Context(), "текст"); err != nil {
			t.Errorf("LANG is not %s: %v", want, err)
		}
	}
}
