package sim

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
)

type keyPair struct{ Name, PublicKey, Fingerprint string }

// newKeyPair makes up a well-formed public key, to which nobody has the private one.
func newKeyPair(name string) *keyPair {
	point := sha256.Sum256([]byte(name))
	blob := append([]byte("\x00\x00\x00\x0bssh-ed25519\x00\x00\x00\x20"), point[:]...)
	return &keyPair{Name: name, PublicKey: "ssh-ed25519 " + base64.StdEncoding.EncodeToString(blob), Fingerprint: fingerprint(blob)}
}

func fingerprint(blob []byte) string {
	return strings.ReplaceAll(fmt.Sprintf("% x", md5.Sum(blob)), " ", ":")
}

func keyPairRoutes() routes {
	return routes{
		"GET /os-keypairs": listKeyPairs, "GET /os-keypairs/{name}": showKeyPair,
		"POST /os-keypairs": importKeyPair, "DELETE /os-keypairs/{name}": deleteKeyPair,
	}
}

// importKeyPair never generates a pair, as Nova does not from 2.92 on.
func importKeyPair(c *call) (reply, *problem) {
	var given struct {
		Name, Type string
		PublicKey  string `json:"public_key"`
	}
	if p := c.decodeFields("keypair", map[string]span{"name": {}, "public_key": {}, "type": {since: 2}}, &given); p != nil {
		return reply{}, p
	}
	legal := "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_- "
	if c.minor >= 92 {
		legal += "@."
	}
	words := append(strings.Fields(given.PublicKey), "", "")
	blob, err := base64.StdEncoding.DecodeString(words[1])
	switch {
	case given.Name == "" || strings.Trim(given.Name, legal) != "":
		return reply{}, invalid("name", given.Name, "'"+given.Name+"' is not a 'keypair_name_20'")
	case given.Type != "x509" && (err != nil || len(blob) == 0 || !bytes.Contains(blob, []byte(words[0]))):
		return reply{}, badRequest("Keypair data is invalid: failed to generate fingerprint")
	case c.keyPairs.get(given.Name) != nil:
		return reply{}, conflict("Key pair '%s' already exists.", given.Name)
	case c.exceeds(KeyPairs, 1):
		return reply{}, c.overQuota("Quota exceeded, too many key pairs.")
	}
	k := &keyPair{Name: given.Name, PublicKey: given.PublicKey, Fingerprint: fingerprint(blob)}
	if c.keyPairs.put(k.Name, k); c.minor >= 2 {
		return reply{http.StatusCreated, c.keyPairView(k)}, nil
	}
	return ok(c.keyPairView(k))
}

func deleteKeyPair(c *call) (reply, *problem) {
	if _, p := showKeyPair(c); p != nil {
		return reply{}, p
	}
	if c.keyPairs.remove(c.request.PathValue("name")); c.minor >= 2 {
		return noContent()
	}
	return accepted()
}

func (c *call) keyPairView(k *keyPair) object {
	view := object{"name": k.Name, "public_key": k.PublicKey, "fingerprint": k.Fingerprint}
	if c.minor >= 2 {
		view["type"] = "ssh"
	}
	return object{"keypair": view}
}

func listKeyPairs(c *call) (reply, *problem) {
	views := []object{}
	for _, k := range c.keyPairs.all() {
		views = append(views, c.keyPairView(k))
	}
	return ok(object{"keypairs": views})
}

func showKeyPair(c *call) (reply, *problem) {
	name := c.request.PathValue("name")
	if k := c.keyPairs.get(name); k != nil {
		return ok(c.keyPairView(k))
	}
	return reply{}, notFound("Keypair %s not found for user %s", name, userID)
}
