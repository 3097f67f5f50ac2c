package boot_test

import (
	"testing"

	"github.com/stackc/stackc/compiler"
)

func TestAPartThatCloudInitIgnores(t *testing.T) {
	for parts, want := range map[string]string{
		`{ filename = "setup.sh", config = "#!/bin/sh" }`:                             "2:14 warning boot-mime",
		`{ filename = "setup.sh", config = script.id }`:                               "2:14 warning boot-mime",
		`{ subtype = "shellscript", config = script.id }`:                             "2:13 warning boot-mime",
		`{ filename = "setup.sh", subtype = "x-shellscript", config = script.id }`:    "",
		`{ filename = "cloud-config.yaml", config = script.id }`:                      "",
		`{ filename = "setup.sh", subtype = stack.id, config = script.id }`:           "",
		`{ filename = "all.mime", type = "multipart", config = script.id }`:           "",
		`{ config = script.id }`:                                                      "",
		`{ subtype = "part-handler", config = "" }, { subtype = "own", config = "" }`: "",
		`{ config = "#part-handler" }, { subtype = "own", config = "" }`:              "",
	} {
		template := "resource all: OS::Heat::MultipartMime { parts = [\n" + parts + "] }\nresource script: OS::Heat::SoftwareConfig {}\n"
		if _, found := compile("t.kdsl", map[string]string{"t.kdsl": template}, compiler.Validate); summary(found) != want {
			t.Errorf("%s: got %s, want %q\n%v", parts, summary(found), want, found)
		}
	}
}
