package history

import (
	"bytes"
	"encoding/binary"
	"image/jpeg"
	"slices"
	"time"

	"edged/gallery"
	"edged/inference"
	"edged/internal/picture"
)

const (
	week = 7 * 24 * time.Hour
	// A stranger is compared with this many of the latest. After a change of model, each new one has a few of them described anew.
	maxCompared, maxRedescribed = 1000, 16
)

// group finds the earlier visits of a stranger. Two faces are one stranger's if one would be named after the other,
// were all strangers enrolled.
func (s *store) group(l *look, visit string, face *picture.Picture, model *inference.Model) error {
	template, descriptor, err := model.TemplateAndDescriptor(face)
	if err != nil {
		return nil //nolint:nilerr // A face that cannot be found again belongs to no group.
	}
	l.describe(model, descriptor)
	l.Stranger, l.Nth = visit, 1
	earlier, err := s.looks(func(o *look) bool { return o.Stranger != "" && o.Key != l.Key })
	if err != nil {
		return err
	}
	compared := earlier[:min(len(earlier), maxCompared)]
	if err := s.redescribe(compared, model); err != nil {
		return err
	}
	alone := gallery.NewIndex(model, []gallery.Entry{{Person: visit, Template: template}}, true)
	toBeat := gallery.Normal.Threshold(len(compared))
	for _, o := range compared {
		if o.Model != model.ID() || len(o.Parts) == 0 {
			continue
		}
		if score := alone.Match(o.descriptor(), gallery.Normal).Score; score >= toBeat {
			l.Stranger, toBeat = o.Stranger, score
		}
	}
	for _, o := range earlier {
		if o.Stranger == l.Stranger && o.Key < l.Key && l.Key.Time().Sub(o.Key.Time()) < week {
			l.Nth++
		}
	}
	return nil
}

func (s *store) redescribe(looks []*look, model *inference.Model) error {
	stale := slices.DeleteFunc(slices.Clone(looks), func(l *look) bool { return l.Model == model.ID() })
	for _, l := range stale[:min(len(stale), maxRedescribed)] {
		var descriptor inference.Descriptor // stays empty if this model finds no face
		if stored, err := s.picture(l.Key, Face); err == nil {
			if face, err := DecodeFace(stored); err == nil {
				descriptor, _ = model.DescribeCrop(face)
			}
		}
		l.describe(model, descriptor)
		if err := s.putLook(l); err != nil {
			return err
		}
	}
	return nil
}

// DecodeFace turns a [Face] back into a crop.
func DecodeFace(stored []byte) (*picture.Picture, error) {
	decoded, err := jpeg.Decode(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	return picture.FromImage(decoded), nil
}

func (l *look) describe(model *inference.Model, d inference.Descriptor) {
	l.Model, l.View, l.Parts, l.vectors = model.ID(), d.View, nil, nil
	for _, part := range d.Parts {
		l.Parts = append(l.Parts, part.View)
		l.vectors, _ = binary.Append(l.vectors, binary.LittleEndian, part.Vector) // Floats always encode.
	}
}

func (l *look) descriptor() inference.Descriptor {
	values := make([]float32, len(l.vectors)/4)
	_, _ = binary.Decode(l.vectors, binary.LittleEndian, values) // The length fits.
	d, width := inference.Descriptor{View: l.View}, len(values)/len(l.Parts)
	for i, view := range l.Parts {
		d.Parts = append(d.Parts, inference.Part{View: view, Vector: values[i*width:][:width]})
	}
	return d
}
