package tick

import (
	"slices"
	"strings"
	"testing"
	"time"

	"ulika/internal/chat/outbox"
	"ulika/internal/test/ledgertest"
	"ulika/schedule"
	"ulika/templates"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quietHours(t *testing.T, hours string) schedule.Quiet {
	t.Helper()
	quiet, err := schedule.ParseQuiet(hours, time.UTC)
	must(t, err)
	return quiet
}

func english() templates.Writer { return templates.Load("en", "").At(ledgertest.Noon()) }

// summary lists changes as "+key: what", "-key" for a resolved one and "xkey" for a withdrawn one.
func summary(c outbox.Changes) string {
	var parts []string
	for _, alert := range c.Raise {
		parts = append(parts, "+"+alert.Key+": "+alert.What)
	}
	for _, key := range slices.Sorted(slices.Values(c.Resolve)) {
		parts = append(parts, "-"+key)
	}
	for _, key := range c.Withdraw {
		parts = append(parts, "x"+key)
	}
	return strings.Join(parts, " | ")
}

// question is an ask with the default a, and shown is that ask with its deadline at noon.
const (
	question = "-5h ask A-0001 title=Write a=yes b=no default=a undo=recall deadline=-2h"
	delivery = "; -3h delivered A-0001 msg=1001/7 date=-3h deadline=0"
	shown    = question + delivery
)
