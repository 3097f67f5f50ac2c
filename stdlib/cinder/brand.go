package cinder

import (
	"context"

	"github.com/stackc/stackc/runtime/driver"
)

var _ driver.Brander = Volume{}

// Brand adds a key to the volume's metadata.
func (v Volume) Brand(ctx context.Context, object driver.Object) (string, error) {
	return v.BrandMetadata(ctx, object)
}
