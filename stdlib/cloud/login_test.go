package cloud_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/stdlib/cloud"
	"github.com/stackc/stackc/stdlib/sim"
)

type openrc map[string]string

func (o openrc) cloud(authURL string) *cloud.Cloud {
	variables := maps.Clone(o)
	variables["OS_AUTH_URL"] = authURL
	return cloud.New(cloud.Options{Getenv: func(name string) string { return variables[name] }})
}

func listServers(t *testing.T, c *cloud.Cloud) error {
	d, err := c.Driver(t.Context(), serverType)
	if err == nil {
		_, err = d.List(t.Context())
	}
	return err
}

func TestWaysToLogIn(t *testing.T) {
	plain, rackspace := startSim(t, sim.Config{}), startSim(t, sim.Config{Dialect: sim.Rackspace})
	p, r := plain.Credentials(), rackspace.Credentials()
	for name, test := range map[string]struct {
		*sim.Cloud
		openrc
	}{
		"an ordinary openrc": {plain, openrc{
			"OS_USERNAME": p.Username, "OS_PASSWORD": p.Password, "OS_PROJECT_ID": p.ProjectID, "OS_PROJECT_NAME": p.ProjectName,
			"OS_USER_DOMAIN_NAME": p.DomainName, "OS_PROJECT_DOMAIN_ID": p.DomainID, "OS_REGION_NAME": p.Region, "OS_INTERFACE": "public",
		}},
		"an openrc with CRLF": {plain, openrc{"OS_USERNAME": p.Username + "\r", "OS_PASSWORD": p.Password + "\r", "OS_TENANT_NAME": p.ProjectName + "\r"}},
		"a user id":           {plain, openrc{"OS_USER_ID": p.UserID, "OS_PASSWORD": p.Password, "OS_PROJECT_ID": p.ProjectID}},
		"a token":             {plain, openrc{"OS_TOKEN": plain.Token(), "OS_PROJECT_ID": p.ProjectID}},
		"an application credential": {plain, openrc{
			"OS_AUTH_TYPE": "v3applicationcredential", "OS_PASSWORD": "left over", "OS_PROJECT_ID": p.ProjectID,
			"OS_APPLICATION_CREDENTIAL_ID": p.ApplicationCredentialID, "OS_APPLICATION_CREDENTIAL_SECRET": p.ApplicationCredentialSecret,
		}},
		"an application credential by name": {plain, openrc{
			"OS_USERNAME": p.Username, "OS_APPLICATION_CREDENTIAL_NAME": p.ApplicationCredentialName, "OS_APPLICATION_CREDENTIAL_SECRET": p.ApplicationCredentialSecret,
		}},
		"an API key":    {rackspace, openrc{"OS_USERNAME": r.Username, "OS_API_KEY": r.APIKey, "OS_REGION_NAME": strings.ToLower(r.Region)}},
		"a v2 password": {rackspace, openrc{"OS_USERNAME": r.Username, "OS_PASSWORD": r.Password, "OS_TENANT_ID": r.ProjectID, "OS_TENANT_NAME": r.ProjectName}},
	} {
		login := test.Credentials()
		test.ClearRequests()
		c := test.cloud(login.AuthURL)
		target, err := c.Target(t.Context())
		if err != nil || target.ProjectID != login.ProjectID || target.Region != login.Region || !strings.HasSuffix(target.Cloud, "/identity") {
			t.Errorf("%s gave %+v, %v", name, target, err)
		}
		if err := listServers(t, c); err != nil || len(test.Requests()) != 2 || !strings.HasPrefix(test.Requests()[1].Header.Get("User-Agent"), "stackc") {
			t.Errorf("%s: a list gave %v after %+v", name, err, test.Requests())
		}
	}
}

func TestLogsInAgainOnce(t *testing.T) {
	for _, dialect := range []sim.Dialect{sim.OpenStack, sim.Rackspace} {
		r, simulated := simRun(t, sim.Config{Dialect: dialect})
		r.ok(listServers(t, r.cloud))
		simulated.ExpireTokens()
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() {
				if err := listServers(t, r.cloud); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if logins := simulated.Count(http.MethodPost, "/tokens$"); logins != 2 {
			t.Errorf("%s: %d logins, want 2", dialect, logins)
		}
	}
}

func TestExpiredTokenCannotBeRenewed(t *testing.T) {
	simulated := startSim(t, sim.Config{})
	c := openrc{"OS_TOKEN": simulated.Token(), "OS_PROJECT_ID": simulated.Credentials().ProjectID}.cloud(simulated.Credentials().AuthURL)
	must(c.Target(t.Context()))
	simulated.ExpireTokens()
	mentions(t, listServers(t, c), "logging in again failed", "give a new one in OS_TOKEN")
}

func TestPrivateCA(t *testing.T) {
	simulated := startSim(t, sim.Config{TLS: true})
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, simulated.CAPEM(), 0o600); err != nil {
		t.Fatal(err)
	}
	with := func(more string) error {
		return listServers(t, cloud.New(cloud.Options{CloudsYAML: simulated.CloudsYAML() + more}))
	}
	mentions(t, with(""), "clouds.yaml:4:17", "does not trust", "set cacert")
	if err := errors.Join(with("    cacert: "+authority), with("    verify: false")); err != nil {
		t.Error(err)
	}
}

func TestClientCertificate(t *testing.T) {
	simulated := startSim(t, sim.Config{})
	identity := must(url.Parse(simulated.Credentials().AuthURL))
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: identity.Host}))
	front.TLS, front.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	// The server's own certificate serves as the authority and as the client's.
	pair, file := front.TLS.Certificates[0], filepath.Join(t.TempDir(), "pair.pem")
	both := slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))}),
	)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	text := strings.Replace(simulated.CloudsYAML(), "http://"+identity.Host, front.URL, 1) + "    cacert: " + file
	if err := listServers(t, cloud.New(cloud.Options{CloudsYAML: text + "\n    cert: " + file + "\n    key: " + file})); err != nil {
		t.Error(err)
	}
	mentions(t, listServers(t, cloud.New(cloud.Options{CloudsYAML: text})), "cannot log in")
}

func TestFailedLogins(t *testing.T) {
	simulated, closed := startSim(t, sim.Config{}), startSim(t, sim.Config{})
	login, text := simulated.Credentials(), simulated.CloudsYAML()
	unreachable := closed.CloudsYAML()
	must(cloud.New(cloud.Options{CloudsYAML: unreachable}).Target(t.Context()))
	_ = closed.Close()
	for want, text := range map[string]string{
		`clouds.yaml:6:17: cannot log in to cloud "sim": Keystone answered 401`: strings.Replace(text, "password: ", "password: wr0ng", 1),
		"refused the connection; check that auth_url":                           unreachable,
		"does not speak HTTPS": strings.Replace(text, "http:", "https:", 1),
		"answered 404":         strings.Replace(text, "/v3", "/other", 1),
		`clouds.yaml:11:18: cloud "sim" has no region "xRegionOne"`: strings.Replace(text, "region_name: ", "region_name: x", 1),
		"not for any project; set project_name":                     strings.Replace(text, "project_name", "unused", 1),
		"has no private endpoint for Nova":                          text + "    interface: private",
		"compute_endpoint_override is not a URL":                    text + "    compute_endpoint_override: nova",
	} {
		err := listServers(t, cloud.New(cloud.Options{CloudsYAML: text}))
		mentions(t, err, want)
		if _, ok := errors.AsType[*diag.Diagnostic](err); !ok || strings.Contains(err.Error(), login.Password) {
			t.Errorf("%v is no diagnostic, or has the password", err)
		}
	}
}

func TestEndpointOverride(t *testing.T) {
	simulated := startSim(t, sim.Config{})
	unversioned := strings.TrimSuffix(simulated.Endpoint(sim.Compute), "/v2.1")
	text := simulated.CloudsYAML() + "    interface: private\n    compute_endpoint_override: " + unversioned
	if err := listServers(t, cloud.New(cloud.Options{CloudsYAML: text})); err != nil {
		t.Error(err)
	}
}

func TestTypesThatACloudCannotHave(t *testing.T) {
	plain, _ := simRun(t, sim.Config{})
	_, err := plain.cloud.Driver(t.Context(), cloudNetworkType)
	mentions(t, err, "only on Rackspace", netType)
	rackspace, _ := simRun(t, sim.Config{Dialect: sim.Rackspace})
	_, err = rackspace.cloud.Driver(t.Context(), portType)
	mentions(t, err, cloudNetworkType)
}
