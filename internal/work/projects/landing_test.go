package projects

import (
	"testing"

	"ulika/ledger/proof"
)

func TestSignsOfLanding(t *testing.T) {
	none, some, most, all := share{0, 4}, share{1, 4}, share{3, 4}, share{4, 4}
	for name, test := range map[string]struct {
		signs
		want bool
	}{
		"a suite that passes with none of the lines": {signs{share: none, hasProof: true, needsWork: true, proof: proof.OK, moved: true}, false},
		"some lines, and a proof that passes":        {signs{share: some, hasProof: true, needsWork: true, proof: proof.OK}, true},
		"some lines, and one that passed before":     {signs{share: some, hasProof: true, proof: proof.OK}, false},
		"most lines, and no proof":                   {signs{share: most}, true},
		"most lines, and a proof not run yet":        {signs{share: most, exact: true, hasProof: true}, false},
		"most lines, and one that cannot be checked": {signs{share: most, hasProof: true, proof: proof.Unknown}, true},
		"all lines, and a proof not run yet":         {signs{share: all, exact: true, hasProof: true}, true},
		"the same, with files left out":              {signs{share: all, hasProof: true}, false},
		"all lines, and a proof that fails":          {signs{share: all, exact: true, hasProof: true, proof: proof.Fail}, true},
		"the same, but files were left out":          {signs{share: all, hasProof: true, proof: proof.Fail}, false},
		"no sample, and main has not moved":          {signs{hasProof: true, needsWork: true, proof: proof.OK}, false},
		"no sample, and main has moved":              {signs{hasProof: true, needsWork: true, proof: proof.OK, moved: true}, true},
		"nothing to tell from the commit":            {signs{hasBase: true}, true},
	} {
		if got := test.landed(); got != test.want {
			t.Errorf("%s: landed is %v", name, got)
		}
	}
}
