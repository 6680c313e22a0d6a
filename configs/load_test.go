package configs

import (
	"reflect"
	"testing"
)

func TestSampleEqualsDefaults(t *testing.T) {
	got, err := Load(Sources{File: "edged.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	got.File, got.Data = "", ""
	if want := Default(); !reflect.DeepEqual(got, want) {
		t.Errorf("edged.yaml gives\n%+v\nbut the defaults are\n%+v", got, want)
	}
}
