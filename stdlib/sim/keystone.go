package sim

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// Token returns a new token, as a login would.
func (c *Cloud) Token() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.catchUp()
	token, _ := c.issueToken()
	return token
}

// ExpireTokens ends every token issued so far.
func (c *Cloud) ExpireTokens() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.tokens)
}

func (c *Cloud) issueToken() (token string, expires time.Time) {
	token = "gAAAAA" + rand.Text()
	c.tokens[token] = c.now.Add(cmp.Or(c.config.TokenLifetime, 24*time.Hour))
	return token, c.tokens[token]
}

func (c *Cloud) tokenValid(token string) bool { return c.tokens[token].After(c.now) }

// reference names a user, a project or a domain.
type reference struct {
	ID, Name, Password string
	Domain             *reference
}

// check accepts the id, or the name within the cloud's one domain.
func (r *reference) check(what, id, name string, login Credentials) *problem {
	switch {
	case r == nil || r.ID == "" && r.Name == "":
		return badRequest("Expecting to find id or name in %s.", what)
	case r.ID == id:
		return nil
	case r.ID != "":
		return errUnauthorized()
	case what != "domain" && r.Domain == nil:
		return badRequest("Expecting to find domain in %s.", what)
	case !strings.EqualFold(r.Name, name):
		return errUnauthorized()
	case what == "domain":
		return nil
	}
	return r.Domain.check("domain", login.DomainID, login.DomainName, login)
}

type keystoneAuth struct {
	Identity struct {
		Methods     []string
		Password    struct{ User *reference }
		Token       struct{ ID string }
		Application struct {
			ID, Name, Secret string
			User             *reference
		} `json:"application_credential"`
	}
	Scope *struct{ Project *reference }
}

// verify checks who the caller is, and reports whether the token is for the project.
func (a *keystoneAuth) verify(c *call) (scoped bool, p *problem) {
	login, valid := c.Credentials(), false
	switch identity := a.Identity; identity.Methods[0] {
	case "password":
		p = identity.Password.User.check("user", login.UserID, login.Username, login)
		valid = p == nil && identity.Password.User.Password == login.Password
	case "token":
		valid = c.tokenValid(identity.Token.ID)
	case "application_credential":
		return true, a.verifyApplication(login)
	}
	switch {
	case !valid:
		return false, cmp.Or(p, errUnauthorized())
	case a.Scope == nil:
		return false, nil
	case a.Scope.Project == nil:
		return false, errUnauthorized()
	}
	return true, a.Scope.Project.check("project", login.ProjectID, login.ProjectName, login)
}

func (a *keystoneAuth) verifyApplication(login Credentials) *problem {
	credential := a.Identity.Application
	known := credential.ID == login.ApplicationCredentialID
	if credential.ID == "" {
		if p := credential.User.check("user", login.UserID, login.Username, login); p != nil {
			return p
		}
		known = credential.Name == login.ApplicationCredentialName
	}
	switch {
	case !known && credential.ID != "":
		return notFound("Could not find Application Credential: %s.", credential.ID)
	case !known || credential.Secret != login.ApplicationCredentialSecret:
		return errUnauthorized()
	case a.Scope != nil:
		return refuse(http.StatusUnauthorized, "Error authenticating with application credential: Application credentials cannot request a scope.")
	}
	return nil
}

func keystoneLogin(c *call) (reply, *problem) {
	var body struct{ Auth keystoneAuth }
	if json.Unmarshal(c.body, &body) != nil || len(body.Auth.Identity.Methods) == 0 {
		return reply{}, badRequest("Expecting to find identity in auth.")
	}
	scoped, p := body.Auth.verify(c)
	if p != nil {
		return reply{}, p
	}
	const layout = "2006-01-02T15:04:05.000000Z"
	login := c.Credentials()
	domain := object{"id": login.DomainID, "name": login.DomainName}
	id, expires := c.issueToken()
	token := object{
		"methods":    body.Auth.Identity.Methods,
		"user":       object{"id": login.UserID, "name": login.Username, "domain": domain},
		"issued_at":  c.now.UTC().Format(layout),
		"expires_at": expires.UTC().Format(layout),
	}
	// A token without a project comes without a catalog.
	if scoped {
		token["project"] = object{"id": login.ProjectID, "name": login.ProjectName, "domain": domain}
		token["roles"] = []object{{"id": "member", "name": "member"}}
		token["catalog"] = c.withSwift([]object{
			c.catalogEntry("keystone", Identity), c.catalogEntry("nova", Compute),
			c.catalogEntry("glance", Image), c.catalogEntry("neutron", Network), c.catalogEntry("cinderv3", Volume),
		}, c.catalogEntry("swift", ObjectStore))
	}
	c.header.Set("X-Subject-Token", id)
	return reply{http.StatusCreated, object{"token": token}}, nil
}

func (r *region) catalogEntry(name string, service Service) object {
	path := endpoint{r, service}.base()
	if service == Image || service == Network {
		path = endpoint{r, service}.root()
	}
	var endpoints []object
	for _, face := range []string{"internal", "public", "admin"} {
		endpoints = append(endpoints, object{
			"id": name + "-" + face, "interface": face, "region": r.name, "region_id": r.name, "url": r.url + path,
		})
	}
	return object{"id": name, "name": name, "type": service, "endpoints": endpoints}
}
