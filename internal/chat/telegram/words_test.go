package telegram

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestAFormattedMessageKeepsItsWords(t *testing.T) {
	const message = `{"rich_message": {"blocks": [
		{"type": "heading", "text": "Faults", "size": 1},
		{"type": "paragraph", "text": ["The ", {"type": "bold", "text": "cart"}, " is ", {"type": "url", "text": "lost", "url": "https://a.example"}]},
		{"type": "list", "items": [{"label": "1.", "blocks": [{"type": "paragraph", "text": "on phones"}]}]},
		{"type": "table", "cells": [[{"text": "a"}, {"text": "b"}]]},
		{"type": "photo", "photo": [{"file_id": "f"}], "caption": {"text": "a shot"}}]}}`
	const want = "Faults\nThe cart is lost (https://a.example)\n1. on phones\na | b |\na shot"
	if got := wordsOf(gjson.Parse(message)); got != want {
		t.Errorf("got %q", got)
	}
}
