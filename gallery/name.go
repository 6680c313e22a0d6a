package gallery

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"edged/internal/names"
)

// MaxNameLength is the longest name, in Unicode code points.
const MaxNameLength = 100

// CleanName returns a name as the gallery stores it: in Unicode's composed form
// (macOS file names are decomposed), with single spaces, and without the
// invisible marks that come along when a name is pasted.
func CleanName(name string) (string, error) {
	if !utf8.ValidString(name) {
		return "", refuse(ErrBadName, "the name is not valid UTF-8 text")
	}
	name = without(name, func(r rune) bool {
		const byteOrderMark, zeroWidthSpace = '\ufeff', '\u200b'
		return r == byteOrderMark || r == zeroWidthSpace || unicode.Is(unicode.Bidi_Control, r)
	})
	name = norm.NFC.String(strings.Join(strings.Fields(name), " "))
	switch length := utf8.RuneCountInString(name); {
	case length > MaxNameLength:
		return "", refuse(ErrBadName, "the name has %d characters; the limit is %d", length, MaxNameLength)
	case strings.ContainsFunc(name, unicode.IsControl):
		return "", refuse(ErrBadName, "the name %q contains a control character", name)
	case names.Key(name) == "":
		return "", refuse(ErrBadName, "the name is empty")
	}
	return name, nil
}

// looseKey also drops accents. It serves only to suggest a name.
func looseKey(key string) string {
	return without(norm.NFD.String(key), unicode.IsMark)
}

func without(s string, drop func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if drop(r) {
			return -1
		}
		return r
	}, s)
}
