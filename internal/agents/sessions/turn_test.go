package sessions

import (
	"strings"
	"testing"
)

func TestQuestionIn(t *testing.T) {
	for words, want := range map[string]string{
		"Fixed. Checkout or Elements?":                                   "Checkout or Elements?",
		"Done.\n\n**Shall I use v1.2?**\n1) yes\n2) no":                  "**Shall I use v1.2?** 1) yes 2) no",
		"See https://shop.example/?page=2 for more.":                     "",
		"Why did it fail? " + strings.Repeat("It is a long story. ", 30): "",
		"All done.": "",
	} {
		if got := QuestionIn(words); got != want {
			t.Errorf("%.40q gives %q, want %q", words, got, want)
		}
	}
}
