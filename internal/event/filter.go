package event

import (
	"slices"

	"edged/internal/names"
)

// Anyone is the Filter.On of every visit, from the moment that it begins.
const Anyone = "anyone"

// Filter picks the moments at which an owner's rule acts. An empty list allows everything.
type Filter struct {
	// On is a Decision, or Anyone.
	On                             string
	People, Groups, Cameras, Zones []string
}

// Matches reports whether a change is such a moment: the visit is decided after entering a listed zone, or enters
// one after being decided. A picture is nobody, and matches no filter; nor does a muted person, once known.
func (f Filter) Matches(n News) bool {
	if n.Picture || n.Muted || !allows(f.People, n.Name) || !allows(f.Groups, n.Groups...) || !allows(f.Cameras, n.Camera) {
		return false
	}
	decidedSo := f.On == string(n.Decision) && n.Said == n.Decision
	switch n.Step {
	case Began:
		return f.On == Anyone && len(f.Zones) == 0
	case Entered:
		return (f.On == Anyone || decidedSo) && names.Contain(f.Zones, n.Zone)
	case Decided:
		return decidedSo && allows(f.Zones, n.Zones...)
	case Ended:
	}
	return false
}

// allows reports whether a list is empty or has one of the names.
func allows(list []string, given ...string) bool {
	return len(list) == 0 || slices.ContainsFunc(given, func(name string) bool { return names.Contain(list, name) })
}
