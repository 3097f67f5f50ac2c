package terraform

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/spec/shared"
)

var update = flag.Bool("update", false, "rewrite the expected ports")

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func mustPort(t *testing.T, text string) string {
	t.Helper()
	result, problems := portText(text)
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return string(result.Files[0].Data)
}

// findings gives each diagnostic as LINE:CODE.
func findings(problems diag.List) string {
	var found []string
	for _, d := range problems {
		line := 0
		if d.Range.IsValid() {
			line, _ = d.Range.Position()
		}
		found = append(found, fmt.Sprintf("%d:%s", line, d.Code))
	}
	return strings.Join(found, " ")
}

var samples = []string{"modern", "legacy"}

func TestPortsAreAsExpected(t *testing.T) {
	for _, name := range samples {
		path := filepath.Join("testdata", name)
		original := read(t, path+".tf")
		got := mustPort(t, original)
		if *update {
			if err := os.WriteFile(path+".kdsl", []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(read(t, path+".kdsl"), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if tree, _ := syntax.Parse(source.NewFile("main.kdsl", got)); format.File(tree) != got {
			t.Errorf("fmt would change the port of %s", name)
		}
		if mustPort(t, "\ufeff"+strings.ReplaceAll(strings.TrimSpace(original), "\n", "\r\n")) != got {
			t.Errorf("%s has another port when it is saved on Windows", name)
		}
	}
}

func TestNoCommentIsLostWhereverItStands(t *testing.T) {
	// A comment may follow any of these, outside a string.
	gap := regexp.MustCompile(`(?m)[(\[,=] |[(\[{,]$|^ *[})\]]$|^$`)
	for _, name := range samples {
		original := read(t, filepath.Join("testdata", name+".tf"))
		for _, match := range gap.FindAllStringIndex(original, -1) {
			got := mustPort(t, original[:match[1]]+"/* marker */"+original[match[1]:])
			if count := strings.Count(got, "marker"); count != 1 {
				t.Errorf("%s: a comment on line %d comes %d times", name, strings.Count(original[:match[1]], "\n")+1, count)
			}
		}
	}
}

func TestTheKubeletSeedIsPortedWhole(t *testing.T) {
	original := read(t, shared.Path(t, "seeds/kubelet.tf"))
	result, problems := portText(original)
	if got := findings(problems); got != "8:shown-secret 81:duplicate" || problems.HasErrors() {
		t.Fatal(problems)
	}
	for _, comment := range regexp.MustCompile(`(?m)^ *(?:#|//)(.*)`).FindAllStringSubmatch(original, -1) {
		if !strings.Contains(string(result.Files[0].Data), "#"+comment[1]+"\n") {
			t.Errorf("the comment %q is lost", comment[1])
		}
	}
	params := map[string]compiler.Given{"assets": {Value: value.String(`{"kubeconfig": "k", "ca_cert": "c"}`)}}
	for name, given := range map[string]string{"dns_ip": "192.0.2.1", "host_ip": "192.0.2.2", "k8s_host": "k8s", "version": "1.10"} {
		params[name] = compiler.Given{Value: value.String(given)}
	}
	g, problems := compile(result, params)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	written := g.Nodes[slices.IndexFunc(g.Nodes, func(n *graph.Node) bool { return n.Address.String() == "kubelet" })].Written
	got := []any{
		written.Get("volumes").Len(), written.Get("command").Len(), written.Get("command").Items()[7].Text(),
		written.Get("volumes").Items()[10].Get("read_only").Bool(), written.Get("host").Items()[0].Get("ip").Text(),
		written.Get("upload").Len(), written.Get("upload").Items()[1].Get("content").Text(), string(written.Get("must_run").JSON()),
	}
	if diff := cmp.Diff([]any{12, 19, "--cluster_dns=192.0.2.1", true, "192.0.2.2", 3, "c", "false"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestVariablesThatAreNullLeaveTheProvidersDefaults(t *testing.T) {
	text := container("user = var.user", "memory = var.memory", "dns = var.dns", "ports {", "internal = 80", "ip = var.ip", "}", "ports {", "internal = 81", "ip = null", "}")
	for _, name := range []string{"user", "memory", "dns", "ip"} {
		text += "variable \"" + name + "\" { default = null }\n"
	}
	result, problems := portText(text)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	for want, given := range map[string]map[string]string{
		`[null,null,null,"0.0.0.0","0.0.0.0"]`:          nil,
		`["me",64,["192.0.2.1"],"127.0.0.1","0.0.0.0"]`: {"user": "me", "memory": "64", "dns": "192.0.2.1", "ip": "127.0.0.1"},
	} {
		params := map[string]compiler.Given{}
		for name, text := range given {
			params[name] = compiler.Given{Value: value.String(text)}
		}
		g, problems := compile(result, params)
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		in := g.Nodes[0].Inputs
		ports := in.Get("ports").Items()
		if got := value.List(in.Get("user"), in.Get("memory"), in.Get("dns"), ports[0].Get("ip"), ports[1].Get("ip")).JSON(); string(got) != want {
			t.Errorf("with %v, got %s, want %s", given, got, want)
		}
	}
}

// container has the lines from its fourth on.
func container(lines ...string) string {
	return "resource \"docker_container\" \"c\" {\nname = \"cc\"\nimage = \"i\"\n" + strings.Join(lines, "\n") + "\n}\n"
}

func upload(file, content string) string {
	return container("upload {", "file = \""+file+"\"", "content = "+content, "}")
}

func output(expression string) string { return "output \"o\" {\nvalue = " + expression + "\n}\n" }

func TestEachProblemIsReportedAtItsLine(t *testing.T) {
	for _, c := range []struct {
		text, want string
		isPorted   bool
	}{
		{
			container("gpus = \"all\"", "healthcheck {}", "user = upper(lower(var.u))", "rm = true", "provisioner \"local-exec\" {}", "ports { host = 1 }") +
				"resource \"docker_network\" \"n\" {}\nmodule \"m\" {}\nprovider \"aws\" {}\n" + output("[docker_network.n.id, docker_container.c.ports, terraform.workspace]"),
			"4:not-ported 5:not-ported 6:not-ported 6:not-ported 7:not-ported 8:not-ported 9:not-ported 11:not-ported 12:not-ported 13:not-ported 15:not-ported 15:not-ported", false,
		},
		{container("engine = \"tcp://h:1\""), "4:not-ported", false},
		{container("tty = true", "tty = \"true\" # again"), "5:duplicate", true},
		{container("command = [\"a\"]", "command = [", "\"a\"]"), "5:duplicate", true},
		{container("tty = true", "tty = false"), "5:duplicate", false},
		{container("user = \"a b\"", "user = \"a  b\""), "5:duplicate", false},
		{container("user = var.a", "user = \"var.a\""), "5:duplicate", false},
		{container("memory = 1", "memory = 1 + 1"), "5:duplicate", false},
		{output("{ a = 1, a = 2 }"), "2:duplicate", false},
		{container() + container(), "6:duplicate", false},
		{container("restart = \"often\""), "4:constraint", false},
		{container("ports { internal = 1 }", "ports { internal = 70000 }"), "5:constraint", false},
		{container("tty = \"yes\""), "4:wrong-type", false},
		{container("command = keys(var.m)"), "4:not-ported", false},
		{container("env = keys(var.m)"), "", true},
		{container("user = count.index"), "4:unknown-name", false},
		{container("depends_on = [\"docker_image.gone\"]"), "4:unknown-name", false},
		{container("provider = docker.gone"), "4:unknown-name", false},
		{container("lifecycle {", "create_before_destroy = true", "}"), "5:no-effect", true},
		{container("lifecycle {", "ignore_changes = all", "}"), "", true},
		{container("lifecycle {", "ignore_changes = [labels[\"a\"]]", "}"), "5:not-ported", false},
		{container("count = 2") + output("docker_container.c.name"), "7:wrong-type", false},
		{container() + output("docker_container.c"), "7:not-ported", false},
		{container("count = length(docker_image.i.repo_digest) > 0 ? 1 : 0") + "resource \"docker_image\" \"i\" { name = \"i\" }", "4:known-too-late", false},
		{"provider \"docker\" {\nhost = \"ssh://me@h\"\n}\n" + container(), "2:constraint", false},
		{output(`"${var.n / 2} MB"`), "2:not-ported", false},
		{output(`0.1 + 0.2 == 0.3`), "2:not-ported", false},
		{output(`1 == "1"`), "2:not-ported", false},
		{output(`length("é")`), "2:not-ported", false},
		{output(`18446744073709551616`), "2:not-ported", false},
		{output(`format("%02d", 1)`), "2:not-ported", false},
		{output(`file("gone")`), "2:unreadable-file", false},
		{output(`file("logo.png")`), "2:not-ported", false},
		{output(`file(var.path)`), "2:not-ported", false},
		{"variable \"v\" {\ndefault = 1\nnullable = true\n}", "3:not-ported", false},
		{output(`jsonencode([1 / 3])`), "2:not-ported", false},
		{"variable \"region\" {}\n" + output("var.regoin"), "3:unknown-param", true},
		{"locals {\na = local.b\nb = local.a\n}", "3:cycle", false},
		{output("1 +"), "2:syntax", false},
		{"locals {}\n# comment\r" + container(), "2:syntax", false},
		{container("volumes {", "container_path = \"/a\"", "host_path = \"\"", "}", "ports {", "internal = 1", "external = 0", "}"), "", true},
		{"a = 1", "1:bad-declaration", false},
		{"# nothing", "0:bad-template", false},
		{upload("/root/.ssh/id_rsa", "var.text"), "6:shown-secret", true},
		{upload("/app.conf", `"password = ${var.p}"`), "6:shown-secret", true},
		{upload("/app.conf", "var.api_token"), "6:shown-secret", true},
		{upload("/root/.ssh/id_rsa.pub", "var.text"), "", true},
		{upload("/root/.ssh/id_rsa", "local.k") + "locals { k = var.k }\nvariable \"k\" { sensitive = true }", "", true},
	} {
		result, problems := portText(c.text)
		if got := findings(problems); got != c.want || c.isPorted != (len(result.Files) > 0) {
			t.Errorf("%s\ngot %q and %d files, want %q\n%v", c.text, got, len(result.Files), c.want, problems)
		}
		for _, d := range problems {
			if _, known := diag.Explain(d.Code); !known || d.File() != "main.tf" || strings.Contains(d.Error(), "token") && d.Code == diag.Syntax {
				t.Errorf("%s\nis badly reported: %v", c.text, d)
			}
		}
	}
}

func TestSecretsAreNotQuoted(t *testing.T) {
	for _, text := range []string{
		upload("/a", `"password=hunter2"`),
		upload("/a", `base64encode("password=hunter2")`),
		upload("/a", `jsonencode({ password = "hunter2" })`),
		"variable \"v\" {\ntype = number\nsensitive = true\ndefault = \"hunter2\"\n}",
	} {
		if _, problems := portText(text); len(problems) != 1 || !problems[0].Private || strings.Contains(problems.Error(), "hunter2") {
			t.Errorf("%s: %v", text, problems)
		}
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	const deep = 20_000
	for name, text := range map[string]string{
		"size":         strings.Repeat("# comment\n", 110_000),
		"brackets":     output(strings.Repeat("[", deep)),
		"blocks":       strings.Repeat("a {\n", deep),
		"strings":      output(strings.Repeat(`"${`, deep)),
		"negations":    output("(" + strings.Repeat("!\n", deep) + "true)"),
		"sums":         output(strings.Repeat("1 + ", deep) + "1"),
		"conditionals": output(strings.Repeat("true ? 1 : ", deep) + "1"),
		"splats":       output("a" + strings.Repeat("[*]", deep)),
		"directives":   output(`"` + strings.Repeat("%{ if true }", deep) + `"`),
		"heredoc":      output("<<E\n" + strings.Repeat("line\n", deep) + "E"),
		"exponent":     output(`"x${1e999999999}"`),
		"repetition":   output(strings.Repeat("abs(", 60) + "var.n" + strings.Repeat(")", 60)),
	} {
		if _, problems := portText(text); len(problems) != 1 || problems[0].Code != diag.Limit {
			t.Errorf("%s: %.300s", name, problems.Error())
		}
	}
}
