package networks

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"edged/inference/pack"
	"edged/internal/disk"
)

// Source is one file that a maker publishes.
type Source struct {
	Name   string // in a pack
	File   string // on a disk
	URL    string
	SHA256 string
}

// Sources are the files that a trained part was fitted to.
type Sources []Source

// Makers returns the four networks, each at an address that names one version for good.
func Makers() Sources {
	const mediaPipe, github = "https://storage.googleapis.com/mediapipe-assets/", "https://raw.githubusercontent.com/"
	return Sources{
		{
			DetectorFile, "face_detection_full_range_sparse.tflite",
			mediaPipe + "face_detection_full_range_sparse.tflite?generation=1674261618323821",
			"2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
		}, {
			MeshFile, "face_landmark.tflite",
			mediaPipe + "face_landmark.tflite?generation=1676316347980492",
			"1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
		}, {
			EmbedderFile, "human_face_feat_mbf_s8_v1.espdl",
			github + "espressif/esp-dl/12c0616de145b704e1149c474b9a1e852e631d67/models/human_face_recognition/models/p4/human_face_feat_mbf_s8_v1.espdl",
			"0cd2629f7111b821f419531d0d3ff33d81018391fa57039acd1022a4531cfd48",
		}, {
			PictureCheckFile, "2.7_80x80_MiniFASNetV2.pth",
			github + "minivision-ai/Silent-Face-Anti-Spoofing/b6d5f04ad78778917853b25c778acef6d5626d15/resources/anti_spoof_models/2.7_80x80_MiniFASNetV2.pth",
			"a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
		},
	}
}

// ErrAbsent means that no folder has the networks.
var ErrAbsent = errors.New("the pretrained networks are not installed: run `edged model fetch`, or install the edged package")

// Locate reads the files from ../share/edged beside the binary, /usr/share/edged or the user's cache, and says from which.
func (s Sources) Locate() (files pack.Networks, dir string, err error) {
	var dirs []string
	if binary, err := os.Executable(); err == nil {
		dirs = append(dirs, filepath.Join(filepath.Dir(binary), "..", "share", "edged"))
	}
	dirs = append(dirs, "/usr/share/edged")
	if cache, err := CacheDir(); err == nil {
		dirs = append(dirs, cache)
	}
	absent := ErrAbsent
	for _, dir := range dirs {
		if files, err = s.ReadDir(dir); err == nil {
			return files, dir, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			absent = fmt.Errorf("%w (%w)", ErrAbsent, err)
		}
	}
	return nil, "", absent
}

// CacheDir is the folder in which fetched networks are kept.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder for the pretrained networks: %w", err)
	}
	return filepath.Join(dir, "edged"), nil
}

// ReadDir reads and checks the files in a folder.
func (s Sources) ReadDir(dir string) (pack.Networks, error) {
	files := make(pack.Networks, len(s))
	for i, source := range s {
		content, err := source.readIn(dir)
		if err != nil {
			return nil, err
		}
		files[i] = pack.File{Name: source.Name, Content: content}
	}
	return files, nil
}

func (s Source) readIn(dir string) ([]byte, error) {
	path := filepath.Join(dir, s.File)
	content, err := pack.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return content, s.check(path, content)
}

func (s Source) check(origin string, content []byte) error {
	if sum := sha256.Sum256(content); hex.EncodeToString(sum[:]) != s.SHA256 {
		return fmt.Errorf("%s has the wrong hash (SHA-256 %.6x…, expected %.12s…), so it is cut short or is another file", origin, sum, s.SHA256)
	}
	return nil
}

// Keep writes the files to a folder, each whole or not at all.
func (s Sources) Keep(dir string, files pack.Networks) error {
	for _, source := range s {
		if err := source.keep(dir, files.Find(source.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (s Source) keep(dir string, content []byte) error {
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		err = disk.WriteFile(filepath.Join(dir, s.File), content, 0o644)
	}
	if err != nil {
		return fmt.Errorf("cannot keep the networks in %s: %w", dir, err)
	}
	return nil
}
