package boot_test

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/eval"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/boot"
)

func server(userData string) string {
	return "resource s: OS::Nova::Server {\n  flavor = \"f\"\n  image = \"i\"\n  user_data = " + userData + "\n}\n"
}

func compile(top string, files map[string]string, mode compiler.Mode) (*graph.Graph, diag.List) {
	env := stdlib.Env()
	env.Inspections = []eval.Inspection{boot.Inspect}
	env.ReadFile = func(path string) ([]byte, error) {
		if content, ok := files[path]; ok {
			return []byte(content), nil
		}
		return nil, fs.ErrNotExist
	}
	return compiler.Compile(env, top, nil, compiler.Options{Mode: mode})
}

// asUserData checks data as the get_file of a server, with an unknown for each @@.
func asUserData(data string) diag.List {
	expr := `get_file("data")`
	if strings.Contains(data, "@@") {
		expr = `str_replace(get_file("data"), { "@@" = stack.id })`
	}
	_, found := compile("t.kdsl", map[string]string{"t.kdsl": server(expr), "data": data}, compiler.Validate)
	return found
}

func summary(found diag.List) string {
	var lines []string
	for _, d := range found {
		line, column := d.Range.Position()
		lines = append(lines, fmt.Sprintf("%d:%d %s %s", line, column, d.Severity, d.Code))
	}
	return strings.Join(lines, "; ")
}

const header = "#cloud-config\n"

// file returns a cloud-config in which content starts at line 5, column 7.
func file(path, content string) string {
	return header + "write_files:\n  - path: " + path + "\n    content: |\n      " + strings.ReplaceAll(content, "\n", "\n      ") + "\n"
}

func unit(content string) string { return file("/etc/systemd/system/a.service", content) }

func fileWith(fields string) string { return header + "write_files:\n- path: /a\n  " + fields + "\n" }

func encoded(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

const mimeHeader = "Content-Type: multipart/mixed; boundary=b\nMIME-Version: 1.0\n\n"

var cases = []struct{ name, data, want string }{
	{"shell's own signs", "#!/bin/bash\necho ${IP} $(date) $private_ipv4 $(date +%Y%m%d) %Y-%m-%d %C3%A9 ${a%.txt} 100%\n", ""},
	{"jinja", "## template: jinja\n#cloud-config\n{% if a %}\nhostname: {{ b }}\n{% endif %}\n", ""},
	{"python", "#!/usr/bin/env python3\nprint('(')\nif __name__:\n  pass\n", ""},
	{"powershell", "#ps1_sysnative\necho %SystemRoot%\n", ""},
	{"someone else's format", "{\"ignition\": {}}", ""},
	{"header in any case", "\n #Cloud-Config\nhostname: a\n", ""},
	{"misspelt header", "# cloud-config\nhostname: a\n", "1:1 error boot-header"},
	{"missing header", "packages: [a]\n", "1:1 warning boot-header"},
	{"header under a comment", "# mine\n#!/bin/sh\ntrue\n", "2:1 warning boot-header"},
	{"byte order mark", "\ufeff#cloud-config\nhostname: a\n", "1:1 warning boot-header"},
	{"UTF-16", "\xff\xfe#\x00c\x00l\x00", "1:10 warning boot-header"},
	{"misspelt shebang", "#/bin/bash\ntrue\n", "1:1 warning boot-header"},
	{"space before shebang", "\n#!/bin/sh\ntrue\n", "2:1 warning boot-header"},
	{"unknown header", "@@\nhostname: a\n", ""},

	{"bad YAML", header + "a: b\n  c: d\n", "3:4 error cloud-config-syntax"},
	{"bad YAML after an unknown", header + "hostname: @@\npackages: [a\n", "3:11 error cloud-config-syntax"},
	{"tab", header + "packages:\n\t- a\n", "3:2 error cloud-config-syntax"},
	{"CRLF", "#cloud-config\r\nhostname: a\r\nruncmds: []\r\n", "3:1 warning cloud-config-key"},
	{"unknown lines", header + "hostname: a\n@@\nruncmds: []\n", "4:1 warning cloud-config-key"},
	{"unknown values", header + "runcmd: @@\nwrite_files:\n- @@\n- path: @@\n  permissions: @@\n  encoding: @@\n", ""},
	{"repeated key", header + "runcmd: [a]\nruncmd: [b]\n", "3:1 warning cloud-config-key"},
	{"anchor", header + "mine: &a [a]\nruncmd: *a\n", ""},
	{"wrong kind", header + "runcmd: reboot\n", "2:9 warning cloud-config-value"},
	{"command read as a map", header + "runcmd:\n- echo a: b\n", "3:3 error cloud-config-value"},
	{"commands are one script", header + "runcmd:\n- if true; then\n- [ls, '(']\n- fi\n- echo \"a\n", "6:8 warning shell-syntax"},
	{"user's key", header + "users:\n- default\n- name: a\n  ssh-authorized-keys: []\n  shel: sh\n", "6:3 warning cloud-config-key"},

	{"octal mode", fileWith("permissions: 0644"), ""},
	{"mode from a program", fileWith("permissions: 420"), ""},
	{"decimal mode", fileWith("permissions: 755"), "4:16 warning file-mode"},
	{"no mode", fileWith("permissions: '0899'"), "4:16 warning file-mode"},
	{"file's key", fileWith("permission: '0644'"), "4:3 warning cloud-config-key"},
	{"no path", header + "write_files:\n- content: a\n", "3:3 warning cloud-config-value"},
	{"no encoding", fileWith("encoding: base-64"), "4:13 warning file-encoding"},
	{"not base64", fileWith("encoding: b64\n  content: a b!"), "5:12 warning file-encoding"},
	{"not gzip", fileWith("encoding: gz+b64\n  content: " + encoded("a")), "5:12 warning file-encoding"},
	{"binary", fileWith("content: !!binary " + encoded("\x00\xff")), ""},
	{"encoded script", fileWith("encoding: b64\n  content: " + encoded("#!/bin/sh\r\ntrue\r\n")), "5:12 warning script-line-ends"},

	{"CoreOS", header + "coreos:\n  update:\n    reboot-strategy: off\n  etcd:\n    addr: $private_ipv4:1\nwrite-files:\n- path: /a\n  permissions: 644\n", ""},
	{"CoreOS has no runcmd", header + "coreos: {}\nruncmd: [a]\n", "3:1 warning cloud-config-key"},
	{"CoreOS header", "\n" + header + "coreos: {}\n", "2:1 warning boot-header"},
	{"CoreOS strategy", header + "coreos:\n  update: {reboot-strategy: false}\n", "3:29 warning cloud-config-value"},
	{"CoreOS unit", header + "coreos:\n  units:\n  - name: a\n    command: begin\n", "4:11 warning unit-syntax; 5:14 warning cloud-config-value"},
	{"CoreOS drop-in", header + "coreos:\n  units:\n  - name: a.service\n    drop-ins:\n    - name: a.conf\n      content: |\n        [Service]\n        Usr=a\n", "9:9 warning unit-setting"},

	{"sound unit", unit("[Unit]\nAfter=a.service\nAfter=b.service\n[Service]\nX-Mine=1\nExecStart=/bin/sh -c 'a | b' \\\n# note\n  ${IP}"), ""},
	{"repeated setting", unit("[Service]\nExecStart=/bin/true\nUser=a\nUser=b"), "8:7 warning unit-repeat"},
	{"two commands", unit("[Service]\nExecStart=/bin/true\nExecStart=/bin/true"), "7:7 warning unit-repeat"},
	{"two commands once", unit("[Service]\nType=oneshot\nExecStart=/bin/true\nExecStart=/bin/true"), ""},
	{"oneshot restarted", unit("[Service]\nType=oneshot\nRestart=always\nExecStart=/bin/true"), "7:7 warning unit-setting"},
	{"no command", unit("[Service]\nUser=a"), "5:7 warning unit-setting"},
	{"unknown settings", unit("[Service]\nUser=a\n@@"), ""},
	{"wrong section", unit("[Service]\nAfter=a.service\nExecStart=/bin/true"), "6:7 warning unit-setting"},
	{"no such section", unit("[Servce]\nExecStart=/bin/true"), "5:7 warning unit-setting"},
	{"before any section", unit("User=a\n[Service]\nExecStart=/bin/true"), "5:7 warning unit-syntax"},
	{"open heading", unit("[Service\nExecStart=/bin/true"), "5:7 warning unit-syntax"},
	{"lost continuation", unit("[Service]\nExecStart=/bin/true\n  -v"), "7:9 warning unit-syntax"},
	{"space after backslash", unit("[Service]\nExecStart=/bin/true \\ \n  -v"), "6:27 warning unit-syntax"},
	{"open quote", unit("[Service]\nExecStart=/bin/sh -c 'a"), "6:7 warning unit-syntax"},
	{"relative path", unit("[Service]\nExecStart=bin/true"), "6:7 warning unit-setting"},
	{"pipe", unit("[Service]\nExecStart=/bin/true | /bin/cat"), "6:7 warning unit-setting"},
	{"no such type", unit("[Service]\nType=forked\nExecStart=/bin/true"), "6:7 warning unit-setting"},
	{"drop-in", file("/etc/systemd/system/a.service.d/a.conf", "[Service]\nPrivateDevices=sure"), "6:7 warning unit-setting"},

	{"no fi", "#!/bin/bash\ntrue\n  if true; then\n  ls\n", "3:3 error shell-syntax"},
	{"stray done", "#!/usr/bin/env bash\nls\ndone\n", "3:1 error shell-syntax"},
	{"payload", "#!/bin/sh\nls\nexit 0\n\"((\n", ""},
	{"payload after a block", "#!/bin/sh\n{ ls; exit; }\nit's\n", ""},
	{"also Python", "#!/bin/sh\n\"exec\" python3 \"$0\"\nif a: pass\n", ""},
	{"also Python, in a string", "#!/bin/sh\n''''exec python3 \"$0\" #'''\nprint(1)\n", ""},
	{"comment that ends in a backslash", "#!/bin/bash\nfor a in b; do ls # c \\\ndone\n", ""},
	{"apostrophe in a default", "#!/bin/sh\necho \"${a:-it's}\"\n", ""},
	{"bash takes it for a quote", "#!/bin/bash\necho \"${a:-it's}\"\n", "2:14 error shell-syntax"},
	{"fault in backquotes", "#!/bin/bash\necho `echo \"a`\n", "2:12 warning shell-syntax"},
	{"fault in a here-document", "#!/bin/bash\ncat <<E\n$(it's)\nE\n", "3:5 warning shell-syntax"},
	{"fault beside both", "#!/bin/bash\ncat <<E\n`ls`\nE\nfi\n", "5:1 error shell-syntax"},
	{"sh may be bash", "#!/bin/sh\na=(1 2)\n", ""},
	{"dash is not", "#!/bin/dash\na=(1 2)\n", "2:3 warning shell-syntax"},
	{"unknown may close it", "#!/bin/sh\nif true; then\n@@\n", "2:1 warning shell-syntax"},
	{"script in a file", file("/a", "#!/bin/sh\necho 'a"), "6:12 warning shell-syntax"},
	{"script with CRLF", "#!/bin/sh\r\ntrue\r\n", "1:1 warning script-line-ends"},

	{"placeholder", "#!/bin/sh\necho v%version% %version%\n", "2:7 warning leftover-placeholder"},
	{"placeholder in a comment", "#!/bin/sh\n  # echo %name%\n", ""},
	{"script's own placeholder", "#!/bin/sh\necho %name% >a\nsed -i 's/%name%/b/' a\n", ""},

	{"parts", mimeHeader + "--b\nContent-Type: text/cloud-config\n\nruncmd: [a]\n--b\n\n#!/bin/sh\nfi\n--b--\n", "11:1 error shell-syntax"},
	{"no parts", mimeHeader + "--c\n\n#!/bin/sh\n--c--\n", "1:1 error boot-mime"},
	{"boundary without quotes", "Content-Type: multipart/mixed; boundary===b==\nMIME-Version: 1.0\n\n--==b==\n\n#!/bin/sh\nfi\n--==b==--\n", "7:1 error shell-syntax"},
	{"header that grows in lower case", "X: " + strings.Repeat("Ⱥ", 200) + "\n" + mimeHeader + "--c\n", "2:1 error boot-mime"},
	{"no version", "Content-Type: multipart/mixed; boundary=b\n\n--b\n\n#!/bin/sh\n--b--\n", "1:1 warning boot-mime"},
	{"part's type", mimeHeader + "--b\nContent-Type: text/cloudconfig\n\na: b\n--b--\n", "5:1 warning boot-mime"},
	{"list replaced", mimeHeader + "--b\n\n" + header + "runcmd: [a]\n--b\n\n" + header + "runcmd: [b]\n--b--\n", "11:1 warning boot-mime"},
	{"encoded part", mimeHeader + "--b\nContent-Transfer-Encoding: base64\n\n" + encoded(header+"a: [") + "\n--b--\n", "7:1 error cloud-config-syntax"},

	{"largest", "#!/bin/sh\n" + strings.Repeat("#", 49139), ""},
	{"too large", "#!/bin/sh\n" + strings.Repeat("#", 49140), "1:10 error boot-size"},
}

func TestFindings(t *testing.T) {
	for _, c := range cases {
		found := asUserData(c.data)
		if got := summary(found); got != c.want {
			t.Errorf("%s: got %q, want %q\n%v", c.name, got, c.want, found)
		}
		for _, d := range found {
			if d.Hint == "" || strings.Contains(d.Error(), "stackcUnknown") {
				t.Errorf("%s: %v", c.name, d)
			}
		}
	}
}

func TestNoFindingShowsASecret(t *testing.T) {
	for _, c := range cases {
		if !strings.HasPrefix(c.data, "#") || c.want == "" {
			continue
		}
		files := map[string]string{"t.kdsl": server(`secret(get_file("data"))`), "data": c.data}
		_, found := compile("t.kdsl", files, compiler.Validate)
		for _, d := range found {
			if strings.Contains(d.Message, `"`) || strings.Contains(d.Hint, "did you mean") || d.Range.File.Path == "data" && !d.Private {
				t.Errorf("%s: %v (private: %t)", c.name, d, d.Private)
			}
		}
	}
}

func TestASecretHidesOnlyItsOwnLine(t *testing.T) {
	template := "param p: string {\n  hidden = true\n  default = \"hunter2\"\n}\n" +
		server(`str_replace(get_file("data"), { KEY = param.p, OTHER = secret("swordfish") })`)
	_, found := compile("t.kdsl", map[string]string{"t.kdsl": template, "data": header + "KEY: a\nruncmds: []\n"}, compiler.Validate)
	var got []string
	for _, d := range found {
		got = append(got, fmt.Sprint(d.Range, " ", d.Private, " ", d.Message))
	}
	want := []string{
		"data:2:1 false cloud-init has no top-level key ******, so it is ignored",
		`data:3:1 false cloud-init has no top-level key "runcmds", so it is ignored`,
		`t.kdsl:8:62 true the template has no "OTHER" to replace`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestHeatTemplate(t *testing.T) {
	const template = `heat_template_version: 2016-10-14
resources:
  a:
    type: OS::Heat::SoftwareConfig
    properties:
      config:
        str_replace:
          params: &shared {$a: "1\n2", $b: x, $c: y}
          template: |
            #cloud-config
            write_files:
              - path: /a
                content: |
                  a $a b
  b:
    type: OS::Heat::SoftwareConfig
    properties:
      group: ansible
      config: {str_replace: {params: *shared, template: "#!/bin/sh\nfi $b"}}
  c:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        hostname: a
        runcmds: []
  d:
    type: OS::Heat::MultipartMime
    properties:
      parts:
        - {subtype: cloud-config, config: "packages: [a"}
`
	_, found := compile("t.yaml", map[string]string{"t.yaml": template}, compiler.Validate)
	var own diag.List
	for _, d := range found {
		if d.Code != diag.NotDeployable {
			own = append(own, d)
		}
	}
	want := "8:47 warning unused-placeholder; 14:21 warning broken-indent; 25:9 warning cloud-config-key; 30:54 warning cloud-config-syntax"
	if got := summary(own); got != want {
		t.Errorf("got %s\nwant %s\n%v", got, want, own)
	}
}

func TestWhatIsOffDoesNotStopADeploy(t *testing.T) {
	files := map[string]string{"t.kdsl": "param on: bool { default = false }\n" + server(`"#!/bin/sh\nfi"`+"\n  @condition = param.on")}
	if _, found := compile("t.kdsl", files, compiler.Validate); !found.HasErrors() {
		t.Errorf("validate finds only %v", found)
	}
	if g, found := compile("t.kdsl", files, compiler.Deploy); g == nil {
		t.Error(found)
	}
}

func TestAFaultCanBeRendered(t *testing.T) {
	g, found := compile("t.kdsl", map[string]string{"t.kdsl": server(`"#!/bin/sh\nfi"`)}, compiler.Render)
	if g == nil || len(found) != 1 {
		t.Error(found)
	}
}

func TestAScriptThatNestsWithoutEndIsPassedOver(t *testing.T) {
	for _, opening := range []string{"(", "$(", "{ ", "if "} {
		if found := boot.CheckFile(source.NewFile("a", file("/a", "#!/bin/sh\n"+strings.Repeat(opening, 300_000)))); len(found) > 0 {
			t.Errorf("%s: %v", opening, found)
		}
	}
}

func TestAValueThatBreaksTheYAMLIsNamed(t *testing.T) {
	files := map[string]string{"t.kdsl": server(`str_replace("""` + "\n  #cloud-config\n  runcmd: []\n  " + `""", { runcmd = ["a"] })`)}
	if _, found := compile("t.kdsl", files, compiler.Validate); summary(found) != "6:3 error cloud-config-syntax" || !strings.Contains(found.Error(), "once runcmd is replaced") {
		t.Error(found)
	}
}

func TestAGroupIsNotReadOnceForEachMember(t *testing.T) {
	allocations := func(members int) float64 {
		template := fmt.Sprintf(`group g: OS::Nova::Server {
  @count = %d
  flavor = "f"
  image = "i"
  user_data = str_replace(get_file("data"), { NAME = "node-${index}" })
}`, members)
		data := unit("[Service]\nExecStart=/bin/echo NAME" + strings.Repeat("\nEnvironment=A=b", 50))
		g, found := compile("t.kdsl", map[string]string{"t.kdsl": template, "data": data}, compiler.Validate)
		if len(found) > 0 {
			t.Fatal(found)
		}
		servers := g.Nodes[len(g.Nodes)-1].Members
		if len(servers) != members {
			t.Fatalf("%d members", len(servers))
		}
		return testing.AllocsPerRun(1, func() { _ = boot.Inspect(servers) })
	}
	few, many := allocations(100), allocations(10_000)
	if each := (many - few) / 9900; each > 10 {
		t.Errorf("each further member takes %.0f allocations; one that is read takes %.0f", each, allocations(1))
	}
}

func TestAFileAlone(t *testing.T) {
	for text, want := range map[string]bool{header: true, "#cloud_config\nruncmd: []": true, "runcmd: []": false, "#!/bin/sh": false, "": false} {
		if boot.IsCloudConfig(text) != want {
			t.Errorf("IsCloudConfig(%q) is not %t", text, want)
		}
	}
	found := boot.CheckFile(source.NewFile("a.yaml", header+"hostname: %name%\nruncmds: []\n$MORE\nfqdn: {{ name }}\n"))
	if got := summary(found); got != "3:1 warning cloud-config-key" {
		t.Errorf("got %s", got)
	}
}

func TestHowAFileAloneWasSaved(t *testing.T) {
	const ignored = "1:1 warning boot-header"
	for data, want := range map[string]string{header: "", "\ufeff" + header: ignored, "\xff\xfe#\x00c\x00": ignored} {
		if got := summary(boot.CheckEncoding(source.NewFile("a", header), []byte(data))); got != want {
			t.Errorf("%q: got %q, want %q", data, got, want)
		}
	}
}

func TestPythonsOwnNamesAreNoPlaceholders(t *testing.T) {
	files := map[string]string{
		"t.kdsl": server(`str_replace(get_file("data"), { __host__ = "a" })`),
		"data":   "#!/usr/bin/python3\nprint('__host__'.__class__.__doc__)\nprint('__port__')\n",
	}
	if _, found := compile("t.kdsl", files, compiler.Validate); summary(found) != "3:8 warning leftover-placeholder" {
		t.Error(found)
	}
}

func TestSeeds(t *testing.T) {
	for name, want := range map[string]string{
		"enable-kubelet-master.yaml": "",
		"kube-master.yaml":           "54:7 warning unit-repeat; 73:7 warning unit-repeat",
	} {
		data, err := os.ReadFile(shared.Path(t, "seeds/"+name))
		if err != nil || !boot.IsCloudConfig(string(data)) {
			t.Fatalf("%s is no cloud-config (%v)", name, err)
		}
		alone, included := boot.CheckFile(source.NewFile(name, string(data))), asUserData(string(data))
		if summary(alone) != want || summary(included) != want {
			t.Errorf("%s: alone:\n%v\nincluded:\n%v", name, alone, included)
		}
	}
	if _, found := compiler.Compile(stdlib.Env(), shared.Path(t, "seeds/corekube.yaml"), nil, compiler.Options{}); found.HasErrors() {
		t.Error(found)
	}
}

func TestTheExampleHasNoFinding(t *testing.T) {
	if _, found := compiler.Compile(stdlib.Env(), "../../examples/kubelet/stack.kdsl", nil, compiler.Options{}); len(found) > 0 {
		t.Error(found)
	}
}

func FuzzUserData(f *testing.F) {
	for _, c := range cases {
		if len(c.data) < 1000 {
			f.Add(c.data)
		}
	}
	f.Fuzz(func(t *testing.T, data string) {
		for _, d := range asUserData(data) {
			if at := d.Range; !at.IsValid() || at.Start < 0 || at.Start > at.End || int(at.End) > len(at.File.Text) {
				t.Errorf("%s is at %d to %d", d.Code, at.Start, at.End)
			}
		}
	})
}
