package proof_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"ulika/ledger"
	"ulika/ledger/proof"
)

func Example() {
	dir, err := os.MkdirTemp("", "proof")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	checker := proof.Checker{Files: proof.Files{Dir: dir}}
	checker.Runner.Timeout = time.Minute

	task := &ledger.Item{ID: "M-0001", Check: "health gives pay=ok", Verify: "echo pay=down db=ok"}
	proofs, err := proof.For(task)
	if err != nil {
		log.Fatal(err)
	}
	verdict, err := checker.Check(context.Background(), task, proofs, time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.Outcome+":", verdict.Reason)
	fmt.Println(verdict.File)
	// Output:
	// fail: exit 0, but the output does not give pay the value "ok"
	// tasks/proof/M-0001-20260804-120000.txt
}
