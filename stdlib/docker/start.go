package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/state"
)

func (e *engine) upload(ctx context.Context, id string, s *spec) error {
	for _, u := range s.uploads {
		// An engine refuses to unpack at a read-only root, even what would land in a volume.
		folder := "/"
		for _, mount := range s.mounts {
			if strings.HasPrefix(u.file, mount+"/") && len(mount) >= len(folder) {
				folder = mount + "/"
			}
		}
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		err := w.WriteHeader(&tar.Header{Name: strings.TrimPrefix(u.file, folder), Mode: u.mode, Size: int64(len(u.content)), ModTime: time.Now()})
		if err == nil {
			_, err = w.Write(u.content)
		}
		if err = errors.Join(err, w.Close()); err == nil {
			_, err = e.CopyToContainer(ctx, id, client.CopyToContainerOptions{DestinationPath: folder, Content: &archive})
		}
		if err != nil {
			return e.failure("upload "+u.file, err)
		}
	}
	return nil
}

// start starts a container, and watches it for long enough to see it exit at once.
func (d *Docker) start(ctx context.Context, succession succession, id string, s *spec) error {
	if err := succession.stopRivals(ctx, &s.host); err != nil {
		return err
	}
	e := succession.engine
	if _, err := e.ContainerStart(ctx, id, client.ContainerStartOptions{}); err != nil {
		return e.failure("start the container", err)
	}
	if !s.mustRun && !s.mayFinish {
		return nil
	}
	for end := time.Now().Add(d.options.Settle); ; {
		now, err := e.inspect(ctx, id)
		switch {
		case err != nil || now == nil:
			return err
		case now.State.Running && !now.State.Restarting && now.RestartCount == 0:
		case s.mayFinish && now.State.ExitCode == 0:
			return nil
		case s.mayFinish:
			return fmt.Errorf("it exited at once with status %d; see docker logs %.12s", now.State.ExitCode, id)
		case now.State.Running && !now.State.Restarting:
			return fmt.Errorf("it exited at once, and the engine keeps restarting it; see docker logs %.12s", id)
		default:
			return fmt.Errorf("it exited at once with status %d; see docker logs %.12s, or set must_run = false if it is meant to", now.State.ExitCode, id)
		}
		if !time.Now().Before(end) {
			return nil
		}
		select {
		case <-time.After(min(time.Until(end), 100*time.Millisecond)):
		case <-driver.Patience(ctx).Done():
			return nil // it runs, and the next plan sees whether it still does
		}
	}
}

// graceOf returns the seconds that a container has to stop.
func graceOf(o state.Object) int { return int(o.Inputs.Masked.Get(graceProperty).Int()) }

// stop takes a container that has gone for stopped. The run itself may be removing one that a failed run left.
func (e *engine) stop(ctx context.Context, id string, grace int) error {
	if _, err := e.ContainerStop(ctx, id, client.ContainerStopOptions{Timeout: &grace}); !errdefs.IsNotFound(err) {
		return err
	}
	return nil
}
