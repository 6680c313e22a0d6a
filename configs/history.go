package configs

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// History says how long visits are kept, and their pictures. Zero keeps none.
type History struct {
	Keep         time.Duration `yaml:"keep" range:"0s 3650d" off:""`
	KeepPictures time.Duration `yaml:"keep_pictures" range:"0s 365d" off:""`
}

// ParseDuration is [time.ParseDuration], and also takes spaces and a number of days, such as 7d.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ReplaceAll(text, " ", "")
	number, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	days, err := strconv.ParseFloat(number, 64)
	if d := days * float64(24*time.Hour); err == nil && math.Abs(d) < math.MaxInt64 {
		return time.Duration(d), nil
	}
	return 0, errors.New("not a number of days")
}
