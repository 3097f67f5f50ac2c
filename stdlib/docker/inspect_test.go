package docker_test

import (
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
)

func TestMistakesAreFoundOffline(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	for property, want := range map[string]string{
		`image = "Nginx"`:                                    `"Nginx" is not the name of an image`,
		`env = ["DEBUG"]`:                                    `env has "DEBUG"`,
		`dns = ["ns.example"]`:                               "not an IP address",
		`host = [{ host = "a", ip = "b" }]`:                  "neither an IP address nor host-gateway",
		`labels = { "stackc.marker" = "x" }`:                 "is stackc's own",
		`upload = [{ file = "/a" }, { file = "//a" }]`:       "uploaded twice",
		`upload = [{ file = "/a", content_base64 = "a b" }]`: "is not base64",
		`volumes = [{ container_path = "/a" }, { container_path = "/a/", host_path = "/b" }]`: "two volumes are mounted",
		`destroy_grace_seconds = secret(5)`:                                                   "cannot be secret",
		`volumes = [{ container_path = "/a", read_only = true }]`:                             "cannot be read_only",
		`env = [image.id]`: "",
		`dns = [image.id]`: "",
		`upload = [{ file = "/${image.id}", content_base64 = image.id }]`: "",
	} {
		_, problems := b.compile(trackedImage+box(property), compiler.Validate)
		if problems.HasErrors() != (want != "") || want != "" && !strings.Contains(problems.Error(), want) {
			t.Errorf("%s gives %v, want %q", property, problems, want)
		}
	}
	if _, problems := b.compile(`resource i: Docker::Image { name = "a b" }`, compiler.Validate); !problems.HasErrors() {
		t.Error("a name with a space passes")
	}
	if _, problems := b.compile("resource i: Docker::Image {\nname = \"a\"\nkeep_locally = secret(true)\n}", compiler.Validate); !problems.HasErrors() {
		t.Error("a keep_locally that destroy cannot read passes")
	}
}
