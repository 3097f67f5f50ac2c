package sim

import (
	"encoding/json"
	"net/http"
	"strings"
)

func rackspaceLogin(c *call) (reply, *problem) {
	var body struct {
		Auth struct {
			Key                  *struct{ Username, APIKey string }   `json:"RAX-KSKEY:apiKeyCredentials"`
			Password             *struct{ Username, Password string } `json:"passwordCredentials"`
			TenantID, TenantName string
		}
	}
	err := json.Unmarshal(c.body, &body)
	auth, login := body.Auth, c.Credentials()
	switch tenant := auth.TenantID + auth.TenantName; {
	case err != nil || (auth.Key == nil) == (auth.Password == nil):
		return reply{}, badRequest("Invalid json request body")
	case auth.TenantID != "" && auth.TenantName != "":
		return reply{}, badRequest("Invalid request. Specify tenantId OR tenantName, not both.")
	case auth.Key != nil && (auth.Key.Username != login.Username || auth.Key.APIKey != login.APIKey):
		return reply{}, refuse(http.StatusUnauthorized, "Username or api key is invalid.")
	case auth.Password != nil && (auth.Password.Username != login.Username || auth.Password.Password != login.Password):
		return reply{}, refuse(http.StatusUnauthorized, "Unable to authenticate user with credentials provided.")
	case tenant != "" && tenant != c.project:
		return reply{}, refuse(http.StatusUnauthorized, "Tenant with Name/Id: '%s' is not valid for User '%s'", tenant, login.Username)
	}
	roles := []object{{"name": "compute:default"}}
	if c.config.Managed {
		roles = append(roles, object{"name": "rax_managed"})
	}
	if c.config.RackConnect != "" {
		roles = append(roles, object{"name": "rack_connect"})
	}
	id, expires := c.issueToken()
	return ok(object{"access": object{
		"token": object{
			"id": id, "expires": expires.UTC().Format("2006-01-02T15:04:05.000Z"),
			"tenant": object{"id": c.project, "name": c.project},
		},
		"user":           object{"id": login.UserID, "name": login.Username, "RAX-AUTH:defaultRegion": login.Region, "roles": roles},
		"serviceCatalog": c.rackspaceCatalog(),
	}})
}

// rackspaceCatalog begins with first-generation compute, which serves nothing,
// so that a client which picks by type alone fails.
func (c *Cloud) rackspaceCatalog() []object {
	entry := func(name string, service Service) object {
		var endpoints []object
		for _, r := range c.regions {
			endpoints = append(endpoints, object{"region": r.name, "tenantId": c.project, "publicURL": c.url + endpoint{r, service}.base()})
		}
		return object{"name": name, "type": service, "endpoints": endpoints}
	}
	// Only the first version of Cloud Block Storage is listed, and only the second is simulated.
	storage := entry("cloudBlockStorage", Volume)
	storage["type"] = "volume"
	for _, listed := range storage["endpoints"].([]object) {
		listed["publicURL"] = strings.Replace(listed["publicURL"].(string), "/v2/", "/v1/", 1)
	}
	return c.withSwift([]object{
		{"name": "cloudServers", "type": Compute, "endpoints": []object{{"tenantId": c.project, "publicURL": c.url + "/first-generation/v1.0/" + c.project}}},
		entry("cloudServersOpenStack", Compute),
		entry("cloudImages", Image),
		entry("cloudNetworks", Network),
		storage,
	}, entry("cloudFiles", ObjectStore))
}
