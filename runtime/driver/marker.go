package driver

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strings"
)

// Marker ties an object in the cloud to the record that asked for it. It is
// durable before the create leaves, and travels in the create itself.
type Marker struct {
	// Token is random, and belongs to this object alone.
	Token string
	// Lineage tells one copy of a stack from another of the same name.
	Lineage string
	Stack   string
	// Address is where the object was first declared. If it is very long, the
	// text form holds only a digest of it.
	Address string
}

const (
	markerPrefix = "stackc:"
	// maxMarkerLength fits a Nova metadata value and a Neutron description.
	maxMarkerLength = 255
)

// String returns the form that is sent: ASCII, and at most 255 bytes given a
// stack name of at most 100.
func (m Marker) String() string {
	head := markerPrefix + m.Token + ":" + m.Lineage + ":" + url.QueryEscape(m.Stack) + ":"
	address := strings.NewReplacer("%5B", "[", "%5D", "]").Replace(url.QueryEscape(m.Address))
	if len(head)+len(address) > maxMarkerLength {
		digest := sha256.Sum256([]byte(m.Address))
		address = "~" + hex.EncodeToString(digest[:8])
	}
	return head + address
}

// ParseMarker reads what String wrote. Any other text gives the zero Marker.
func ParseMarker(text string) Marker {
	text, ok := strings.CutPrefix(text, markerPrefix)
	fields := strings.Split(text, ":")
	if !ok || len(fields) != 4 {
		return Marker{}
	}
	stack, stackErr := url.QueryUnescape(fields[2])
	address, addressErr := url.QueryUnescape(fields[3])
	if stackErr != nil || addressErr != nil {
		return Marker{}
	}
	return Marker{Token: fields[0], Lineage: fields[1], Stack: stack, Address: address}
}
