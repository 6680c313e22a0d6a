package configs

import (
	"strings"
	"testing"
)

func TestAspectsAsOwnersWriteThem(t *testing.T) {
	for text, want := range map[Aspect]float64{
		"16:9": 16.0 / 9, "4 / 3": 4.0 / 3, "1920x1080": 16.0 / 9, "1.5": 1.5, "2:1": 2, "1:1": 1,
		"": 0, "wide": 0, "16:0": 0, "-4:-3": 0, "9:1": 0, "4:3:2": 0, "NaN": 0,
	} {
		if got := text.Ratio(); got != want {
			t.Errorf("%q is %v, want %v", text, got, want)
		}
	}
}

func TestFingerprintsAsProgramsPrintThem(t *testing.T) {
	plain := Fingerprint(strings.Repeat("ab", 32))
	for _, text := range []string{"sha256 Fingerprint=AB" + strings.Repeat(":AB", 31), strings.Repeat("AB ", 32), "sha256:" + string(plain)} {
		if f := Fingerprint(text); !f.Valid() || !f.Equal(plain) {
			t.Errorf("%q is not understood", text)
		}
	}
	for want, camera := range map[string]Camera{
		"64 digits":     {Source: "https://camera", Fingerprint: plain[:40]},
		"not encrypted": {Source: "RTSP://camera", Fingerprint: plain},
		"such as 16:9":  {Aspect: "wide"},
	} {
		if f := camera.checkForms(""); f == nil || !strings.Contains(f.Error(), want) {
			t.Errorf("got %v, want %q", f, want)
		}
	}
}

func TestAnAtSignInAQuerysPasswordShowsNoneOfIt(t *testing.T) {
	if got := URL("http://camera/snap?user=me&password=s3cret@s3cret&size=2").String(); strings.Contains(got, "s3cret") {
		t.Errorf("got %s", got)
	}
}
