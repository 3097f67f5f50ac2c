//go:build oracle

package corpus

import (
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/eval"
	"github.com/stackc/stackc/compiler/graph"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
	"github.com/stackc/stackc/spec/shared"
	"github.com/stackc/stackc/stdlib"
	"github.com/stackc/stackc/stdlib/boot"
)

// These tests give real boot data, as it is and with a slip made in it, to the
// programs that will read it. Those only parse it: nothing in it is run.

// checkers returns the folder in which .ci/run unpacks cloud-init and systemd.
func checkers(t *testing.T) string {
	root := os.Getenv("STACKC_BOOT_CHECKERS")
	if root == "" {
		shared.Missing(t, "STACKC_BOOT_CHECKERS")
	}
	return root
}

// bootData returns the distinct texts of the corpus and the seeds that start
// with prefix, with a word for each unknown.
func bootData(t *testing.T, prefix string) []string {
	texts := map[string]bool{}
	env := stdlib.Env()
	env.Inspections = []eval.Inspection{func(resources []*graph.Node) diag.List {
		for _, node := range resources {
			for _, name := range []string{"user_data", "UserData", "config"} {
				spans := slices.Clone(node.Inputs.Get(name).Spans())
				for i := range spans {
					if spans[i].Unknown {
						spans[i] = value.Span{Text: "unknown0"}
					}
				}
				texts[value.Spans(spans...).Text()] = true
			}
		}
		return nil
	}}
	for _, s := range samples(t, func(sample) bool { return true }) {
		_, _ = compile(env, s.path(), s.environments(), compiler.Options{})
	}
	_, _ = compile(env, shared.Path(t, "seeds/corekube.yaml"), nil, compiler.Options{})
	for _, seed := range []string{"kube-master.yaml", "enable-kubelet-master.yaml"} {
		data, err := os.ReadFile(shared.Path(t, "seeds/"+seed))
		if err != nil {
			t.Fatal(err)
		}
		texts[string(data)] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(texts)), func(text string) bool { return !strings.HasPrefix(text, prefix) })
}

// slip changes the last match of a pattern.
type slip struct{ pattern, replacement string }

// withSlips adds to the texts a copy of every nth with each slip that fits.
func withSlips(texts []string, nth int, slips ...slip) []string {
	all := slices.Clone(texts)
	for j, s := range slips {
		pattern := regexp.MustCompile(s.pattern)
		for i, text := range texts {
			if matches := pattern.FindAllStringSubmatchIndex(text, -1); matches != nil && (i+j)%nth == 0 {
				last := matches[len(matches)-1]
				all = append(all, text[:last[0]]+string(pattern.ExpandString(nil, s.replacement, text, last))+text[last[1]:])
			}
		}
	}
	return all
}

func findings(text string, codes ...diag.Code) diag.List {
	return slices.DeleteFunc(boot.CheckFile(source.NewFile("data", text)), func(d *diag.Diagnostic) bool { return !slices.Contains(codes, d.Code) })
}

// agree compares stackc's findings with a program's complaint about each text.
// An error needs a complaint. Lone warnings and lone complaints must each stay under 2%.
func agree(t *testing.T, texts []string, name string, ours func(string) diag.List, theirs func(path string) string) {
	var mu sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	both, onlyOurs, onlyTheirs := 0, 0, 0
	for _, text := range texts {
		file := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		workers.Go(func() error {
			found, complaint := ours(text), theirs(file)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case len(found) > 0 && complaint != "":
				both++
			case found.HasErrors():
				t.Errorf("only stackc has an error: %v\n%.200s", found, found[0].Range.Text())
			case len(found) > 0:
				onlyOurs++
				t.Logf("only stackc: %v\n%.200s", found, found[0].Range.Text())
			case complaint != "":
				onlyTheirs++
				t.Logf("missed: %.400s", complaint)
			}
			return nil
		})
	}
	_ = workers.Wait() // no worker fails
	t.Logf("%d texts: both object to %d, only stackc to %d, only the program to %d", len(texts), both, onlyOurs, onlyTheirs)
	if max(onlyOurs, onlyTheirs)*50 >= both {
		t.Error("they differ too often")
	}
}

// complaints runs a checker, and returns the lines of its output that match.
func complaints(t *testing.T, command *exec.Cmd, pattern string) string {
	output, err := command.CombinedOutput()
	if command.ProcessState == nil || strings.Contains(string(output), "ModuleNotFoundError") {
		t.Errorf("%v: %v\n%s", command, err, output)
	}
	return strings.Join(regexp.MustCompile(`(?m)^.*(`+pattern+`).*$`).FindAllString(string(output), -1), "\n")
}

func TestOracleBash(t *testing.T) {
	isForBash := regexp.MustCompile(`^#! ?\S*[/ ](ba)?sh\b`)
	scripts := slices.DeleteFunc(bootData(t, "#!"), func(text string) bool { return !isForBash.MatchString(text) })
	t.Logf("%d scripts", len(scripts))
	texts := withSlips(scripts, 1,
		slip{`(?m)^ *fi$`, ""}, slip{`(?m)^ *done$`, ""}, slip{`; *then`, ""}, slip{`(?m)^}$`, ""}, slip{`(?m)^(echo .*)"`, "$1"}, slip{`(?m)^EOF$`, " EOF"})
	agree(t, texts, "script",
		func(text string) diag.List { return findings(text, diag.ShellSyntax) },
		func(file string) string { return complaints(t, exec.Command("bash", "-n", file), "line") })
}

func TestOracleCloudInit(t *testing.T) {
	root := checkers(t)
	configs := bootData(t, "#cloud-config")
	t.Logf("%d cloud-configs", len(configs))
	texts := withSlips(configs, 6,
		slip{`(?m)^(\w+:)`, " $1"}, slip{`(?m)^  (- )`, "\t$1"}, slip{`(?m)^( *- )path:`, "${1}pth:"}, slip{`(?m)^(runcmd:\n +- ).*`, "${1}echo a: b"})
	agree(t, texts, "user-data",
		func(text string) diag.List {
			found := findings(text, diag.CloudConfigSyntax, diag.CloudConfigValue, diag.CloudConfigKey, diag.FileEncoding)
			// This cloud-init says nothing of top-level keys that are unknown or repeated.
			return slices.DeleteFunc(found, func(d *diag.Diagnostic) bool {
				return strings.Contains(d.Message, "top-level") || strings.Contains(d.Message, "twice")
			})
		},
		func(file string) string {
			command := exec.Command("/usr/bin/python3", filepath.Join(root, "usr/bin/cloud-init"), "schema", "--config-file", file)
			command.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(root, "usr/lib/python3/dist-packages"))
			// The schema also refuses much that cloud-init takes, such as a bare 0644.
			return complaints(t, command, `not valid yaml|'pth' was unexpected|runcmd\.\d+: |not a YAML dict|encoding: `)
		})
}

// services returns the content of each service in a cloud-config.
func services(config string) []string {
	doc, _ := yamldoc.Parse(source.NewFile("", config))
	if doc == nil {
		return nil
	}
	var found []string
	for entry := range doc.Root.Value().Walk() {
		if content := entry.Get("content").Text(); content != "" && path.Ext(entry.Get("path").Text()+entry.Get("name").Text()) == ".service" {
			found = append(found, content)
		}
	}
	return found
}

func TestOracleSystemd(t *testing.T) {
	root := checkers(t)
	var units []string
	for _, config := range bootData(t, "#cloud-config") {
		units = append(units, services(config)...)
	}
	slices.Sort(units)
	units = slices.Compact(units)
	t.Logf("%d services", len(units))
	texts := withSlips(units, 2,
		slip{`\[Service]`, "[Servce]"}, slip{`\[Service]`, "[Service"}, slip{`(?m)^ExecStart=`, "ExecStrat="}, slip{`(?m)^ExecStartPre=`, "ExecStart="},
		slip{`\\\n`, "\n"}, slip{`\\\n`, "\\ \n"}, slip{`(?m)^Type=.*`, "Type=once"}, slip{`(?m)^ExecStart=/`, "ExecStart="}, slip{`(?m)^Restart=`, "Type=oneshot\nRestart="})
	agree(t, texts, "a.service",
		func(text string) diag.List {
			config := "#cloud-config\nwrite_files:\n- path: /etc/systemd/system/a.service\n  content: |\n    " + strings.ReplaceAll(text, "\n", "\n    ")
			// systemd says nothing of a setting that is overridden, or of a pipe that is an argument.
			return slices.DeleteFunc(findings(config, diag.UnitSyntax, diag.UnitSetting, diag.UnitRepeat), func(d *diag.Diagnostic) bool {
				return strings.Contains(d.Message, "set twice") || strings.Contains(d.Message, "without a shell")
			})
		},
		func(file string) string {
			command := exec.Command(filepath.Join(root, "usr/bin/systemd-analyze"), "verify", "--man=no", "--recursive-errors=no", file)
			// That a program is not on this machine is no fault of the unit.
			return complaints(t, command, `Unknown (key|section)|Missing '='|outside of section|Invalid section|Failed to parse|Refusing|Unbalanced|absolute path`)
		})
}
