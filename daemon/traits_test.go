package daemon

import (
	"slices"
	"testing"
	"time"

	"edged/gallery"
	"edged/internal/people"
)

func TestGroupsSelectAPinAndMutingSilencesIt(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.Settings.GPIO.Rules[0].Groups = []string{"Family"}
	r.film(people.Ada)
	for _, c := range []struct {
		group        string
		muted, rings bool
	}{{"staff", false, false}, {"family", true, false}, {"family", false, true}} {
		store, err := gallery.Open(gallery.Options{Dir: r.Settings.Data})
		must(t, err)
		_, err = store.Amend("Ada", gallery.Amendment{Groups: &[]string{c.group}, Muted: &c.muted})
		must(t, err)
		must(t, store.Close())
		events := r.replay()
		rang := slices.Contains(r.pins.Levels(chime), true)
		if e := events[len(events)-1]; e.Name != "Ada" || !slices.Equal(e.Groups, []string{c.group}) || e.Muted != c.muted || rang != c.rings {
			t.Errorf("%+v gives %+v, and the chime %v", c, e, rang)
		}
	}
}

func TestOnlyASyncedClockErasesAtAnEndDate(t *testing.T) {
	store, err := gallery.Open(gallery.Options{Dir: newRig(t, t.TempDir()).Settings.Data})
	must(t, err)
	defer store.Close()
	end := time.Now().Add(time.Hour)
	_, err = store.Amend("Ada", gallery.Amendment{Until: &end})
	must(t, err)
	for want, synced := range []bool{false, true} {
		if erased, err := expire(store, end, synced); erased != want || err != nil || len(store.People()) != 1-want {
			t.Errorf("synced %v: %d erased, %v", synced, erased, err)
		}
	}
}
