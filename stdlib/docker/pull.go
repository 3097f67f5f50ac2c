package docker

import (
	"context"
	"errors"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/api/types/jsonstream"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/driver"
)

// image returns nil if the engine has no image of that name or id.
func (e *engine) image(ctx context.Context, name string) (*image.InspectResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	result, err := e.ImageInspect(ctx, name)
	switch {
	case errdefs.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, e.failure("read the image "+name, err)
	}
	return &result.InspectResponse, nil
}

// provideImage returns the id of an image, which it pulls if the engine lacks it.
func (d *Docker) provideImage(ctx context.Context, e *engine, name string) (string, error) {
	switch found, err := e.image(ctx, name); {
	case err != nil:
		return "", err
	case found != nil:
		return found.ID, nil
	}
	return d.pull(ctx, e, name)
}

// pull returns the id of what the registry has under a name.
func (d *Docker) pull(ctx context.Context, e *engine, name string) (string, error) {
	named, ok := pullable(name)
	if !ok {
		return "", noSuchImage(e, name)
	}
	login, err := d.registry.login(ctx, named)
	if err != nil {
		return "", err
	}
	progress, err := e.ImagePull(ctx, named.String(), client.ImagePullOptions{RegistryAuth: login})
	if err == nil {
		err = progress.Wait(ctx)
	}
	if _, inStream := errors.AsType[*jsonstream.Error](err); inStream {
		return "", e.failed(driver.Refused, "pull "+name, err)
	} else if err != nil {
		return "", e.failure("pull "+name, err)
	}
	found, err := e.image(ctx, named.String())
	if found == nil {
		return "", e.failed(driver.InDoubt, "pull "+name, errors.Join(errors.New("it is not to be seen afterwards"), err))
	}
	return found.ID, nil
}
