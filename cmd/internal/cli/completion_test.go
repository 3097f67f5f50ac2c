package cli

import (
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	for _, test := range []struct{ shell, line, want string }{
		{"bash", "stackc de", "deploy destroy"},
		{"bash", "stackc help val", "validate"},
		{"bash", "stackc state  re", "rekey"},
		{"bash", "stackc deploy a.kdsl --rol", "--rollback"},
		{"bash", "stackc deploy ", ""},
		{"bash", "stackc deploy -e pr", ""},
		{"bash", "stackc deploy --sim=r", "rackspace"},
		{"bash", "stackc deploy --sim ", ""},
		{"bash", "stackc validate --sim=", ""},
		{"bash", "stackc sim serve --sim ", "openstack rackspace"},
		{"bash", "stackc recover a.kdsl --leftovers ", "keep delete"},
		{"bash", "stackc graph --format ", "dot html mermaid"},
		{"bash", "stackc validate --format=s", "sarif"},
		{"bash", "stackc explain OS::Nova::Ser", "Server ServerGroup"},
		{"bash", "stackc completion ", "bash zsh fish"},
		{"bash", "stackc nothing ", ""},
		{"bash", "", ""},
		{"zsh", "stackc explain OS::Nova::Key", `OS\:\:Nova\:\:KeyPair`},
		{"zsh", "stackc ver", "version:Print the version."},
		{"fish", "stackc ver", "version\tPrint the version."},
		{"fish", "stackc deploy --sim=r", "--sim=rackspace"},
	} {
		var got []string
		for _, o := range complete(test.line) {
			got = append(got, o.forShell(test.shell))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s, %q: got %q, want %q", test.shell, test.line, got, test.want)
		}
	}
}

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	for all := commands(); len(all) > 0; all = append(all[1:], all[0].subcommands...) {
		if c := all[0]; c.subcommands == nil && !strings.Contains(c.example, "stackc "+c.name) {
			t.Errorf("the example of %s is %q", c.name, c.example)
		}
	}
}

func TestEveryTopicIsExplained(t *testing.T) {
	for _, topic := range newReference().topics() {
		var out, problems strings.Builder
		status := Run(Process{Args: []string{"explain", topic}, Stdout: &out, Stderr: &problems, Getenv: func(string) (string, bool) { return "", false }})
		if _, text, _ := strings.Cut(strings.TrimSpace(out.String()), "\n"); status != 0 || text == "" || !strings.Contains(out.String(), topic) {
			t.Errorf("%s: %s%s", topic, &out, &problems)
		}
	}
}
