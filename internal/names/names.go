// Package names says when two names that people typed are the same, so that the gallery,
// the settings and the GPIO rules agree on it.
package names

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Key is equal for names that a reader takes for the same: "ada", "ADA"
// and "Ａｄａ", or O'Neil with either apostrophe. Accents make a difference.
func Key(name string) string {
	name = strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, name)
	name = norm.NFKC.String(cases.Fold().String(norm.NFKD.String(name)))
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "’", "'")), " ")
}

// Same reports whether two names have the same Key.
func Same(a, b string) bool { return Key(a) == Key(b) }

// Contain reports whether a list has the name.
func Contain(list []string, name string) bool {
	return slices.ContainsFunc(list, func(listed string) bool { return Same(listed, name) })
}
