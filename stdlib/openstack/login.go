package openstack

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	tokens2 "github.com/gophercloud/gophercloud/v2/openstack/identity/v2/tokens"
	tokens3 "github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/openstack/config"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// identity is what a login tells.
type identity struct {
	token, projectID string
	// defaultRegion is Rackspace's.
	defaultRegion string
	roles         []string
	catalog       []endpoint
}

// keystone logs in, with a client of its own that carries no token.
type keystone struct {
	rest.Service
	config      *config.Config
	credentials config.Credentials
}

func newKeystone(provider *gophercloud.ProviderClient, settings *config.Config, credentials config.Credentials) *keystone {
	version := "/v3/"
	if credentials.V2 {
		version = "/v2.0/"
	}
	client := gophercloud.ServiceClient{
		ProviderClient: &gophercloud.ProviderClient{HTTPClient: provider.HTTPClient, UserAgent: provider.UserAgent},
		Endpoint:       credentials.Base + version,
	}
	return &keystone{Service: rest.Service{Name: "Keystone", Client: client}, config: settings, credentials: credentials}
}

func (k *keystone) logIn(ctx context.Context) (identity, error) {
	call := rest.Call{
		What:       "log in to " + k.config.Describe(),
		Repeatable: true,
		Quotes:     value.String(k.credentials.Secret.Text).Secret(),
	}
	var who identity
	err := k.Run(ctx, call, func(ctx context.Context) (err error) {
		if k.credentials.V2 {
			who, err = k.logInV2(ctx)
		} else {
			who, err = k.logInV3(ctx)
		}
		if err == nil && who.token == "" {
			return errors.New("the reply has no token")
		}
		return err
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return who, err
	case err != nil:
		return who, k.explain(err)
	case who.projectID == "":
		project := k.config.Get("project_name")
		return who, project.Errorf("the login to %s is not for any project", k.config.Describe()).WithHint("set %s", project.Name)
	}
	return who, nil
}

func (k *keystone) logInV3(ctx context.Context) (identity, error) {
	options := k.credentials.Options
	var result gophercloud.Result
	if options.TokenID != "" && *options.Scope == (gophercloud.AuthScope{}) {
		// With no project named, the token is used as it is.
		client := k.Client
		client.MoreHeaders = map[string]string{"X-Auth-Token": options.TokenID}
		result = tokens3.Get(ctx, &client, options.TokenID).Result
	} else {
		result = tokens3.Create(ctx, &k.Client, &options).Result
	}
	var reply struct {
		Project tokens3.Project
		Roles   []tokens3.Role
		Catalog []tokens3.CatalogEntry
	}
	err := result.ExtractIntoStructPtr(&reply, "token")
	who := identity{token: result.Header.Get("X-Subject-Token"), projectID: reply.Project.ID}
	for _, role := range reply.Roles {
		who.roles = append(who.roles, role.Name)
	}
	for _, entry := range reply.Catalog {
		for _, e := range entry.Endpoints {
			who.catalog = append(who.catalog, endpoint{entry.Type, entry.Name, cmp.Or(e.RegionID, e.Region), e.Interface, e.URL})
		}
	}
	return who, err
}

// v2Login adds Rackspace's API key to what gophercloud can log in with.
type v2Login struct {
	gophercloud.AuthOptions
	apiKey string
}

func (l v2Login) ToTokenV2CreateMap() (map[string]any, error) {
	if l.apiKey == "" {
		return l.AuthOptions.ToTokenV2CreateMap()
	}
	auth := map[string]any{"RAX-KSKEY:apiKeyCredentials": map[string]string{"username": l.Username, "apiKey": l.apiKey}}
	// An account's name is its number too.
	if tenant := cmp.Or(l.TenantID, l.TenantName); tenant != "" {
		auth["tenantId"] = tenant
	}
	return map[string]any{"auth": auth}, nil
}

func (k *keystone) logInV2(ctx context.Context) (identity, error) {
	var reply struct {
		Token struct {
			ID     string
			Tenant struct{ ID string }
		}
		User struct {
			Roles         []tokens2.Role
			DefaultRegion string `json:"RAX-AUTH:defaultRegion"`
		}
		ServiceCatalog []tokens2.CatalogEntry
	}
	err := tokens2.Create(ctx, &k.Client, v2Login{k.credentials.Options, k.credentials.APIKey}).ExtractIntoStructPtr(&reply, "access")
	who := identity{token: reply.Token.ID, projectID: reply.Token.Tenant.ID, defaultRegion: reply.User.DefaultRegion}
	for _, role := range reply.User.Roles {
		who.roles = append(who.roles, role.Name)
	}
	for _, entry := range reply.ServiceCatalog {
		for _, e := range entry.Endpoints {
			for face, address := range map[string]string{"public": e.PublicURL, "internal": e.InternalURL, "admin": e.AdminURL} {
				if address != "" {
					who.catalog = append(who.catalog, endpoint{entry.Type, entry.Name, e.Region, face, address})
				}
			}
		}
	}
	return who, err
}

// explain blames a failed login on the setting that is most likely at fault.
func (k *keystone) explain(err error) error {
	failure, _ := errors.AsType[*rest.Failure](err)
	address, secret, options := k.credentials.URL, k.credentials.Secret, k.credentials.Options
	refused := failure.Status == http.StatusUnauthorized || failure.Status == http.StatusNotFound && strings.Contains(err.Error(), "Credential")
	switch {
	case failure.Untrusted:
		return address.Errorf("%v", err).WithHint("if the cloud has a private CA, set %s to the file with its certificate", k.config.Get("cacert").Name)
	case refused && options.TokenID != "":
		return secret.Errorf("%v", err).WithHint("a token cannot be renewed: give a new one in %s, or use an application credential", secret.Name)
	case refused && options.ApplicationCredentialSecret != "":
		return secret.Errorf("%v", err).WithHint("check %s, and that the credential exists and has not expired", secret.Name)
	case refused:
		return secret.Errorf("%v", err).WithHint("check %s, and the names of the user, the project and their domains", secret.Name)
	case failure.Status == http.StatusBadRequest || failure.Status == http.StatusForbidden:
		return address.Errorf("%v", err).WithHint("check the user and the project")
	case failure.Status >= http.StatusInternalServerError || failure.Report.RetryAfter > 0:
		return err
	}
	return address.Errorf("%v", err).WithHint("check that %s is the cloud's identity endpoint, and that this machine can reach it", address.Name)
}
