package sim_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/stdlib/sim"
)

func TestUnknownDialect(t *testing.T) {
	_, err := sim.Start(sim.Config{Dialect: "aws"})
	equal(t, "error", fmt.Sprint(err), `there is no simulator for "aws": choose openstack or rackspace`)
}

func TestTLSNeedsThePrivateCA(t *testing.T) {
	c := start(t, sim.Config{TLS: true})
	equal(t, "scheme", strings.HasPrefix(c.nova, "https://"), true)
	c.get(c.nova + "/servers")
	c.http = start(t, sim.Config{TLS: true}).http
	_, err := c.try("GET", c.nova+"/servers", "")
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	equal(t, "another cloud's CA is refused", untrusted, true)
}

func TestTokensExpire(t *testing.T) {
	c := start(t, sim.Config{TokenLifetime: time.Minute})
	c.cloud.Advance(time.Minute)
	c.expect(401, "", "GET", c.nova+"/servers", "")
	c.token = c.cloud.Token()
	c.get(c.nova + "/servers")
	c.cloud.ExpireTokens()
	c.expect(401, "", "GET", c.nova+"/servers", "")
}

func TestApplicationCredential(t *testing.T) {
	c := start(t, sim.Config{})
	login := c.cloud.Credentials()
	try := func(status int, gist, credential, secret, scope string) {
		t.Helper()
		c.expect(status, gist, "POST", login.AuthURL+"/auth/tokens", fmt.Sprintf(
			`{"auth":{"identity":{"methods":["application_credential"],"application_credential":{%s,"secret":%q}}%s}}`, credential, secret, scope))
	}
	byID, byName := `"id":"`+login.ApplicationCredentialID+`"`, `"name":"`+login.ApplicationCredentialName+`"`
	secret := login.ApplicationCredentialSecret
	try(201, "catalog", byID, secret, "")
	try(201, "catalog", byName+`,"user":{"id":"`+login.UserID+`"}`, secret, "")
	try(201, "catalog", byName+`,"user":{"name":"demo","domain":{"id":"default"}}`, secret, "")
	try(400, "user", byName, secret, "")
	try(401, "", byID, "wrong", "")
	try(401, "cannot request a scope", byID, secret, `,"scope":{"project":{"id":"`+login.ProjectID+`"}}`)
}

func (c *client) provide(kindsAndNames ...string) {
	c.t.Helper()
	for i := 0; i < len(kindsAndNames); i += 2 {
		if err := c.cloud.Provide(kindsAndNames[i], kindsAndNames[i+1]); err != nil {
			c.t.Fatal(err)
		}
	}
}

func TestProvide(t *testing.T) {
	c := start(t, sim.Config{})
	for range 2 {
		c.provide("nova.flavor", "big", "nova.flavor", "m1.tiny", "glance.image", absentID, "nova.keypair", "my key",
			"neutron.network", "front", "neutron.network", "back", "neutron.network", "front", "neutron.subnet", "extra", "neutron.port", "vip",
			"neutron.security_group", "web", "cinder.volume", "ignored")
	}
	flavors := c.get(c.nova + "/flavors")
	flavors.has("flavors.4.name", "big", "flavors.5", "absent")
	networks := c.get(c.neutron + "/networks")
	equal(t, "networks", networks.column("networks", "name"), "private public front back")
	front := networks.text("networks.2.id")
	equal(t, "subnets", c.get(c.neutron+"/subnets?network_id="+front).column("subnets", "name"), "front-subnet extra")
	port := c.get(c.neutron + "/ports?network_id=" + front)
	equal(t, "ports", port.column("ports", "name"), "vip")

	c.provide("neutron.network", "public")
	url, _ := c.boot(fmt.Sprintf(`"flavorRef":%q,"imageRef":%q,"key_name":"my key","security_groups":[{"name":"web"}],"networks":[{"port":%q},{"uuid":%q}]`,
		flavors.text("flavors.4.id"), absentID, port.text("ports.0.id"), networks.text("networks.1.id")))
	c.get(url).has("server.status", "ACTIVE", "server.addresses.front.0.version", "4", "server.addresses.public.0.addr", "198.18.0.2")
}
