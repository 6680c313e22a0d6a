package api

import (
	"net/url"
	"testing"
	"time"
)

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{
		"Ada": "Ada", "Mary-Ann": "Mary-Ann", "May": "May", "O'Neil; Jr": "O'Neil; Jr", "": "", "王": "王",
		"=1+1": "'=1+1", "+Ada": "'+Ada", "-2": "'-2", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "＝1": "'＝1",
		"007": "'007", "1/2": "'1/2", "May 5": "'May 5", "True": "'True", "a;=1+1": "a;'=1+1",
	} {
		if got := asText(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

func TestAQueryTakesDatesInItsZoneAndRefusesSlips(t *testing.T) {
	parse := func(text string) (HistoryQuery, error) {
		values, _ := url.ParseQuery(text)
		return ParseHistoryQuery(values)
	}
	q, err := parse("since=2027-01-02&until=2027-01-02&tz=Asia/Tokyo&person=Ada&limit=7")
	again, _ := ParseHistoryQuery(q.Values())
	if err != nil || !again.Since.Equal(time.Date(2027, 1, 1, 15, 0, 0, 0, time.UTC)) || again.Until.Sub(again.Since) != 24*time.Hour ||
		again.Person != "Ada" || again.Limit != 7 || again.Location().String() != "Asia/Tokyo" {
		t.Errorf("got %+v, %v", again, err)
	}
	if q, err := parse("since=7d"); err != nil || time.Since(q.Since).Round(time.Hour) != 7*24*time.Hour {
		t.Errorf("7d is %v, %v", q.Since, err)
	}
	for _, bad := range []string{"since=7", "since=-1d", "since=NaNd", "since=1e30d", "until=2027-13-01", "limit=0", "limit=1001", "decision=maybe", "tz=Mars", "persn=Ada"} {
		if _, err := parse(bad); CodeOf(err) != CodeInvalid {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}
