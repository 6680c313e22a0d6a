// Package area describes parts of a camera's picture. The settings, the API, the saved drawings and the watcher all
// use these types.
package area

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Set is one camera's zones and masks.
type Set struct {
	Zones []Zone `json:"zones,omitempty"`
	// Masks hide the faces in them from recognition.
	Masks []Polygon `json:"masks,omitempty"`
}

// Zone is a named part of the picture. A face is in it when its centre is.
type Zone struct {
	Name    string  `yaml:"name" json:"name"`
	Polygon Polygon `yaml:"polygon" json:"polygon"`
}

// Polygon lists corners as x, y fractions of the rotated frame, from its top left.
type Polygon [][2]float32

// Equal reports whether both list the same shapes in the same order.
func (s Set) Equal(o Set) bool {
	return slices.EqualFunc(s.Masks, o.Masks, slices.Equal) && slices.EqualFunc(s.Zones, o.Zones, func(a, b Zone) bool {
		return a.Name == b.Name && slices.Equal(a.Polygon, b.Polygon)
	})
}

// Masked reports whether a point is in any mask.
func (s Set) Masked(x, y float32) bool {
	return slices.ContainsFunc(s.Masks, func(p Polygon) bool { return p.Contains(x, y) })
}

// Contains counts the edges that a ray to the right crosses. A point on or beyond the frame's edge counts as just
// inside it, so that a polygon drawn along the edge holds it.
func (p Polygon) Contains(x, y float32) (inside bool) {
	const margin = 1e-4
	x, y = min(max(x, margin), 1-margin), min(max(y, margin), 1-margin)
	for i, a := range p {
		b := p[(i+1)%len(p)]
		if (a[1] > y) != (b[1] > y) && x < a[0]+(y-a[1])*(b[0]-a[0])/(b[1]-a[1]) {
			inside = !inside
		}
	}
	return inside
}

// UnmarshalJSON refuses a corner of one or three numbers, which encoding/json would pad or cut.
func (p *Polygon) UnmarshalJSON(text []byte) error {
	var corners [][]float32
	if err := json.Unmarshal(text, &corners); err != nil {
		return err
	}
	*p = make(Polygon, len(corners))
	for i, corner := range corners {
		if len(corner) != 2 {
			return fmt.Errorf("a corner must be x and y, not %v", corner)
		}
		(*p)[i] = [2]float32(corner)
	}
	return nil
}
