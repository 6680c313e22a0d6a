package builtin

import (
	"testing"

	"edged/inference/pack"
)

// Start-up skips the embedded matrices' checksums, so they are checked here.
func TestTheTrainedPartIsSoundAndSmall(t *testing.T) {
	part, err := pack.DecodeTrained(trained)
	if err == nil {
		_, err = pack.Decode((&pack.Pack{Networks: pack.Networks{{Name: "any"}}, Trained: part}).Encode())
	}
	if err != nil || len(trained) > 20e6 {
		t.Errorf("%d bytes: %v", len(trained), err)
	}
}
