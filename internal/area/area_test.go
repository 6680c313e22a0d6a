package area

import "testing"

func TestContains(t *testing.T) {
	// The left half, less a notch in its right side.
	notched := Polygon{{0, 0}, {0.5, 0}, {0.2, 0.5}, {0.5, 1}, {0, 1}}
	for point, want := range map[[2]float32]bool{
		{0.1, 0.5}: true, {0.3, 0.5}: false, {0.3, 0.1}: true, {0.9, 0.1}: false,
		{0, 1}: true, {-0.1, 0.5}: true, {1.1, 0.5}: false,
	} {
		if got := notched.Contains(point[0], point[1]); got != want {
			t.Errorf("%v: inside = %v", point, got)
		}
	}
}
