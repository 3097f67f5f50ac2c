package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/stackc/stackc/compiler/diag"
)

const cloudsYAML = `shared: &shared
  auth_url: http://keystone.invalid:5000/v3/
  username: ada
clouds:
  prod:
    auth:
      <<: *shared
      password: 0123
      project_id: 00000000000000000000000000001e10
    regions:
      - one
      - name: two
        values: {interface: internalURL}
  rax:
    profile: rackspace
    auth: {username: ada}
`

// load reads settings in a folder that has the files, keyed by path, and no others.
func load(t *testing.T, selection Selection, files, variables map[string]string) (*Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	selection.Getenv = func(name string) string { return variables[name] }
	return Load(selection)
}

func credentials(t *testing.T, selection Selection, files, variables map[string]string) (*Config, Credentials) {
	t.Helper()
	c, err := load(t, selection, files, variables)
	if err != nil {
		t.Fatal(err)
	}
	login, err := c.Credentials()
	if err != nil {
		t.Fatal(err)
	}
	return c, login
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cloudsYAML)
	for _, text := range []string{cloudsYAML, "\ufeff" + cloudsYAML, strings.ReplaceAll(cloudsYAML, "\n", "\r\n"), utf16, strings.TrimSpace(cloudsYAML)} {
		c, login := credentials(t, Selection{Name: "prod"}, map[string]string{"clouds.yaml": text}, nil)
		got := strings.Join([]string{login.Base, login.Options.Username, login.Options.Password, login.Options.TenantID, c.Get("region_name").Text}, " ")
		if got != "http://keystone.invalid:5000 ada 0123 00000000000000000000000000001e10 one" {
			t.Errorf("%q gave %s", text[:10], got)
		}
	}
}

func TestLayers(t *testing.T) {
	files := map[string]string{"home/.config/openstack/clouds.yml": cloudsYAML, "secure.yaml": "clouds: {rax: {auth: {api_key: k}}, prod: {auth: {password: p}}}"}
	c, login := credentials(t, Selection{Region: "two"}, files, map[string]string{"HOME": "home", "OS_CLOUD": "prod", "OS_REGION_NAME": "one", "OS_USERNAME": "bob"})
	if login.Options.Password != "p" || login.Options.Username != "ada" || c.Interface("compute") != "internal" {
		t.Errorf("got %+v with interface %s", login.Options, c.Interface("compute"))
	}
	_, login = credentials(t, Selection{Name: "rax"}, files, map[string]string{"HOME": "home"})
	if login.APIKey != "k" || !login.V2 || login.Base != "https://identity.api.rackspacecloud.com" {
		t.Errorf("the rackspace profile gave %+v", login)
	}
	files = map[string]string{"x/c.yaml": "clouds: {c: {profile: p, auth: {token: t}}}", "x/clouds-public.yaml": "public-clouds: {p: {auth: {auth_url: 'http://p.invalid'}}}"}
	if _, login = credentials(t, Selection{Name: "c"}, files, map[string]string{"OS_CLIENT_CONFIG_FILE": "x/c.yaml"}); login.Base != "http://p.invalid" {
		t.Errorf("a profile of one's own gave %+v", login)
	}
}

func TestAmbientPassword(t *testing.T) {
	const text = "clouds: {c: {auth: {auth_url: 'http://a.invalid/v3', username: ada}}}"
	for _, test := range []struct{ inline, authURL, want string }{{"", "", "p"}, {"", "http://a.invalid", "p"}, {"", "http://b.invalid", ""}, {text, "", ""}} {
		c, err := load(t, Selection{Name: "c", CloudsYAML: test.inline}, map[string]string{"clouds.yaml": text},
			map[string]string{"OS_PASSWORD": "p", "OS_AUTH_URL": test.authURL})
		if err != nil || c.Get("password").Text != test.want {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}

func TestProblems(t *testing.T) {
	const head = "clouds:\n  c:\n    auth:\n      auth_url: http://a.invalid\n      username: ada\n"
	for text, want := range map[string]string{
		"clouds:\n  cc: {}\n  d: {}":                                    `clouds.yaml:1:1: there is no cloud "c"; the clouds are: cc, d`,
		"c:\n  auth: {password: s3cr3t}":                                "clouds.yaml:1:1: clouds.yaml defines no clouds",
		"":                                                              "defines no clouds",
		"clouds:\n  c:":                                                 `clouds.yaml:2:3: cloud "c" has no auth_url; add it under auth`,
		"clouds:\n  c:\n    auth: s3cr3t":                               "clouds.yaml:3:11: auth must hold keys",
		"clouds: &a\n  <<: *a":                                          "defines no clouds",
		head:                                                            `clouds.yaml:2:3: cloud "c" has no password`,
		head + "      password: #s3cr3t":                                `clouds.yaml:6:16: cloud "c" has no password; add it under auth, in quotes`,
		head + "      password: !s3cr3t":                                "clouds.yaml:6:17: password starts with a character that has a meaning in YAML",
		head + "      password: {s3cr3t}":                               "put it in quotes",
		head + "      password: *s3cr3t":                                "clouds.yaml:6:17: this alias names no anchor",
		head + "      password: 's3cr3t":                                "clouds.yaml:6:17: this quote is never closed",
		head + "      password:s3cr3t\n":                                "clouds.yaml:6:7: this line is not a key",
		head + "\tpassword: s3cr3t":                                     "tab",
		head + "      password: s3cr3t\xff":                             "clouds.yaml:6:23: the file is not UTF-8",
		head + "    auth_type: v3oidcpassword":                          `clouds.yaml:6:16: stackc cannot log in with auth_type "v3oidcpassword"`,
		head + "    profile: nowhere":                                   `clouds.yaml:6:14: there is no profile "nowhere"`,
		head + "      application_credential_id: x":                     "has no application_credential_secret",
		head + "      password: s3cr3t\n    cacert: missing.pem":        "clouds.yaml:7:13: cannot read missing.pem, which cacert names",
		head + "      password: s3cr3t\n    cacert: clouds.yaml":        "has no certificate in it",
		head + "      password: s3cr3t\n    cert: clouds.yaml":          "are not a certificate and its key",
		"clouds: {c: {auth: {auth_url: 'https://a:s3cr3t@a.invalid'}}}": "auth_url is not a URL",
		"clouds: {c: {auth: {auth_url: a.invalid, password: s3cr3t}}}":  "clouds.yaml:1:31: auth_url is not a URL",
	} {
		c, err := load(t, Selection{Name: "c"}, map[string]string{"clouds.yaml": text}, nil)
		if err == nil {
			_, err = c.Credentials()
		}
		if err == nil {
			_, err = c.TLS()
		}
		problem, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || !strings.Contains(err.Error(), want) || problem.Hint == "" {
			t.Errorf("%q gave %v, want %s", text, err, want)
		} else if strings.Contains(err.Error()+problem.Range.File.Text, "s3cr3t") {
			t.Errorf("%q gave away its secret: %v in %q", text, err, problem.Range.File.Text)
		}
	}
}

func TestNothingChosen(t *testing.T) {
	for want, variables := range map[string]map[string]string{
		"no cloud is chosen; give --os-cloud or set OS_CLOUD; in clouds.yaml the clouds are: prod, rax": nil,
		"cannot read absent.yaml, which OS_CLIENT_CONFIG_FILE names":                                    {"OS_CLIENT_CONFIG_FILE": "absent.yaml"},
		"neither OS_CLOUD nor OS_AUTH_URL is set":                                                       {"OS_CLIENT_CONFIG_FILE": os.DevNull},
	} {
		if _, err := load(t, Selection{}, map[string]string{"clouds.yaml": cloudsYAML}, variables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
