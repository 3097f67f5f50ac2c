package docker

import (
	"errors"
	"fmt"
	"strings"

	"github.com/containerd/errdefs"

	"github.com/stackc/stackc/runtime/driver"
)

// answered reports whether an error is the engine's own word, and not that of a gateway in front of it.
func answered(err error) bool {
	return errdefs.IsInvalidArgument(err) || errdefs.IsUnauthorized(err) || errdefs.IsPermissionDenied(err) || errdefs.IsNotFound(err) ||
		errdefs.IsConflict(err) || errdefs.IsResourceExhausted(err) || errdefs.IsInternal(err) || errdefs.IsNotImplemented(err)
}

// asRefused is for the failure of a request that cannot have made the object, whatever became of it.
func asRefused(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(err.Error())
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
