package terraform

import (
	"strings"
	"testing"
)

func TestBlocksOf011TakeAnyName(t *testing.T) {
	got := mustPort(t, `variable "zones" {
  default {
    "eu-west.1" = "a", # the first
    "é.x"       = "b",
    "eu-west_1" = "c"
  }
}
`+container("labels {", `"traefik.frontend.rule" = "Host:${var.zones["é.x"]}"`, "traefik.port = 80", "}", "ports {", `"internal" = 80,`, "external = 81,", "}"))
	want := mustPort(t, `variable "zones" {
  default = {
    "eu-west.1" = "a", # the first
    "é.x"       = "b",
    "eu-west_1" = "c"
  }
}
`+container("labels = {", `"traefik.frontend.rule" = "Host:${var.zones["é.x"]}"`, `"traefik.port" = 80`, "}", "ports {", "internal = 80", "external = 81", "}"))
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for second, isPorted := range map[string]bool{`a.b = "1"`: true, `"a.b" = "2"`: false} {
		result, problems := portText(container("labels {", `"a.b" = "1"`, second, "}"))
		if findings(problems) != "6:duplicate" || !strings.Contains(problems[0].Error(), "a.b is") || isPorted != (len(result.Files) > 0) {
			t.Errorf("%s gives %v", second, problems)
		}
	}
}

func TestFilesAreUploadedByteForByte(t *testing.T) {
	for argument, want := range map[string]string{
		`source = "logo.png"`:                     `content_base64 iVBORw==`,
		`source = "boot.sh"`:                      "content #!/bin/sh\n",
		`content_base64 = filebase64("logo.png")`: `content_base64 iVBORw==`,
		`content_base64 = filebase64("boot.sh")`:  `content_base64 IyEvYmluL3NoCg==`,
	} {
		result, problems := portText(container("upload {", `file = "/a"`, argument, "}", "upload {", `file = "/b"`, argument, "}"))
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		g, _ := compile(result, nil)
		field, content, _ := strings.Cut(want, " ")
		uploads := g.Nodes[0].Inputs.Get("upload").Items()
		if len(uploads) != 2 || uploads[0].Get(field).Text() != content || uploads[1].Get(field).Text() != content {
			t.Errorf("%s gives %v, want %s", argument, uploads, want)
		}
	}
}

func TestOutputThatVersionsNestDifferentlyIsRefused(t *testing.T) {
	for value, want := range map[string]string{
		`["${docker_container.c.*.name}"]`: "7:not-ported",
		`[docker_container.c[*].name]`:     "",
		`"${docker_container.c.*.name}"`:   "",
		`["${docker_container.c.0.name}"]`: "",
	} {
		if _, problems := portText(container("count = 1") + output(value)); findings(problems) != want {
			t.Errorf("%s gives %v, want %q", value, problems, want)
		}
	}
}

func TestRelativeUploadStartsAtTheRoot(t *testing.T) {
	if got := mustPort(t, upload("etc/app.conf", `"a"`)); !strings.Contains(got, `file = "/etc/app.conf"`) {
		t.Error(got)
	}
}
