package docker

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/distribution/reference"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// spec is what the properties of either type of container ask for.
type spec struct {
	config  container.Config
	host    container.HostConfig
	uploads []upload
	// mounts has the container's path of each volume.
	mounts  []string
	mustRun bool
	// mayFinish lets one that need not run exit at once, but only with success.
	mayFinish bool
	// mistakes leave out whatever is unknown.
	mistakes []mistake
}

type upload struct {
	file    string
	content []byte
	mode    int64
}

// mistake is a value that no engine would take.
type mistake struct {
	in      value.Value
	message string
}

func (m mistake) Error() string { return m.message }

func readSpec(typeName string, inputs value.Value) *spec {
	if typeName == HeatContainerType {
		return heatSpec(inputs)
	}
	return nativeSpec(inputs)
}

// specOf is readSpec with every mistake looked for.
func specOf(typeName string, inputs value.Value) *spec {
	s := readSpec(typeName, inputs)
	s.checkProcess(inputs)
	s.checkPorts(inputs)
	s.checkFiles(inputs)
	return s
}

func (s *spec) err() error {
	if len(s.mistakes) == 0 {
		return nil
	}
	return s.mistakes[0]
}

// refuse notes a mistake. The format takes v, which prints without its secrets.
func (s *spec) refuse(v value.Value, format string) {
	if !v.HasUnknown() {
		s.mistakes = append(s.mistakes, mistake{v, fmt.Sprintf(format, v)})
	}
}

// sharedSpec reads the properties that both types spell alike.
func sharedSpec(in value.Value) *spec {
	s := &spec{
		config: container.Config{
			Image: in.Get("image").Text(), Hostname: in.Get("hostname").Text(), User: in.Get("user").Text(),
			Tty: in.Get("tty").Bool(), Env: texts(in.Get("env")),
			Labels: map[string]string{}, ExposedPorts: network.PortSet{}, Volumes: map[string]struct{}{},
		},
		host: container.HostConfig{
			Privileged: in.Get("privileged").Bool(), ReadonlyRootfs: in.Get("read_only").Bool(), PortBindings: network.PortMap{},
			Resources: container.Resources{CpusetCpus: in.Get("cpu_set").Text(), CPUShares: in.Get("cpu_shares").Int()},
		},
	}
	if image := in.Get("image"); !image.IsNull() {
		if _, err := reference.ParseAnyReference(image.Text()); err != nil {
			s.refuse(image, badImageName)
		}
	}
	for _, server := range in.Get("dns").Items() {
		s.host.DNS = append(s.host.DNS, s.address(server, "dns has %s, which is not an IP address"))
	}
	return s
}

const badImageName = "%s is not the name of an image; write [REGISTRY/]NAME[:TAG][@DIGEST], with NAME in lower case"

func nativeSpec(in value.Value) *spec {
	s := sharedSpec(in)
	s.mustRun = in.Get("must_run").Bool()
	s.config.Cmd, s.config.Entrypoint = texts(in.Get("command")), texts(in.Get("entrypoint"))
	s.config.OpenStdin, s.config.WorkingDir = in.Get("stdin_open").Bool(), in.Get("working_dir").Text()
	s.host.CapAdd, s.host.CapDrop = texts(in.Get("capabilities").Get("add")), texts(in.Get("capabilities").Get("drop"))
	s.host.Links, s.host.NetworkMode = texts(in.Get("links")), container.NetworkMode(in.Get("network_mode").Text())
	s.host.Memory = in.Get("memory").Int() << 20
	s.restart(in.Get("restart"), in.Get("max_retry_count"))
	for _, variable := range in.Get("env").Items() {
		if strings.Index(variable.Text(), "=") < 1 {
			s.refuse(variable, "env has %s; write each variable as NAME=VALUE")
		}
	}
	for key, label := range in.Get("labels").All() {
		if s.config.Labels[key] = label.Text(); slices.Contains(ownLabels, key) {
			s.refuse(value.String(key), "the label %s is stackc's own; use another")
		}
	}
	for _, device := range in.Get("devices").Items() {
		s.device(device.Get("host_path").Text(), device.Get("container_path").Text(), device.Get("permissions").Text())
	}
	for _, host := range in.Get("host").Items() {
		if ip := host.Get("ip"); ip.Text() != "host-gateway" {
			s.address(ip, "host has the ip %s, which is neither an IP address nor host-gateway")
		}
		s.host.ExtraHosts = append(s.host.ExtraHosts, host.Get("host").Text()+":"+host.Get("ip").Text())
	}
	for _, port := range in.Get("ports").Items() {
		inner, _ := network.PortFrom(uint16(port.Get("internal").Int()), network.IPProtocol(port.Get("protocol").Text())) // the schema has checked it
		s.publish(inner, port.Get("ip"), port.Get("external"))
	}
	for _, volume := range in.Get("volumes").Items() {
		mode := "rw"
		if volume.Get("read_only").Bool() {
			mode = "ro"
		}
		if from := volume.Get("from_container"); schema.IsSet(from) {
			s.host.VolumesFrom = append(s.host.VolumesFrom, from.Text()+":"+mode)
			continue
		}
		source := cmp.Or(volume.Get("host_path").Text(), volume.Get("volume_name").Text())
		if s.mount(source, volume.Get("container_path"), mode); source == "" && mode == "ro" && !volume.HasUnknown() {
			s.refuse(volume.Get("container_path"), "the volume at %s has no name, so it cannot be read_only; give it a volume_name or a host_path")
		}
	}
	for _, file := range in.Get("upload").Items() {
		s.upload(file)
	}
	return s
}

func (s *spec) address(v value.Value, complaint string) netip.Addr {
	address, err := netip.ParseAddr(v.Text())
	if err != nil {
		s.refuse(v, complaint)
	}
	return address
}

func (s *spec) restart(policy, retries value.Value) {
	s.host.RestartPolicy.Name = container.RestartPolicyMode(cmp.Or(policy.Text(), "no"))
	if s.host.RestartPolicy.IsOnFailure() { // the engine refuses a count with any other
		s.host.RestartPolicy.MaximumRetryCount = int(retries.Int())
	}
}

func (s *spec) device(outer, inner, permissions string) {
	s.host.Devices = append(s.host.Devices, container.DeviceMapping{
		PathOnHost: outer, PathInContainer: cmp.Or(inner, outer), CgroupPermissions: cmp.Or(permissions, "rwm"),
	})
}

func (s *spec) publish(inner network.Port, ip, outer value.Value) {
	var binding network.PortBinding
	if schema.IsSet(ip) {
		binding.HostIP = s.address(ip, "a port is published on %s, which is not an IP address")
	}
	if schema.IsSet(outer) {
		binding.HostPort = value.Str(outer).Text()
		if _, err := network.ParsePortRange(binding.HostPort); err != nil {
			s.refuse(outer, "%s is not a port of the host; give a number up to 65535")
		}
	}
	s.config.ExposedPorts[inner] = struct{}{}
	s.host.PortBindings[inner] = append(s.host.PortBindings[inner], binding)
}

// mount makes a volume of the container's own if there is no source.
func (s *spec) mount(source string, target value.Value, mode string) {
	at := path.Clean(target.Text())
	if at == "/" {
		s.refuse(target, "a volume cannot be mounted at %s, the root folder; choose a folder below it")
	} else if slices.Contains(s.mounts, at) {
		s.refuse(target, "two volumes are mounted at %s; keep one")
	}
	if s.mounts = append(s.mounts, at); source == "" {
		s.config.Volumes[at] = struct{}{}
	} else {
		s.host.Binds = append(s.host.Binds, source+":"+at+":"+mode)
	}
}

func (s *spec) upload(in value.Value) {
	u := upload{file: path.Clean(in.Get("file").Text()), content: []byte(in.Get("content").Text()), mode: 0o644}
	if encoded := in.Get("content_base64"); schema.IsSet(encoded) && !encoded.HasUnknown() {
		var err error
		if u.content, err = base64.StdEncoding.DecodeString(encoded.Text()); err != nil {
			s.refuse(in.Get("file"), "the content_base64 of %s is not base64; give text as content")
		}
	}
	if in.Get("executable").Bool() {
		u.mode = 0o744
	} else if mode, err := strconv.ParseInt(in.Get("permissions").Text(), 8, 64); err == nil {
		u.mode = mode
	}
	if slices.ContainsFunc(s.uploads, func(other upload) bool { return other.file == u.file }) {
		s.refuse(in.Get("file"), "%s is uploaded twice; keep one")
	}
	s.uploads = append(s.uploads, u)
}
