package docker

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
)

// In bytes, the lowest limit of memory that an engine takes, and the longest host name that Linux does.
const (
	leastMemory     = 6 << 20
	longestHostname = 64
)

var cpuList = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+(-\d+)?(,\d+(-\d+)?)*$`) })

// checkProcess notes the settings with which no engine would start a process.
func (s *spec) checkProcess(in value.Value) {
	if memory := s.host.Memory; memory > 0 && memory < leastMemory {
		s.refuse(in.Get("memory"), "memory is %s, and an engine takes no limit below 6 MiB")
	}
	if s.host.CPUShares == 1 {
		s.refuse(in.Get("cpu_shares"), "cpu_shares is %s; give 2 or more, where 1024 is the usual weight")
	}
	if len(s.config.Hostname) > longestHostname {
		s.refuse(in.Get("hostname"), "hostname is %s, which is longer than 64 bytes; shorten it")
	}
	if cpus := in.Get("cpu_set"); schema.IsSet(cpus) && !cpuList().MatchString(cpus.Text()) {
		s.refuse(cpus, `cpu_set is %s; give the numbers of CPUs, as in "0-2,4"`)
	}
	if folder := in.Get("working_dir"); schema.IsSet(folder) && !path.IsAbs(folder.Text()) {
		s.refuse(folder, "working_dir is %s; give a path that starts with /")
	}
	for _, property := range []string{"cmd", "command", "entrypoint", "env"} {
		for _, item := range in.Get(property).Items() {
			if strings.Contains(item.Text(), "\x00") {
				s.refuse(item, property+" has %s, and no process can be given a NUL character; upload such data as a file")
			}
		}
	}
}

// checkPorts notes the ports that an engine would not publish, since the container has no network of its own.
func (s *spec) checkPorts(in value.Value) {
	mode := s.host.NetworkMode
	if !mode.IsHost() && !mode.IsNone() && !mode.IsContainer() {
		return
	}
	for _, port := range in.Get("ports").Items() {
		inner, outer := port.Get("internal"), port.Get("external")
		switch {
		case port.HasUnknown():
		case !mode.IsHost():
			s.refuse(inner, "port %s cannot be published with this network_mode; remove one of the two")
		case !slices.Contains([]string{"", "0.0.0.0", "::"}, port.Get("ip").Text()) || !value.Equal(inner, outer):
			s.refuse(inner, `with network_mode = "host", port %s is the host's own, and cannot be moved or limited to an ip; remove it from ports`)
		}
	}
}

// checkFiles notes the uploads that an engine would refuse, or would take and then hide.
func (s *spec) checkFiles(in value.Value) {
	volumes, files := in.Get("volumes"), map[string]bool{}
	// writable has the container's path of each volume.
	writable := map[string]bool{}
	for _, volume := range volumes.Items() {
		if at := volume.Get("container_path"); schema.IsSet(at) {
			writable[path.Clean(at.Text())] = !volume.Get("read_only").Bool()
		}
	}
	for _, u := range s.uploads {
		files[u.file] = true
	}
	for _, u := range in.Get("upload").Items() {
		file := u.Get("file")
		at := path.Clean(file.Text())
		mount := nearest(at, writable)
		switch content := u.Get("content").Spans(); {
		case len(content) == 1 && content[0].Origin.Encoded:
			s.refuse(file, "the content of %s is a file that is not UTF-8, which get_file gives as base64; write content_base64 in place of content")
		case at == "/":
			s.refuse(file, "%s is the root folder; give the path of a file")
		case nearest(path.Dir(at), files) != "":
			s.refuse(file, "%s is below another upload, which is a file; change one of the two paths")
		case volumes.HasUnknown():
		case mount == at:
			s.refuse(file, "%s is both a volume and an upload; mount the folder that it is in, or keep only one")
		case mount != "" && !writable[mount]:
			s.refuse(file, "%s is in a read_only volume, where nothing can be uploaded; upload it elsewhere, or let the volume be written")
		case mount != "":
		case s.host.ReadonlyRootfs:
			s.refuse(file, "%s cannot be uploaded to a read_only container; mount a volume at its folder")
		case isEngines(at):
			s.refuse(file, "an upload to %s would be hidden by what the engine mounts there; set host, hostname or dns, or choose another path")
		}
	}
}

// nearest returns the longest of some paths that is a file's own or that of a folder above it, or "".
func nearest(file string, paths map[string]bool) string {
	for ; len(file) > 1; file = path.Dir(file) {
		if _, ok := paths[file]; ok {
			return file
		}
	}
	return ""
}

// isEngines reports whether an engine mounts something of its own over a file when a container starts.
func isEngines(file string) bool {
	return slices.ContainsFunc([]string{"/dev/", "/proc/", "/sys/", "/etc/hostname/", "/etc/hosts/", "/etc/resolv.conf/"}, func(mount string) bool {
		return strings.HasPrefix(file+"/", mount)
	})
}
