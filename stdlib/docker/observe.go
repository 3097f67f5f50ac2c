package docker

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// inspection is a container as its engine shows it.
type inspection struct {
	container.InspectResponse
	raw []byte
}

type sighting struct {
	*inspection
	at place
}

func (d *Docker) sighting(id string) (sighting, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	last, ok := d.sightings[id]
	return last, ok
}

// inspect returns nil if there is no container with that id or name.
func (e *engine) inspect(ctx context.Context, id string) (*inspection, error) {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	result, err := e.ContainerInspect(ctx, id, client.ContainerInspectOptions{})
	c := result.Container
	switch {
	case errdefs.IsNotFound(err):
		return nil, nil
	case err == nil && (c.State == nil || c.Config == nil || c.HostConfig == nil || c.NetworkSettings == nil):
		err = errors.New("its answer is not a container")
	}
	if err != nil {
		return nil, e.failure("read the container", err)
	}
	return &inspection{c, result.Raw}, nil
}

func (i *inspection) name() string { return strings.TrimPrefix(i.Name, "/") }

func (i *inspection) marker() driver.Marker { return markerIn(i.Config.Labels, i.Image) }

func markerIn(labels map[string]string, imageID string) driver.Marker {
	if labels[imageLabel] != imageID {
		return driver.Marker{}
	}
	return driver.ParseMarker(labels[markerLabel])
}

// Get asks the engine that the container was made on.
func (c containers) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	e, at, err := c.locate(ctx, object)
	if e == nil {
		return driver.Observation{ID: object.ID, Status: driver.Gone}, err
	}
	return c.look(ctx, e, at, object)
}

func (c containers) look(ctx context.Context, e *engine, at place, object driver.Object) (driver.Observation, error) {
	i, err := e.inspect(ctx, object.ID)
	if i == nil {
		return driver.Observation{ID: object.ID, Status: driver.Gone}, err
	}
	c.mu.Lock()
	c.sightings[i.ID] = sighting{i, at}
	c.mu.Unlock()
	seen := driver.Observation{ID: i.ID, Status: driver.Ready, Detail: string(i.State.Status), Marker: i.marker()}
	switch {
	case i.State.Status == container.StateRemoving:
		seen.Status = driver.Busy
	case i.State.Status == container.StateDead:
		seen.Status = driver.Failed
	case i.State.Status == container.StateCreated && seen.Marker.Token != "":
		seen.Status, seen.Detail = driver.Failed, strings.TrimSuffix("created, but never started: "+i.State.Error, ": ")
	}
	if c.typeName == ContainerType {
		seen.Attributes = at.attributes(i.nativeAttributes()...)
		return seen, nil
	}
	extra, err := e.onDemand(ctx, i, object.Reads)
	seen.Attributes = at.attributes(append(i.heatAttributes(), extra...)...)
	return seen, err
}

// firstNetwork returns the address and the gateway, which are empty if it has none.
func (i *inspection) firstNetwork() (ip, gateway string) {
	text := func(address netip.Addr) string { return string(address.AppendTo(nil)) }
	networks := i.NetworkSettings.Networks
	for _, name := range slices.Sorted(maps.Keys(networks)) {
		if n := networks[name]; n != nil && n.IPAddress.IsValid() {
			return text(n.IPAddress), text(n.Gateway)
		}
	}
	return "", ""
}

func (i *inspection) ports() []network.Port {
	return slices.SortedFunc(maps.Keys(i.NetworkSettings.Ports), func(a, b network.Port) int {
		if a.Num() != b.Num() {
			return int(a.Num()) - int(b.Num())
		}
		return strings.Compare(a.String(), b.String())
	})
}

func (i *inspection) nativeAttributes() []value.Entry {
	var ports []value.Entry
	for _, port := range i.ports() {
		if bindings := i.NetworkSettings.Ports[port]; len(bindings) > 0 {
			outer, _ := strconv.ParseInt(bindings[0].HostPort, 10, 64) // the engine has bound it
			ports = append(ports, value.Entry{Key: port.String(), Value: value.Int(outer)})
		}
	}
	ip, gateway := i.firstNetwork()
	return []value.Entry{
		entry("id", i.ID), entry("name", i.name()), entry("image_id", i.Image), entry("ip_address", ip), entry("gateway", gateway),
		{Key: "ports", Value: value.Map(ports...)},
	}
}

func (i *inspection) heatAttributes() []value.Entry {
	numbers := map[network.IPProtocol][]string{}
	for _, port := range i.ports() {
		numbers[port.Proto()] = append(numbers[port.Proto()], port.Port())
	}
	ip, gateway := i.firstNetwork()
	return []value.Entry{
		entry("id", i.ID), entry("network_ip", ip), entry("network_gateway", gateway),
		entry("network_tcp_ports", strings.Join(numbers[network.TCP], ",")), entry("network_udp_ports", strings.Join(numbers[network.UDP], ",")),
	}
}

// onDemand returns those of the bulky attributes of Heat's type that are read.
func (e *engine) onDemand(ctx context.Context, i *inspection, reads []string) (entries []value.Entry, _ error) {
	for _, name := range reads {
		switch name {
		case "info", "network_info":
			info, err := value.ParseJSON(i.raw)
			if err != nil {
				return nil, e.failure("read the container", err)
			}
			if name == "network_info" {
				info = info.Get("NetworkSettings")
			} else {
				config := slices.DeleteFunc(info.Get("Config").Entries(), func(e value.Entry) bool { return e.Key == "Env" })
				info = info.With("Config", value.Map(config...))
			}
			entries = append(entries, value.Entry{Key: name, Value: info})
		case "logs", "logs_head", "logs_tail":
			text, err := e.logs(ctx, i, name == "logs_tail")
			if err != nil {
				return nil, e.failure("read the container's logs", err)
			}
			if name != "logs" {
				text, _, _ = strings.Cut(text, "\n")
			}
			entries = append(entries, entry(name, text))
		}
	}
	return entries, nil
}

const maxLogs = 1 << 20

func (e *engine) logs(ctx context.Context, i *inspection, lastLine bool) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	options := client.ContainerLogsOptions{ShowStdout: true, ShowStderr: true}
	if lastLine {
		options.Tail = "1"
	}
	stream, err := e.ContainerLogs(ctx, i.ID, options)
	if err != nil {
		return "", err
	}
	defer stream.Close() //nolint:errcheck // It was only read.
	var text bytes.Buffer
	if limited := io.LimitReader(stream, maxLogs); i.Config.Tty {
		_, err = io.Copy(&text, limited)
	} else {
		_, err = stdcopy.StdCopy(&text, &text, limited)
	}
	return strings.ToValidUTF8(text.String(), "\uFFFD"), err
}
