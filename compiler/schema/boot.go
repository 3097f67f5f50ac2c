package schema

// Boot marks a property that a server reads when it boots.
type Boot struct {
	Form BootForm `json:"form"`
	// MaxBytes is the most that the cloud takes. Zero sets no limit.
	MaxBytes int `json:"max_bytes"`
	// OnlyIf gives, by sibling property, the values under which this is boot data.
	OnlyIf map[string][]string `json:"only_if"`
	// Subtype names the sibling property that may give a part's MIME subtype.
	Subtype string `json:"subtype"`
}

// BootForm says how boot data is written.
type BootForm string

// The forms of boot data.
const (
	// UserData is all that a server is given, so its start must say what it is.
	UserData BootForm = "user-data"
	// BootPart is text that something else may label, or put to another use.
	BootPart BootForm = "part"
	// CloudConfigMap is a cloud-config written as a map.
	CloudConfigMap BootForm = "cloud-config"
)
