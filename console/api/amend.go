package api

// Amendment is the body of a request that changes a person. What is absent stays as it is.
type Amendment struct {
	Name *string `json:"name,omitempty"`
	// Groups replace the person's groups.
	Groups *[]string `json:"groups,omitempty"`
	// Until is when the person is erased: a time in RFC 3339, a date for the end of that day on the device, or "never".
	Until *string `json:"until,omitempty"`
	Muted *bool   `json:"muted,omitempty"`
}

// Merging is the body of a request that makes two entries one person.
type Merging struct {
	// Into is the ID or name of the entry that stays.
	Into string `json:"into"`
}
