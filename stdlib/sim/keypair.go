package sim

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

type keyPair struct{ Name, PublicKey, Fingerprint string }

// newKeyPair makes up a well-formed public key, to which nobody has the private one.
func newKeyPair(name string) *keyPair {
	point := sha256.Sum256([]byte(name))
	blob := append([]byte("\x00\x00\x00\x0bssh-ed25519\x00\x00\x00\x20"), point[:]...)
	return &keyPair{
		Name:        name,
		PublicKey:   "ssh-ed25519 " + base64.StdEncoding.EncodeToString(blob),
		Fingerprint: strings.ReplaceAll(fmt.Sprintf("% x", md5.Sum(blob)), " ", ":"),
	}
}

func keyPairRoutes() routes {
	return routes{"GET /os-keypairs": listKeyPairs, "GET /os-keypairs/{name}": showKeyPair}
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
