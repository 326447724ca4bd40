package telegram

import (
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"ulika/internal/sys/text"
)

// wordsOf returns what a message says. An address that hides behind words follows them, in brackets.
func wordsOf(message gjson.Result) string {
	if rich := message.Get("rich_message"); rich.Exists() && message.Get("text").Str == "" {
		return strings.Join(text.Lines(richWords(rich)), "\n")
	}
	if said := message.Get("text").Str; said != "" {
		return withLinks(said, message.Get("entities"))
	}
	return withLinks(message.Get("caption").Str, message.Get("caption_entities"))
}

func withLinks(said string, entities gjson.Result) string {
	units := utf16.Encode([]rune(said)) // in which Telegram counts
	var out strings.Builder
	written := 0
	for _, entity := range entities.Array() {
		address, end := entity.Get("url").Str, int(entity.Get("offset").Int()+entity.Get("length").Int())
		if address != "" && end >= written && end <= len(units) {
			out.WriteString(string(utf16.Decode(units[written:end])) + " (" + address + ")")
			written = end
		}
	}
	return out.String() + string(utf16.Decode(units[written:]))
}

// richWords returns the words of a formatted message, or of a part of one. It goes by the names of
// fields and not by kinds of block, so that a kind that Telegram adds keeps its words too.
func richWords(part gjson.Result) string {
	if !part.IsObject() && !part.IsArray() {
		return part.Str
	}
	var words strings.Builder
	for key, value := range part.ForEach {
		switch key.Str {
		case "", "text", "expression", "alternative_text": // "" is an element of a list
			words.WriteString(richWords(value))
		case "label", "summary", "caption", "credit":
			words.WriteString(richWords(value) + " ")
		case "blocks", "items":
			for _, block := range value.Array() {
				words.WriteString(richWords(block) + "\n")
			}
		case "cells":
			for _, row := range value.Array() {
				for _, cell := range row.Array() {
					words.WriteString(richWords(cell) + " | ")
				}
				words.WriteString("\n")
			}
		}
	}
	if address := part.Get("url").Str; part.IsObject() && address != "" && address != words.String() {
		words.WriteString(" (" + address + ")")
	}
	return words.String()
}
