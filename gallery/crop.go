package gallery

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"

	"edged/internal/picture"
)

const (
	// cropQuality is high because every future model depends on the crop.
	cropQuality  = 92
	maxCropSide  = 1024
	maxCropBytes = 2 << 20
)

// Crop returns a photo or counter-example as it is stored, a JPEG.
func (g *Gallery) Crop(faceID string) ([]byte, error) {
	f, err := g.current().people.findFace(faceID)
	if err != nil {
		return nil, err
	}
	return g.readCrop(f)
}

// readCrop returns ErrNotFound for a face that has just been removed, or that is lost to damage.
func (g *Gallery) readCrop(f ownedFace) ([]byte, error) {
	stored, err := g.current().store.crop(f.ID)
	if err == nil {
		return stored, nil
	}
	// Only while nothing changes can damage be told from a removal.
	read := func(s state) error {
		if !s.people.has(f) {
			return refuse(ErrNotFound, "the photo %s is no longer in the gallery", f.ID)
		}
		stored, err = s.store.crop(f.ID)
		return err
	}
	if err = g.exclusively(read); errors.Is(err, errRecovered) {
		err = g.exclusively(read)
	}
	return stored, err
}

func encodeCrop(crop *picture.Picture) ([]byte, error) {
	if max(crop.W, crop.H) > maxCropSide {
		crop = crop.Fit(maxCropSide)
	}
	return crop.JPEG(cropQuality)
}

// decodeCrop checks the size first, because crops also come from imported files.
func decodeCrop(stored []byte) (*picture.Picture, error) {
	size, err := jpeg.DecodeConfig(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	if max(size.Width, size.Height) > maxCropSide || min(size.Width, size.Height) == 0 {
		return nil, fmt.Errorf("it is %d×%d pixels, and the limit is %d a side", size.Width, size.Height, maxCropSide)
	}
	img, err := jpeg.Decode(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	return picture.FromImage(img), nil
}
