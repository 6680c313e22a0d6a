package papers

import (
	"bytes"
	"context"
	"fmt"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"

	"edged/inference"
	"edged/inference/face"
	"edged/internal/photo"
	"edged/internal/picture"
)

// The poses of the London set, in degrees of yaw.
const (
	frontal      = 0
	threeQuarter = 45
)

// shot is one photo of a data set, with what the product found in it.
type shot struct {
	path    string
	person  int // counted through both sets
	sitting int // London: 0 neutral, 1 smiling. Pointing'04: the series, from 0
	angle   int // of yaw, to either side

	photo *picture.Picture
	// readings are the face as the mesh saw it, and for a frontal face also as it
	// saw the mirror image. There are none if no face was found.
	readings []*face.Face
}

func londonShots(folder string) (shots []shot) {
	for sitting, expression := range []string{"neutral", "smiling"} {
		add := func(view string, angle int) {
			shots = append(shots, shot{path: filepath.Join(folder, expression+"_"+view+".jpg"), sitting: sitting, angle: angle})
		}
		add("front", frontal)
		for _, side := range []string{"left", "right"} {
			add(side+"_3quarter", threeQuarter)
		}
	}
	return shots
}

func pointingShots(folder string) (shots []shot) {
	for sitting := range 2 {
		add := func(tilt, pan int) {
			name := fmt.Sprintf("series%d_tilt%+d_pan%+d.jpg", sitting+1, tilt, pan)
			shots = append(shots, shot{path: filepath.Join(folder, name), sitting: sitting, angle: max(pan, -pan)})
		}
		add(0, 0)
		for _, tilt := range []int{-15, 0, 15} {
			for _, pan := range []int{-45, -30, -15, 15, 30, 45} {
				add(tilt, pan)
			}
		}
	}
	return shots
}

// listShots numbers the people of a set from first.
func listShots(dir string, first, least int, ofPerson func(folder string) []shot) (shots []*shot, people int, err error) {
	folders, err := personFolders(dir)
	if err == nil && len(folders) < least {
		err = fmt.Errorf("%s has %d people, and the experiment needs %d", dir, len(folders), least)
	}
	if err != nil {
		return nil, 0, err
	}
	for i, folder := range folders {
		for _, s := range ofPerson(folder) {
			if _, err := os.Stat(s.path); err != nil {
				return nil, 0, err
			}
			s.person = first + i
			shots = append(shots, &s)
		}
	}
	return shots, len(folders), nil
}

// finder finds faces as the product does.
type finder func(*picture.Picture) []face.Face

func (s *shot) open(ctx context.Context, find finder, networks *face.Networks) (err error) {
	if s.photo, err = photo.Open(ctx, s.path); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	s.read(find)
	if s.angle != frontal {
		return nil
	}
	if s.readings == nil {
		return fmt.Errorf("%s shows no face", s.path)
	}
	first, other := s.readings[0], &face.Face{}
	networks.NewFinder().InspectAs(other, s.photo, first.Detection, !first.Mirrored)
	s.readings = append(s.readings, other)
	return nil
}

func (s *shot) read(find finder) {
	if faces := find(s.photo); len(faces) > 0 {
		s.readings = []*face.Face{&faces[0]}
	}
}

// fromAfar returns the shot as a camera would see it with a face of 16 pixels, found and aligned anew.
func (s *shot) fromAfar(find finder, random *rand.Rand) (*shot, error) {
	const size, span, softness, noise, quality = 16, 3, 0.13, 3, 75
	far := &shot{person: s.person, sitting: s.sitting, angle: s.angle}
	if s.readings == nil {
		return far, nil
	}
	box := s.readings[0].Box
	box.X += box.Size() / size * float32(random.NormFloat64())
	box.Y += box.Size() / size * float32(random.NormFloat64())
	small, _ := inference.Distant(s.photo, box, size, span, softness)
	for i := range small.Pix {
		small.Pix[i] += noise * float32(random.NormFloat64())
	}
	saved, err := small.Picture(picture.Range{Scale: 1}).JPEG(quality)
	if err != nil {
		return nil, err
	}
	decoded, err := jpeg.Decode(bytes.NewReader(saved))
	if err != nil {
		return nil, err
	}
	far.photo = picture.FromImage(decoded)
	far.read(find)
	return far, nil
}
