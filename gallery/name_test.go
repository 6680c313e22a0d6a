package gallery

import (
	"errors"
	"strings"
	"testing"
)

func TestCleanName(t *testing.T) {
	for typed, want := range map[string]string{
		"  Ada \t Lovelace\r\n":  "Ada Lovelace",
		"Rene\u0301":             "René",
		"\ufeff\u202aAda\u202c":  "Ada",
		"Ada\u00a0L.":            "Ada L.",
		"../a/#+$<b>":            "../a/#+$<b>",
		"علی\u200cرضا":           "علی\u200cرضا",
		strings.Repeat("李", 100): strings.Repeat("李", 100),
	} {
		if got, err := CleanName(typed); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", typed, got, err, want)
		}
	}
	for _, typed := range []string{"", " \n", "\u200d", "\u3164", "a\x00b", "\x1b[31mAda", "Ren\xe9", strings.Repeat("a", 101)} {
		if got, err := CleanName(typed); !errors.Is(err, ErrBadName) {
			t.Errorf("%q gives %q, %v", typed, got, err)
		}
	}
}

func FuzzCleanNameIsStable(f *testing.F) {
	for _, seed := range []string{"Ada", " e\u200b\u0301 ", "ǅ ﬁ", "a" + strings.Repeat("\u0301", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := CleanName(typed)
		if err != nil {
			return
		}
		if again, err := CleanName(name); again != name || err != nil {
			t.Errorf("%q becomes %q, %v", name, again, err)
		}
	})
}
