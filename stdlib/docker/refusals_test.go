package docker_test

import (
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/stdlib"
)

func TestWhatAnEngineWouldRefuseOrHideIsFoundOffline(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	to := func(file string) string { return `upload = [{ file = "` + file + `" }]` }
	const hostMode = "network_mode = \"host\"\n"
	const volumes = `
volumes = [{ container_path = "/data/", volume_name = "data", read_only = true }, { container_path = "/data/new" }, { container_path = "/dev/shm" }]`
	for property, want := range map[string]string{
		`memory = 5`:     "no limit below 6 MiB",
		`cpu_shares = 1`: "give 2 or more",
		`hostname = "` + strings.Repeat("h", 65) + `"`: "longer than 64",
		`memory = 6`:           "",
		`memory = 0`:           "",
		`cpu_set = "all"`:      "numbers of CPUs",
		`cpu_set = "0-2,4"`:    "",
		`working_dir = "app"`:  "starts with /",
		`env = ["A=\u0000"]`:   "NUL",
		`command = ["\u0000"]`: "NUL",

		`volumes = [{ container_path = "//" }]`:           "the root folder",
		`upload = [{ file = "/a/b/c" }, { file = "/a" }]`: `"/a/b/c" is below another upload`,
		`upload = [{ file = "/ab" }, { file = "/a" }]`:    "",

		hostMode + `ports = [{ internal = 80, external = 8080 }]`:                 "port 80 is the host's own",
		hostMode + `ports = [{ internal = 80, external = 80, ip = "127.0.0.1" }]`: "port 80 is the host's own",
		hostMode + `ports = [{ internal = 80, external = 80, ip = "0.0.0.0" }]`:   "",
		hostMode + `ports = [{ internal = 80, external = 80 }]`:                   "",
		"network_mode = \"none\"\nports = [{ internal = 80 }]":                    "cannot be published",
		"network_mode = image.id\nports = [{ internal = 80 }]":                    "",

		to("/a/.."):                 "is the root folder",
		to("/etc/hosts"):            "would be hidden",
		to("/etc/resolv.conf"):      "would be hidden",
		to("/dev/shm/a"):            "would be hidden",
		to("/etc/hosts.allow"):      "",
		to("/dev/shm/a") + volumes:  "",
		to("/data/a") + volumes:     "in a read_only volume",
		to("/data/new") + volumes:   "both a volume and an upload",
		to("/data/new/a") + volumes: "",

		"read_only = true\n" + to("/database") + volumes:                                  "to a read_only container",
		"read_only = true\n" + to("/data/new/a") + volumes:                                "",
		"read_only = true\n" + to("/${image.id}/a"):                                       "",
		"read_only = true\n" + to("/a/b") + "\nvolumes = [{ container_path = image.id }]": "",
		"cpu_set = image.id\nworking_dir = image.id":                                      "",
	} {
		_, problems := b.compile(trackedImage+box(property), compiler.Validate)
		if problems.HasErrors() != (want != "") || want != "" && !strings.Contains(problems.Error(), want) {
			t.Errorf("%s gives %v, want %q", property, problems, want)
		}
	}
}

func TestBinaryFileIsNotUploadedAsItsBase64(t *testing.T) {
	t.Parallel()
	for content, isRefused := range map[string]bool{
		`content = get_file("logo.png")`:                   true,
		`content = secret(get_file("logo.png"))`:           true,
		`content_base64 = get_file("logo.png")`:            false,
		`content = "data:;base64,${get_file("logo.png")}"`: false,
	} {
		env := stdlib.Env()
		env.ReadFile = func(path string) ([]byte, error) {
			if path == "logo.png" {
				return []byte("\x89PNG"), nil
			}
			return []byte(box(`image = "i"`, `upload = [{ file = "/logo", `+content+` }]`)), nil
		}
		_, problems := compiler.Compile(env, "stack.kdsl", nil, compiler.Options{Mode: compiler.Validate})
		if problems.HasErrors() != isRefused || isRefused && !strings.Contains(problems.Error(), "write content_base64") {
			t.Errorf("%s gives %v", content, problems)
		}
	}
}
