package evidence

import (
	"testing"

	"ulika/ledger"
)

func TestAClosureFallsOnlyForItsOwnFault(t *testing.T) {
	const falls = ""
	for name, c := range map[string]struct {
		failure
		want string
	}{
		"it fails as it was run before":             {failure{sandboxed: true}, falls},
		"it fails where it cannot write":            {failure{sandboxed: true, refused: true}, ledger.NotInCopy},
		"the copy lacks ignored files":              {failure{sandboxed: true, leftOut: true}, ledger.NotInCopy},
		"but its own commit passes without them":    {failure{sandboxed: true, leftOut: true, control: Passed}, falls},
		"a trusted check of a server needs none":    {failure{leftOut: true, outside: true, control: Failed}, falls},
		"a trusted suite may need them":             {failure{leftOut: true, control: Failed}, ledger.NotInCopy},
		"it had passed outside the sandbox":         {failure{sandboxed: true, narrowed: true}, ledger.NeedsTrust},
		"and passes inside at its own commit":       {failure{sandboxed: true, narrowed: true, control: Passed}, falls},
		"or runs through and prints a wrong value":  {failure{sandboxed: true, narrowed: true, wrongValue: true}, falls},
		"which it does at its own commit too":       {failure{sandboxed: true, narrowed: true, wrongValue: true, control: Failed}, ledger.NeedsTrust},
		"which it was to have had from the network": {failure{sandboxed: true, narrowed: true, wrongValue: true, outside: true}, ledger.NeedsTrust},
	} {
		if got := c.doubt(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
