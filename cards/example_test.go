package cards_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"ulika/cards"
	"ulika/ledger"
	"ulika/templates"
)

func Example() {
	dir, err := os.MkdirTemp("", "cards")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	now, file := time.Date(2026, 8, 4, 8, 30, 0, 0, time.UTC), ledger.File{Path: dir + "/ledger.jsonl", Zone: time.UTC}
	if _, err := file.Create(now, ledger.NewTask("Fix the invoice export", "it opens in Excel", ledger.SrcOwner)); err != nil {
		log.Fatal(err)
	}
	state, err := file.Read(ledger.Recent(now))
	if err != nil {
		log.Fatal(err)
	}

	card := cards.Build(cards.Morning, cards.Input{State: state, Now: now, Words: templates.Load("en", "")})
	fmt.Println(card.Text().Plain())
	// Output:
	// ☀️ Day sheet · Tue 4 Aug
	// ▫️ Fix the invoice export · M-0001
}
