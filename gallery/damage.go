package gallery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"edged/internal/names"
)

// Damage reports that the gallery's file was found damaged, and what was recovered.
type Damage struct {
	Time  time.Time `json:"time"`
	Cause string    `json:"cause"`
	// SetAside is where the damaged file is kept. It is empty once removals have left nobody in that file.
	SetAside string `json:"set_aside,omitempty"`
	// Recovered counts people.
	Recovered int `json:"recovered"`
	// Lost names those who are known to need enrolling again.
	Lost []string `json:"lost,omitempty"`
	// Complete means that nothing at all was lost. Otherwise nobody is called
	// unknown until the report is dismissed.
	Complete bool `json:"complete"`
}

// String tells the owner what happened and what to do.
func (d *Damage) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "the gallery was found damaged on %s (%s)", d.Time.Format(time.DateOnly), d.Cause)
	if d.SetAside != "" {
		fmt.Fprintf(&b, " and its file is kept as %s", d.SetAside)
	}
	if d.Complete {
		b.WriteString("; everyone was recovered")
		return b.String()
	}
	fmt.Fprintf(&b, "; people recovered: %d, but photos or people may be missing", d.Recovered)
	if len(d.Lost) > 0 {
		const shown = 10
		var quoted []string
		for _, name := range d.Lost[:min(len(d.Lost), shown)] {
			quoted = append(quoted, strconv.Quote(name))
		}
		fmt.Fprintf(&b, " (%d lost, among them %s)", len(d.Lost), strings.Join(quoted, ", "))
	}
	b.WriteString("; import a backup or enrol them again, then run `edged people dismiss-damage`: until then nobody is called unknown")
	return b.String()
}

// Nameless is String for a log, from which no name can be erased.
func (d *Damage) Nameless() string { return d.withoutLost(func(string) bool { return true }).String() }

func (d *Damage) lostSomething() bool { return d != nil && !d.Complete }

// lists reports whether the report names someone as lost.
func (d *Damage) lists(name string) bool { return d != nil && names.Contain(d.Lost, name) }

// withoutLost returns a copy of the report that omits some of the lost names.
func (d *Damage) withoutLost(omit func(name string) bool) *Damage {
	if d == nil {
		return nil
	}
	copied := *d
	copied.Lost = slices.DeleteFunc(slices.Clone(d.Lost), omit)
	return &copied
}

// DismissDamage records that the owner has seen the damage report and accepts the gallery as it is.
func (g *Gallery) DismissDamage() error {
	return g.change(func(s state) error {
		if s.damage == nil {
			return nil
		}
		s.damage = nil
		return g.commit(s, change{keepOnly: s.people})
	})
}

// Verify reads every crop, which Open does not. Damage that it finds is
// recovered from as usual. It returns an error while there is a damage report.
func (g *Gallery) Verify(ctx context.Context) error {
	for _, f := range g.current().people.owned() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := g.readCrop(f); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	if damage := g.current().damage; damage != nil {
		return errors.New(damage.String())
	}
	return nil
}
