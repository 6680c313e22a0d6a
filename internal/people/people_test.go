package people

import "testing"

func TestEverybodyHasEveryView(t *testing.T) {
	seen := map[string]bool{}
	for _, person := range All() {
		for _, view := range Views() {
			if p := person.Picture(view); p.W != Side || p.H != Side {
				t.Errorf("%s %s is %d×%d", person, view, p.W, p.H)
			}
			seen[string(person.JPEG(view))] = true
		}
	}
	files, err := photos.ReadDir("photos")
	if err != nil || len(files) != len(seen) || len(seen) != len(All())*len(Views()) {
		t.Errorf("%d files hold %d different pictures (%v)", len(files), len(seen), err)
	}
}
