package config

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/stackc/stackc/compiler/diag"
)

// Credentials are what to log in with, and where.
type Credentials struct {
	// Base is the identity endpoint without a version or a final slash.
	Base string
	// V2 chooses Identity v2.0 over v3.
	V2 bool
	// Options hold exactly what the one way of logging in needs.
	Options gophercloud.AuthOptions
	// APIKey is Rackspace's, and goes with Options.Username.
	APIKey string

	// URL and Secret are the settings to blame if the login fails.
	URL, Secret Setting
}

type method uint8

const (
	byPassword method = iota
	byToken
	byApplicationCredential
	byAPIKey
)

// Credentials checks that the settings are enough to log in with.
func (c *Config) Credentials() (Credentials, error) {
	address := c.Get("auth_url")
	if err := cmp.Or(c.require(address), checkURL(address)); err != nil {
		return Credentials{}, err
	}
	by, err := c.method()
	if err != nil {
		return Credentials{}, err
	}
	login := Credentials{Base: withoutVersion(address.Text), V2: c.isV2(by), URL: address}
	switch by {
	case byPassword:
		login.Secret = c.Get("password")
		login.Options.Password, err = login.Secret.Text, c.user(&login)
	case byToken:
		login.Secret = c.Get("token", "auth_token")
		login.Options.TokenID = strings.TrimSpace(login.Secret.Text)
	case byApplicationCredential:
		login.Secret = c.Get("application_credential_secret")
		login.Options.ApplicationCredentialSecret, err = login.Secret.Text, c.application(&login)
	case byAPIKey:
		login.Secret = c.Get("api_key")
		login.APIKey, err = login.Secret.Text, c.user(&login)
	}
	c.scope(&login)
	return login, cmp.Or(err, c.require(login.Secret))
}

func (c *Config) method() (method, error) {
	switch kind := c.Get("auth_type", "auth_plugin"); strings.ToLower(kind.Text) {
	case "password", "v2password", "v3password", "rackspace_password":
		return byPassword, nil
	case "token", "v2token", "v3token", "rackspace_token":
		return byToken, nil
	case "v3applicationcredential", "applicationcredential":
		return byApplicationCredential, nil
	case "rackspace_apikey":
		return byAPIKey, nil
	case "":
	default:
		known := []string{"password", "token", "v3applicationcredential", "rackspace_apikey"}
		return 0, kind.Errorf("stackc cannot log in with %s %q", kind.Name, kind.Text).
			WithHint("%s", diag.Suggest(kind.Text, known, "types that it can use"))
	}
	switch {
	case c.Get("application_credential_id", "application_credential_name").Text != "":
		return byApplicationCredential, nil
	case c.Get("password").Text != "":
		return byPassword, nil
	case c.Get("api_key").Text != "":
		return byAPIKey, nil
	case c.Get("token", "auth_token").Text != "":
		return byToken, nil
	}
	return byPassword, nil
}

// isV2 spends no request on asking: a cloud that says nothing has v3.
func (c *Config) isV2(by method) bool {
	kind := strings.ToLower(c.Get("auth_type", "auth_plugin").Text)
	address := strings.TrimRight(c.Get("auth_url").Text, "/")
	switch {
	case by == byAPIKey, strings.HasPrefix(kind, "v2"), strings.HasPrefix(kind, "rackspace"):
		return true
	case by == byApplicationCredential, strings.HasPrefix(kind, "v3"), strings.HasSuffix(address, "/v3"):
		return false
	}
	return strings.HasSuffix(address, "/v2.0") || strings.HasPrefix(c.Get("identity_api_version").Text, "2")
}

func (c *Config) user(login *Credentials) error {
	if id := c.Get("user_id").Text; id != "" && !login.V2 {
		login.Options.UserID = id
		return nil
	}
	name := c.Get("username", "user_name")
	login.Options.Username = name.Text
	login.Options.DomainID, login.Options.DomainName = c.domain("user", "project")
	return c.require(name)
}

func (c *Config) application(login *Credentials) error {
	id, name := c.Get("application_credential_id"), c.Get("application_credential_name")
	if id.Text != "" || name.Text == "" {
		login.Options.ApplicationCredentialID = id.Text
		return c.require(id)
	}
	login.Options.ApplicationCredentialName = name.Text
	return c.user(login)
}

// scope names the project by id or by name, never both, though an openrc has both.
func (c *Config) scope(login *Credentials) {
	scope := &gophercloud.AuthScope{ProjectID: c.Get("project_id", "tenant_id").Text}
	if name := c.Get("project_name", "tenant_name").Text; scope.ProjectID == "" && name != "" {
		scope.ProjectName = name
		scope.DomainID, scope.DomainName = c.domain("project", "user")
	}
	login.Options.Scope, login.Options.TenantID, login.Options.TenantName = scope, scope.ProjectID, scope.ProjectName
}

// domain returns the id or the name of the user's or the project's domain.
// Where only one of them is given, the two most often share it.
func (c *Config) domain(own, other string) (id, name string) {
	for _, prefix := range []string{own + "_", "", "default_", other + "_"} {
		if id := c.Get(prefix + "domain_id").Text; id != "" {
			return id, ""
		}
		if name := c.Get(prefix + "domain_name").Text; name != "" {
			return "", name
		}
	}
	return cmp.Or(c.Get("default_domain").Text, "default"), ""
}

func (c *Config) require(setting Setting) error {
	switch {
	case setting.Text != "":
		return nil
	case c.name == "":
		return setting.Errorf("%s is not set", setting.Name).WithHint("export it, or source the cloud's openrc")
	}
	return setting.Errorf("%s has no %s", c.Describe(), setting.Name).WithHint("add it under auth, in quotes")
}

func checkURL(setting Setting) error {
	address, err := url.Parse(setting.Text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || address.User != nil {
		return setting.Errorf("%s is not a URL that stackc can use", setting.Name).
			WithHint("write it as https://HOST:PORT/PATH, with no user or password in it")
	}
	return nil
}

func withoutVersion(address string) string {
	address = strings.TrimRight(address, "/")
	return strings.TrimSuffix(strings.TrimSuffix(address, "/v3"), "/v2.0")
}
