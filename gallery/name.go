package gallery

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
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
	case nameKey(name) == "":
		return "", refuse(ErrBadName, "the name is empty")
	}
	return name, nil
}

// nameKey is equal for names that a reader takes for the same: "ada", "ADA"
// and "Ａｄａ", or O'Neil with either apostrophe. Accents make a difference.
func nameKey(name string) string {
	name = without(name, func(r rune) bool {
		return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	})
	name = norm.NFKC.String(cases.Fold().String(norm.NFKD.String(name)))
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "’", "'")), " ")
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
