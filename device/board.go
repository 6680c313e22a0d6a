package device

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Name returns a name for this board, such as edged-1a2b3c4d, from the end of
// its serial number. Cloned SD cards share their host name and machine id, but not that.
func Name() string {
	host, _ := os.Hostname() // the last resort, and an empty one still gives a name
	return boardName(os.DirFS("/"), host)
}

func boardName(root fs.FS, host string) string {
	serial := strings.ToLower(readValue(root, "sys/firmware/devicetree/base/serial-number"))
	if end := regexp.MustCompile(`[0-9a-z]{8}$`).FindString(serial); strings.Trim(end, "0") != "" {
		return "edged-" + end
	}
	// A PC shows its serial number only to root, so its first real network card stands in.
	identity := host
	if cards, _ := fs.Glob(root, "sys/class/net/*/device"); len(cards) > 0 {
		identity = readValue(root, path.Join(path.Dir(cards[0]), "address"))
	}
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("edged-%x", sum[:4])
}

// Temperature returns the processor's temperature in °C, if the board has a sensor.
func Temperature() (celsius float64, ok bool) { return temperature(os.DirFS("/")) }

// temperature takes the hottest zone: on a Pi there is one, and on a PC it is the processor.
func temperature(root fs.FS) (celsius float64, ok bool) {
	zones, _ := fs.Glob(root, "sys/class/thermal/thermal_zone*/temp")
	for _, zone := range zones {
		milli, err := strconv.Atoi(readValue(root, zone))
		if degrees := float64(milli) / 1000; err == nil && (!ok || degrees > celsius) {
			celsius, ok = degrees, true
		}
	}
	return celsius, ok
}

// readValue returns the text of a kernel attribute, or nothing if there is none.
func readValue(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return strings.Trim(string(text), "\x00\n ")
}
