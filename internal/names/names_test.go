package names

import "testing"

func TestNamesThatReadTheSameAreTheSame(t *testing.T) {
	for _, pair := range [][2]string{{"Ada", "aDA "}, {"Ada", "Ａｄａ"}, {"René", "RENE\u0301"}, {"O'Neil", "o’neil"}, {"Strauß", "STRAUSS"}, {"Νίκος", "ΝΊΚΟΣ"}} {
		if !Same(pair[0], pair[1]) {
			t.Errorf("%q differ", pair)
		}
	}
	if Same("René", "Rene") {
		t.Error("accents must tell names apart")
	}
}
