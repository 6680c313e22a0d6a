package people

import "testing"

func TestEverybodyHasEveryView(t *testing.T) {
	seen := map[string]bool{}
	for _, person := range All() {
		for _, shot := range Shots() {
			if p := person.Picture(shot); p.W != Side || p.H != Side {
				t.Errorf("%s %s is %d×%d", person, shot, p.W, p.H)
			}
			seen[string(person.JPEG(shot))] = true
		}
	}
	files, err := photos.ReadDir("photos")
	if err != nil || len(files) != len(seen) || len(seen) != len(All())*len(Shots()) {
		t.Errorf("%d files hold %d different pictures (%v)", len(files), len(seen), err)
	}
}
