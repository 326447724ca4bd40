package ledger

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"
)

// BenchmarkFirstRead reads 40,000 lines with no snapshot: 10,000 tasks, of which one in a hundred is open.
func BenchmarkFirstRead(b *testing.B) {
	var lines bytes.Buffer
	for n := 1; n <= 10_000; n++ {
		for seq, rest := range []string{
			`"new","title":"Fix the pay button","check":"health gives pay=ok","src":"self","kind":"move","verify":"cat health"`,
			`"take"`,
			`"note","text":"Found the cause"`,
			`"done","proof":"cat health","proof_result":"ok","proof_file":"tasks/proof/M-0001-20260804-120000.txt"`,
		} {
			if seq == 3 && n%100 == 0 {
				rest = `"note","text":"Not yet"`
			}
			fmt.Fprintf(&lines, `{"ts":"2026-08-03T10:00:00+05:00","ev":%s,"id":"M-%04d","seq":%d,"uid":"%016x"}`+"\n", rest, n,
				seq, 4*n+seq)
		}
	}
	f := &File{Path: b.TempDir() + "/ledger.jsonl", Zone: time.UTC}
	must(b, os.WriteFile(f.Path, lines.Bytes(), 0o600))
	for b.Loop() {
		state, err := f.Read(Scope{})
		must(b, err)
		if len(state.Open(Task)) != 100 {
			b.Fatalf("%d tasks are open", len(state.Open(Task)))
		}
	}
}
