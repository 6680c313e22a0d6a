package api

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"
)

// WriteVisitsCSV writes every visit of a query, with times in its time zone.
func WriteVisitsCSV(ctx context.Context, w io.Writer, h History, q HistoryQuery) error {
	return writeCSV(w, "visit began ended camera zones decision name", func(row func(...string) error) error {
		return EachVisit(ctx, h, q, func(v PastVisit) error {
			return row(v.Visit, q.stamp(v.Began), q.stamp(v.Ended), asText(v.Camera), asText(strings.Join(v.Zones, ", ")), v.Decision, asText(v.Name))
		})
	})
}

// WriteDaysCSV writes the whole daily table of a query.
func WriteDaysCSV(ctx context.Context, w io.Writer, h History, q HistoryQuery) error {
	return writeCSV(w, "day name first_seen last_seen", func(row func(...string) error) error {
		return EachDay(ctx, h, q, func(d Day) error { return row(d.Day, asText(d.Name), q.stamp(d.FirstSeen), q.stamp(d.LastSeen)) })
	})
}

// writeCSV writes nothing if the query is refused.
func writeCSV(w io.Writer, header string, rows func(row func(...string) error) error) error {
	out := csv.NewWriter(w)
	begin := sync.OnceValue(func() error { return out.Write(strings.Fields(header)) })
	if err := rows(func(cells ...string) error { return cmp.Or(begin(), out.Write(cells)) }); err != nil {
		return err
	}
	err := begin()
	out.Flush()
	return cmp.Or(err, out.Error())
}

func (q HistoryQuery) stamp(t time.Time) string { return t.In(q.Location()).Format(time.RFC3339) }

var (
	// A spreadsheet would make a formula, a number, a date or a truth value of a cell that starts so.
	notText = regexp.MustCompile(`(?i)^\s*([-+=@＝＋－＠]|[.,($€£]?\d|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ /.-]*\d)`)
	// In many countries it also starts a cell at a semicolon.
	formulaWithin = regexp.MustCompile(`;([\s"]*[-+=@＝＋－＠])`)
)

// asText puts an apostrophe before what a spreadsheet would not leave alone.
func asText(cell string) string {
	if cell = formulaWithin.ReplaceAllString(cell, ";'$1"); notText.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
