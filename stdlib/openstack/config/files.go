package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// rackspaceProfile is built in, as it is in the openstack client.
const rackspaceProfile = `
public-clouds:
  rackspace:
    auth:
      auth_url: https://identity.api.rackspacecloud.com/v2.0/
    identity_api_version: "2.0"
`

// readFiles lays the cloud's entry in secure.yaml over that in clouds.yaml, and
// both over their profile.
func (c *Config) readFiles(text, region string) error {
	main, secure, err := c.openFiles(text)
	if err != nil {
		return err
	}
	clouds := main.field("clouds").fields()
	if text != "" && c.name == "" && len(clouds) == 1 {
		c.name = slices.Collect(maps.Keys(clouds))[0]
	}
	entry, secrets := clouds[c.name], secure.field("clouds").field(c.name)
	if c.name == "" || !entry.exists() && !secrets.exists() {
		return c.noSuchCloud(main, slices.Sorted(maps.Keys(clouds)))
	}
	c.at = cmp.Or(entry.keyAt(), secrets.keyAt())
	profile, err := c.profile(cmp.Or(entry.field("profile"), entry.field("cloud"), secrets.field("profile")), text == "")
	if err != nil {
		return err
	}
	layers := []node{profile, entry, secrets}
	for _, layer := range layers {
		if err := c.take(layer); err != nil {
			return err
		}
	}
	return c.takeRegion(cmp.Or(secrets.field("regions"), entry.field("regions"), profile.field("regions")), region)
}

func (c *Config) openFiles(text string) (main, secure node, err error) {
	if text != "" {
		main, err = parse("clouds.yaml", []byte(text))
		return main, node{}, err
	}
	if main, err = c.open("clouds", "OS_CLIENT_CONFIG_FILE"); err != nil {
		return node{}, node{}, err
	}
	secure, err = c.open("secure", "OS_CLIENT_SECURE_FILE")
	return main, secure, err
}

// folders is the search path of the openstack client, and then the folder of
// OS_CLIENT_CONFIG_FILE, where people put the files that go with it.
func (c *Config) folders() []string {
	folders := []string{"."}
	if config := c.getenv("XDG_CONFIG_HOME"); config != "" {
		folders = append(folders, filepath.Join(config, "openstack"))
	}
	if home := c.getenv("HOME"); home != "" {
		folders = append(folders, filepath.Join(home, ".config", "openstack"))
	}
	folders = append(folders, "/etc/openstack")
	if path := trim(c.getenv("OS_CLIENT_CONFIG_FILE")); path != "" {
		folders = append(folders, filepath.Dir(path))
	}
	return folders
}

// open reads the file that the variable names, or else the first with that base
// name on the search path. Without either, the node does not exist.
func (c *Config) open(base, variable string) (node, error) {
	if path := trim(c.getenv(variable)); path != "" {
		data, err := source.ReadFile(path)
		if err != nil {
			return node{}, diag.Errorf(Code, source.Range{}, "cannot read %s, which %s names: %v", path, variable, err).
				WithHint("correct %s or unset it", variable)
		}
		return parse(path, data)
	}
	for _, folder := range c.folders() {
		for _, extension := range []string{".yaml", ".yml", ".json"} {
			path := filepath.Join(folder, base+extension)
			switch data, err := source.ReadFile(path); {
			case err == nil:
				return parse(path, data)
			case !errors.Is(err, fs.ErrNotExist):
				return node{}, diag.Errorf(Code, source.Range{}, "cannot read %s: %v", path, err).
					WithHint("make it readable, or name another file with %s", variable)
			}
		}
	}
	return node{}, nil
}

func (c *Config) noSuchCloud(main node, names []string) error {
	nowhere := source.Range{}
	switch {
	case c.name == "" && len(names) > 0:
		return diag.Errorf(Code, nowhere, "no cloud is chosen").
			WithHint("give --os-cloud or set OS_CLOUD; in %s %s", main.file.Path, diag.Choices(names, "clouds"))
	case c.name == "":
		return diag.Errorf(Code, nowhere, "there are no credentials for a cloud: neither OS_CLOUD nor OS_AUTH_URL is set").
			WithHint("source an openrc, name an entry of clouds.yaml with --os-cloud, or try the simulator with --sim")
	case main.file == nil:
		return diag.Errorf(Code, nowhere, "cloud %q is not defined: there is no clouds.yaml in %s", c.name, strings.Join(c.folders(), ", ")).
			WithHint("put one there, or set OS_CLIENT_CONFIG_FILE to its path")
	case len(names) == 0:
		return diag.Errorf(Code, main.at(), "%s defines no clouds", main.file.Path).
			WithHint("put %q, indented, under a line that says clouds:", c.name+":")
	}
	return diag.Errorf(Code, main.field("clouds").keyAt(), "there is no cloud %q", c.name).
		WithHint("%s", diag.Suggest(c.name, names, "clouds"))
}

func (c *Config) profile(name node, search bool) (node, error) {
	if name.text() == "" {
		return node{}, nil
	}
	var public node
	if search {
		var err error
		if public, err = c.open("clouds-public", "OS_CLIENT_VENDOR_FILE"); err != nil {
			return node{}, err
		}
	}
	builtIn, err := parse("the built-in profile", []byte(rackspaceProfile))
	for _, file := range []node{public, builtIn} {
		if profile := file.field("public-clouds").field(name.text()); profile.exists() {
			return profile, err
		}
	}
	return node{}, diag.Errorf(Code, name.at(), "there is no profile %q", name.text()).
		WithHint("only rackspace is built in: define it in clouds-public.yaml, or give auth_url in its place")
}

// take adds the settings of a cloud's entry. Those under auth share one
// namespace with the rest, as they do in an openrc.
func (c *Config) take(entry node) error {
	for _, section := range []node{entry, entry.field("auth")} {
		if section.exists() && !section.isMap() && !section.isNull() {
			return diag.Errorf(Code, section.at(), "%s must hold keys with values", section.key.Value).
				WithHint("put each on an indented line of its own, with a space after the colon")
		}
		for key, field := range section.fields() {
			key = strings.ReplaceAll(key, "-", "_")
			if field.isMistakenForYAML() && isSecret(key) {
				return diag.Errorf(Code, field.at(), "%s starts with a character that has a meaning in YAML", key).
					WithHint("put it in quotes")
			}
			if field.text() != "" || c.settings[key].Text == "" {
				c.settings[key] = Setting{Text: field.text(), Name: key, At: field.at()}
			}
		}
	}
	return nil
}

func isSecret(key string) bool {
	return slices.Contains([]string{"password", "api_key", "application_credential_secret", "token"}, key)
}

// takeRegion settles the region, by default the first listed, and adds the
// values that the list gives for it.
func (c *Config) takeRegion(regions node, chosen string) error {
	chosen = cmp.Or(chosen, c.settings["region_name"].Text)
	for _, region := range regions.items() {
		name := cmp.Or(region.field("name"), region)
		if chosen == "" {
			chosen = name.text()
			c.settings["region_name"] = Setting{Text: chosen, Name: "regions", At: name.at()}
		}
		if name.text() == chosen {
			return c.take(region.field("values"))
		}
	}
	return nil
}
