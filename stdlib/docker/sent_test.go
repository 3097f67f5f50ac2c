package docker_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/stdlib/types"
)

// actLater are the properties that are no part of a create. Each has a test of what it does.
var actLater = map[string]bool{"engine": true, "docker_endpoint": true, "must_run": true, "destroy_grace_seconds": true}

// sampleValues are for the properties that not just any value suits. VALUE is 1 or 2.
var sampleValues = map[string]string{
	"image":              `"registry.example/lab/otherVALUE"`,
	"env":                `["A=VALUE"]`,
	"dns":                `["192.0.2.VALUE"]`,
	"ip":                 `"192.0.2.VALUE"`,
	"protocol":           `["", "tcp", "udp"][VALUE]`,
	"restart":            `["", "always", "on-failure"][VALUE]`,
	"Name":               `["", "always", "on-failure"][VALUE]`,
	"content_base64":     `"AAAVALUE"`,
	"permissions":        `["", "r", "w"][VALUE]`,
	"upload.permissions": `"060VALUE"`,
	"file":               `"/fVALUE"`,
	"host_path":          `"/hVALUE"`,
	"container_path":     `"/cVALUE"`,
	"port_bindings":      `{ "80" = 808VALUE }`,
	"port_specs":         `["8VALUE"]`,
	"volumes":            `{ "/h" = "/cVALUE" }`,
	"memory":             `VALUE0000000`,
	"cpu_set":            `"VALUE"`,
	"cpu_shares":         `VALUE00`,
	"working_dir":        `"/wVALUE"`,
}

// companions are what a property or a field needs beside it.
var companions = map[string]string{
	"max_retry_count":                  `restart = "on-failure"`,
	"restart_policy.MaximumRetryCount": `Name = "on-failure"`,
	"volumes.host_path":                `container_path = "/c"`,
	"volumes.volume_name":              `container_path = "/c"`,
	"volumes.read_only":                `container_path = "/c", host_path = "/h"`,
}

// variations returns, by path, the attributes of a body in which only that path holds VALUE.
func variations(prefix string, properties schema.Properties) map[string]string {
	all := map[string]string{}
	for name, p := range properties {
		if actLater[name] {
			continue
		}
		var beside strings.Builder
		for other, q := range properties {
			if q.Required && other != name {
				fmt.Fprintf(&beside, ", %s = %s", other, strings.ReplaceAll(sample(prefix, other, q), "VALUE", "1"))
			}
		}
		fields, form := p.Fields, "%s = { %s }%s"
		if p.Type == schema.List {
			fields, form = p.Items.Fields, "%s = [{ %s }]%s"
		}
		for path, inner := range variations(name+".", fields) {
			all[path] = fmt.Sprintf(form, name, inner, &beside)
		}
		if fields == nil {
			all[prefix+name] = strings.TrimSuffix(fmt.Sprintf("%s = %s%s, %s", name, sample(prefix, name, p), &beside, companions[prefix+name]), ", ")
		}
	}
	return all
}

func sample(prefix, name string, p *schema.Property) string {
	for _, key := range []string{prefix + name, name} {
		if text, ok := sampleValues[key]; ok {
			return text
		}
	}
	return map[schema.DataType]string{
		schema.Bool: "VALUE == 1", schema.Integer: "VALUE", schema.String: `"wordVALUE"`, schema.List: `["wordVALUE"]`, schema.Map: `{ key = "wordVALUE" }`,
	}[p.Type]
}

// sentFor returns the create and the uploads of a deploy, less what differs from one run to the next.
func sentFor(t *testing.T, typeName, body string) string {
	b, _, _ := simulated(t)
	b.ok(b.push("registry.example/lab/other1"))
	b.ok(b.push("registry.example/lab/other2"))
	var sent strings.Builder
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/containers/create") || r.Method == http.MethodPut {
			data := must(io.ReadAll(r.Body))
			r.Body = io.NopCloser(bytes.NewReader(data))
			if r.Method == http.MethodPut {
				data = []byte(listing(data))
			}
			fmt.Fprintln(&sent, r.URL.RawQuery, string(data))
		}
		return send.RoundTrip(r)
	}
	// The engine may refuse a sample, but only once it has been sent.
	if _, err := b.run(fmt.Sprintf("resource c: %s { %s }", typeName, body)); sent.Len() == 0 {
		t.Fatalf("nothing was sent for %s: %v", body, err)
	}
	return regexp.MustCompile(`(?i)"stackc[^"]*":"[^"]*"|stackc-test-[\w-]+`).ReplaceAllString(sent.String(), "")
}

func listing(archive []byte) (text string) {
	for files := tar.NewReader(bytes.NewReader(archive)); ; {
		header, err := files.Next()
		if err != nil {
			return text
		}
		text += fmt.Sprintf("%s %o %q\n", header.Name, header.Mode, must(io.ReadAll(files)))
	}
}

func TestEveryPropertyOfAContainerIsSent(t *testing.T) {
	for _, typeName := range []string{"Docker::Container", "DockerInc::Docker::Container"} {
		for path, body := range variations("", types.Registry().Type(typeName).Properties) {
			with := func(digit string) string { return sentFor(t, typeName, strings.ReplaceAll(body, "VALUE", digit)) }
			switch first := with("1"); {
			case first == with("2"):
				t.Errorf("%s of %s makes no difference to %s", path, typeName, first)
			case first != with("1"):
				t.Fatalf("two deploys of %s differ, so the test cannot tell", body)
			}
		}
	}
}
