package docker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/driver"
)

// answered reports whether an error is the engine's own word.
func answered(err error) bool {
	return !client.IsErrConnectionFailed(err) && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) &&
		!errors.Is(errdefs.Resolve(err), errdefs.ErrUnknown)
}

// failure words a failed request, and passes nil through.
func (e *engine) failure(what string, err error) error {
	if err == nil {
		return nil
	}
	if !answered(err) {
		return e.failed(driver.InDoubt, what, err)
	}
	return e.failed(driver.Refused, what, err)
}

func (e *engine) failed(outcome driver.Outcome, what string, err error) error {
	reason := strings.TrimPrefix(err.Error(), "Error response from daemon: ")
	return &driver.Error{Outcome: outcome, Message: fmt.Sprintf("cannot %s on the Docker engine at %s: %s", what, e.address, reason)}
}
