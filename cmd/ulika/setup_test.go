package main

import (
	"io"
	"strings"
	"testing"
)

func TestEnterAgreesAndTheEndOfInputDoesNot(t *testing.T) {
	for _, c := range []struct {
		typed         string
		onEnter, want bool
	}{
		{"\n", true, true},
		{" \r\n", true, true},
		{"", true, false},
		{" ", true, false},
		{"n\n", true, false},
		{"what?\n", true, false},
		{"\n", false, false},
		{"Y\n", false, true},
		{"да\n", false, true},
	} {
		terminal := &cli{stdin: strings.NewReader(c.typed), stderr: io.Discard}
		if got := terminal.confirm("Grant them?", c.onEnter); got != c.want {
			t.Errorf("%q, where Enter means %v: got %v", c.typed, c.onEnter, got)
		}
	}
}
