package api

import "time"

// SignatureHeader carries a pack's minisign signature file, in base64.
const SignatureHeader = "Edged-Signature"

// Status is the daemon's [System] together with what the console measures itself.
type Status struct {
	System
	// URL is where the page is served, absent when it is off.
	URL           string `json:"url,omitempty"`
	UptimeSeconds int64  `json:"uptime_seconds"`
	// CPUPercent is edged's recent share of all cores together.
	CPUPercent  float64 `json:"cpu_percent"`
	Cores       int     `json:"cores"`
	MemoryBytes uint64  `json:"memory_bytes"`
}

// Health is all that is told without a token.
type Health struct {
	// Status is "ok", or "degraded" while a camera, a pin or the broker is out of order.
	Status string `json:"status"`
}

// Identified answers a posted picture.
type Identified struct {
	Faces []Face `json:"faces"`
}

// Scene is one frame of a camera with the faces in it.
type Scene struct {
	// Width and Height are the frame's, which the boxes refer to. The JPEG may be smaller.
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Faces  []Face `json:"faces"`
	JPEG   []byte `json:"jpeg"`
}

// Visit is a recent visit, at its latest decision.
type Visit struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Camera string    `json:"camera"`
	Zones  []string  `json:"zones,omitempty"`
	Face
	// Person is the candidate's ID, and Photo the ID of their first photo.
	Person string `json:"person,omitempty"`
	Photo  string `json:"photo,omitempty"`
	// Stored is set once the owner has put the visit's picture into the gallery.
	Stored Stored `json:"stored,omitempty"`
}

// Stored says as what a visit's picture went into the gallery.
type Stored string

// The ways to store a visit's picture.
const (
	StoredAsPhoto          Stored = "photo"
	StoredAsCounterExample Stored = "counter_example"
)

// Naming is the body of a request that renames a person or enrols a visitor.
type Naming struct {
	Name string `json:"name"`
}

// Arming is the body of a request that arms or disarms the alerts.
type Arming struct {
	Armed *bool `json:"armed"`
}
