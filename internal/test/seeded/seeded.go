// Package seeded runs property tests from a fixed seed, so that a test run is repeatable.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check from seed 1, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // it is a number
	}
	_ = flag.Set("rapid.nofailfile", "true") // the seed is enough
	rapid.Check(t, property)
}
