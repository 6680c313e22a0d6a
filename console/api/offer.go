package api

import (
	"context"
	"io"
)

// Offerer prepares the choice of a face to enrol.
type Offerer interface {
	// Offer finds a photo's faces. It first turns upright a photo that may lie sideways.
	Offer(ctx context.Context, photo io.Reader, mayLieSideways bool) (Offer, error)
}

// Offer is a picture with the faces that could be enrolled from it.
type Offer struct {
	// Width and Height are those that the boxes refer to. The JPEG may be smaller.
	Width  int           `json:"width"`
	Height int           `json:"height"`
	Faces  []OfferedFace `json:"faces"`
	JPEG   []byte        `json:"jpeg"`
}

// OfferedFace is one of them, cut out.
type OfferedFace struct {
	Face
	// Crop is a JPEG with the face in its middle. Enrolling it there can reach nobody else.
	Crop []byte `json:"crop"`
	// Refusal says why the face cannot be enrolled.
	Refusal string `json:"refusal,omitempty"`
}
