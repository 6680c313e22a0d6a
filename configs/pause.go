package configs

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MaxPauses is the most that the settings may list.
const MaxPauses = 64

const minutesADay = 24 * 60

// Schedule is the times of the week at which edged does not look.
type Schedule []Pause

// Pause begins on each of its days, or on every day if it lists none. One whose To is not after its From ends on the
// next day, and one without times lasts the whole day.
type Pause struct {
	Days []string `yaml:"days"`
	From string   `yaml:"from"`
	To   string   `yaml:"to"`
}

// Covers goes by the clock on the wall in t's zone, so a pause keeps its hours when summer time begins or ends.
func (s Schedule) Covers(t time.Time) bool {
	now, today := t.Hour()*60+t.Minute(), t.Weekday()
	return slices.ContainsFunc(s, func(p Pause) bool {
		from, _ := minuteOf(p.From)
		to, _ := minuteOf(p.To)
		if to <= from {
			to += minutesADay
		}
		return p.beginsOn(today) && from <= now && now < to || p.beginsOn((today+6)%7) && now+minutesADay < to
	})
}

func (p Pause) beginsOn(day time.Weekday) bool {
	return len(p.Days) == 0 || slices.ContainsFunc(p.Days, func(text string) bool {
		first, last, _ := daysOf(text)
		return (day-first+7)%7 <= (last-first+7)%7
	})
}

// daysOf reads a day, or a range such as mon-fri or fri-sun.
func daysOf(text string) (first, last time.Weekday, ok bool) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(text, "–", "-"), "-")
	if !isRange {
		to = from
	}
	first, firstOK := dayOf(from)
	last, lastOK := dayOf(to)
	return first, last, firstOK && lastOK
}

func dayOf(text string) (time.Weekday, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	for day := range time.Weekday(7) {
		if len(text) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), text) {
			return day, true
		}
	}
	return 0, false
}

var timeOfDay = regexp.MustCompile(`^([01]?[0-9]|2[0-4]):([0-5][0-9])$`)

// minuteOf reads a time of day. An empty one is midnight.
func minuteOf(text string) (minute int, ok bool) {
	parts := timeOfDay.FindStringSubmatch(text)
	if parts == nil {
		return 0, text == ""
	}
	hour, _ := strconv.Atoi(parts[1])
	minute, _ = strconv.Atoi(parts[2])
	minute += 60 * hour
	return minute, minute <= minutesADay
}

func (s Schedule) check() *fault {
	if len(s) > MaxPauses {
		return faultf("pause", "lists %d times; the limit is %d", len(s), MaxPauses)
	}
	for i, p := range s {
		if f := p.check(fmt.Sprintf("pause[%d]", i)); f != nil {
			return f
		}
	}
	return nil
}

func (p Pause) check(at string) *fault {
	for i, text := range p.Days {
		if _, _, ok := daysOf(text); !ok {
			return faultf(fmt.Sprintf("%s.days[%d]", at, i), "must be a day such as sat, or a range such as mon-fri, not %q; several go in brackets: [sat, sun]", text)
		}
	}
	from, fromOK := minuteOf(p.From)
	to, toOK := minuteOf(p.To)
	switch {
	case !fromOK || from == minutesADay:
		return faultf(at+".from", "must be a time of day from 00:00 to 23:59, not %q", p.From)
	case !toOK:
		return faultf(at+".to", "must be a time of day from 00:00 to 24:00, not %q", p.To)
	case (p.From == "") != (p.To == ""):
		return faultf(at+".from", "and to must be given together")
	case p.From == "" && len(p.Days) == 0:
		return faultf(at, "is empty; give days, or from and to, or both")
	case p.From != "" && from == to:
		return faultf(at+".to", "is the same as from; for whole days, leave both out")
	}
	return nil
}
