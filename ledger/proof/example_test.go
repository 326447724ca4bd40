package proof_test

import (
	"fmt"
	"log"

	"ulika/ledger"
	"ulika/ledger/proof"
)

func Example() {
	task := &ledger.Item{ID: "M-0001", Check: "health gives pay=ok", Verify: "./health"}
	proofs, err := proof.For(task, "verify", "url:https://shop.example/health")
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range proofs {
		fmt.Println(p.Form, p.Target, "must show", proof.ExpectedOf(task, p))
	}
	// Output:
	// cmd ./health must show pay=ok
	// url https://shop.example/health must show pay=ok
}
