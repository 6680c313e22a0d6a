package configs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Where the package keeps its files.
const (
	SystemFile = "/etc/edged/edged.yaml"
	SystemData = "/var/lib/edged"
)

// MaxFileSize bounds a settings or password file.
const MaxFileSize = 1 << 20

// Sources are the layers that Load reads. A later one overrides an earlier one.
type Sources struct {
	// File is a YAML file; empty means none.
	File string
	// Environ is as from os.Environ: EDGED_MQTT_URL sets mqtt.url.
	Environ []string
	Flags   []Flag
}

// Flag is a command-line flag that overrides a setting. One with an empty Value was not given.
type Flag struct {
	Name    string // "--mqtt"
	Setting string // "mqtt.url"
	Value   string
}

// FindFile returns the user's settings file if there is one, else the system's, else "".
func FindFile() string {
	candidates := []string{SystemFile}
	if dir, err := os.UserConfigDir(); err == nil {
		candidates = []string{filepath.Join(dir, "edged", "edged.yaml"), SystemFile}
	}
	for _, file := range candidates {
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			return file
		}
	}
	return ""
}

// Load is [Open] for those who only read the settings.
func Load(from Sources) (Settings, error) {
	layers, err := Open(from)
	if err != nil {
		return Settings{}, err
	}
	return layers.Settings(), nil
}

// Open layers the file, what the console saved, the variables and the flags over the defaults, and checks the result.
// An error names the line, variable or flag at fault.
func Open(from Sources) (*Layers, error) {
	settings := Default()
	settings.File = from.File
	d := newDecoder()
	root := reflect.ValueOf(&settings).Elem()
	if from.File != "" {
		if err := d.readFile(root, from.File); err != nil {
			return nil, err
		}
	}
	filed := settings.MQTT
	if err := d.override(root, from); err != nil {
		return nil, err
	}
	// A password from a variable overrides the file's, whichever of the two forms each has.
	if settings.MQTT.Password != filed.Password && settings.MQTT.PasswordFile == filed.PasswordFile {
		settings.MQTT.PasswordFile = ""
	} else if settings.MQTT.Password == filed.Password && settings.MQTT.PasswordFile != filed.PasswordFile {
		settings.MQTT.Password = ""
	}
	settings.tidy()
	if settings.Data == "" {
		var err error
		if settings.Data, err = defaultData(); err != nil {
			return nil, err
		}
	}
	return (&Layers{base: settings, given: d.origins, fixed: d.fixed}).withSaved()
}

// defaultData is the package's folder where it is installed, so that commands and the service see the same people.
func defaultData() (string, error) {
	if _, err := os.Stat(SystemData); err == nil {
		return SystemData, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "edged"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("there is no home folder to keep the gallery in; name a folder with --data")
	}
	return filepath.Join(home, ".local", "share", "edged"), nil
}

// readText reads a small file as UTF-8, whichever byte order mark an editor gave it.
func readText(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	if err == nil && len(text) > MaxFileSize {
		return nil, fmt.Errorf("%s is larger than 1 MB", file)
	}
	return text, err
}

// anchor makes a path independent of the working folder of whoever uses it later.
func anchor(path, base string) (string, error) {
	if path == "" {
		return "", nil
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return filepath.Abs(path)
}
