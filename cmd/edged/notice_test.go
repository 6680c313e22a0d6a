package main

import (
	"debug/buildinfo"
	"os"
	"regexp"
	"slices"
	"testing"

	"edged/internal/testkit/binary"
)

func TestNoticeListsExactlyTheLinkedModules(t *testing.T) {
	notice, err := os.ReadFile("../../NOTICE")
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, row := range regexp.MustCompile(`(?m)^  (\w+\.\S+/\S+) `).FindAllSubmatch(notice, -1) {
		listed = append(listed, string(row[1]))
	}
	program, err := buildinfo.ReadFile(binary.Path(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, module := range program.Deps {
		if i := slices.Index(listed, module.Path); i >= 0 {
			listed = slices.Delete(listed, i, i+1)
		} else {
			t.Errorf("NOTICE lacks %s", module.Path)
		}
	}
	if len(listed) > 0 {
		t.Errorf("NOTICE lists %v, which the program no longer has", listed)
	}
}
