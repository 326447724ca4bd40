// Command fold is the plain way to find a ledger's open tasks: encoding/json, a
// line at a time. It is the yardstick for ulika's first read.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
)

type event struct {
	TS, Ev, ID, Kind, Src, Anchor, Title, Check, Verify, Due, Bleed, Text, Proof string
	ProofResult                                                                  string `json:"proof_result"`
	ProofFile                                                                    string `json:"proof_file"`
	Minutes                                                                      int
}

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	open := map[string]event{}
	for lines := bufio.NewScanner(file); lines.Scan(); {
		var e event
		if err := json.Unmarshal(lines.Bytes(), &e); err != nil {
			log.Fatal(err)
		}
		switch e.Ev {
		case "new":
			open[e.ID] = e
		case "done", "drop":
			delete(open, e.ID)
		}
	}
	fmt.Println(len(open))
}
