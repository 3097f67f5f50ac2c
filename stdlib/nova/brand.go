package nova

import (
	"context"

	"github.com/stackc/stackc/runtime/driver"
)

var _ driver.Brander = (*Server)(nil)

// Brand adds a key to the server's metadata.
func (s *Server) Brand(ctx context.Context, object driver.Object) (string, error) {
	return s.objects.BrandMetadata(ctx, object)
}
