package source

import "strings"

// IsTerraform reports whether path names a Terraform file.
func IsTerraform(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".json"), ".tf")
}
