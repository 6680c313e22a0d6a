package api

import "time"

// Fleet is the devices that share this one's gallery.
type Fleet struct {
	// Problem says why this device cannot share at the moment. What it knows of the others may then be old.
	Problem string `json:"problem,omitempty"`
	// Devices are sorted by name, and include this one. Without a fleet key there are none.
	Devices []FleetDevice `json:"devices"`
}

// FleetDevice is one device, measured against this one's gallery.
type FleetDevice struct {
	Device string `json:"device"`
	Online bool   `json:"online"`
	// Shares is false for a device that uses the broker but has never been heard in the fleet.
	Shares      bool      `json:"shares"`
	LastContact time.Time `json:"last_contact,omitzero"`
	// Version is the program's, and Pack the model pack's.
	Version string `json:"version,omitempty"`
	Pack    int    `json:"pack,omitempty"`
	// Current means that it has the same gallery, and Confirmed that it has carried out every erasure.
	Current   bool   `json:"current"`
	Confirmed bool   `json:"confirmed"`
	Problem   string `json:"problem,omitempty"`
}
