// Package config reads where a cloud is and how to log in to it, from
// clouds.yaml or from the OS_* variables of an openrc. gophercloud's own readers
// reject an ordinary openrc and know nothing of Rackspace.
//
// Every error is a *diag.Diagnostic, and holds no secret even in its source.
package config

import (
	"cmp"
	"strings"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// Code is the code of every problem with a cloud's settings or with logging in.
const Code diag.Code = "cloud-settings"

// Selection says which settings to read.
type Selection struct {
	// Name is the entry of clouds.yaml. By default it is OS_CLOUD, and without
	// that the settings are the OS_* variables themselves.
	Name   string
	Region string
	Getenv func(string) string
	// CloudsYAML, if set, is the whole configuration: no file is searched for
	// and no variable is read.
	CloudsYAML string
}

// Config is the settings of one cloud.
type Config struct {
	// name is empty for settings from the environment.
	name string
	// at is the cloud's name in clouds.yaml.
	at       source.Range
	settings map[string]Setting
	getenv   func(string) string
}

// Setting is one value, as it was typed.
type Setting struct {
	Text string
	// Name is the key, variable or flag that gave it.
	Name string
	At   source.Range
}

// Errorf returns a diagnostic about the setting.
func (s Setting) Errorf(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(Code, s.At, format, args...)
}

// Load reads the selected settings. It checks only that they can be read.
func Load(selection Selection) (*Config, error) {
	getenv := selection.Getenv
	if getenv == nil || selection.CloudsYAML != "" {
		getenv = func(string) string { return "" }
	}
	c := &Config{name: cmp.Or(selection.Name, trim(getenv("OS_CLOUD"))), settings: map[string]Setting{}, getenv: getenv}
	region := c.variable("region_name")
	if selection.Region != "" {
		region = Setting{Text: selection.Region, Name: "--os-region-name"}
	}
	if c.name != "" || c.variable("auth_url").Text == "" {
		if err := c.readFiles(selection.CloudsYAML, region.Text); err != nil {
			return nil, err
		}
	}
	if region.Text != "" {
		c.settings["region_name"] = region
	}
	return c, nil
}

// trim removes what an openrc saved with CRLF leaves at the end of each value.
func trim(text string) string { return strings.TrimSuffix(text, "\r") }

func (c *Config) variable(key string) Setting {
	name := "OS_" + strings.ToUpper(key)
	if text := trim(c.getenv(name)); text != "" {
		return Setting{Text: text, Name: name}
	}
	return Setting{}
}

// Get returns the first of the keys that is set, or else an empty setting that
// says where the first belongs.
func (c *Config) Get(keys ...string) Setting {
	for _, key := range keys {
		if setting := c.settings[key]; setting.Text != "" {
			return setting
		}
	}
	for _, key := range keys {
		if setting := c.variable(key); setting.Text != "" && c.takesVariable(key) {
			return setting
		}
	}
	if c.name == "" {
		return Setting{Name: "OS_" + strings.ToUpper(keys[0])}
	}
	return Setting{Name: keys[0], At: cmp.Or(c.settings[keys[0]].At, c.at)}
}

// takesVariable lets the environment fill in what people keep out of
// clouds.yaml, unless it was set up by the openrc of another cloud.
func (c *Config) takesVariable(key string) bool {
	if c.name == "" {
		return true
	}
	switch key {
	case "password", "api_key", "application_credential_secret", "cacert", "cert", "key":
		ambient := c.variable("auth_url").Text
		return ambient == "" || withoutVersion(ambient) == withoutVersion(c.settings["auth_url"].Text)
	}
	return false
}

// Describe names the settings, for a message.
func (c *Config) Describe() string {
	if c.name == "" {
		return "the cloud in the OS_* variables"
	}
	return "cloud \"" + c.name + "\""
}

// Interface returns which of a service's endpoints to use: public, internal or admin.
func (c *Config) Interface(service string) string {
	setting := c.Get(service+"_interface", "interface", "endpoint_type")
	return cmp.Or(strings.TrimSuffix(strings.ToLower(setting.Text), "url"), "public")
}

// Override returns the URL to use for a service in place of the catalog's, or "".
func (c *Config) Override(service string) (string, error) {
	setting := c.Get(service + "_endpoint_override")
	if setting.Text == "" {
		return "", nil
	}
	return setting.Text, checkURL(setting)
}
