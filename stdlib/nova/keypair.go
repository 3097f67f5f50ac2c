package nova

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/stackc/stackc/compiler/schema"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// KeyPairType is the name of the type of a key pair.
const KeyPairType = "OS::Nova::KeyPair"

// keyBits and RSA are what Nova chose while it made keys, and every image takes.
const keyBits = 2048

// KeyPair is the driver of OS::Nova::KeyPair. Nova knows a pair by its name
// alone, which anyone may reuse, so the driver's id for one is NAME/DIGEST, with
// a digest of the public key. Templates see only the name.
type KeyPair struct{ openstack.Observed }

var _ interface {
	driver.Driver
	driver.Checker
	driver.Generator
	driver.Keyer
	driver.Namer
	driver.Reviver
} = KeyPair{}

// NewKeyPair returns the driver.
func NewKeyPair(session *openstack.Session) KeyPair {
	return KeyPair{openstack.Observed{Collection: openstack.Collection{Session: session, Kind: openstack.KeyPairs}, Observe: observeKeyPair}}
}

func keyPairID(name, publicKey value.Value) string {
	digest := sha256.Sum256([]byte(strings.TrimSpace(publicKey.Text())))
	return fmt.Sprintf("%s/%x", name.Text(), digest[:6])
}

func observeKeyPair(pair value.Value) driver.Observation {
	id := keyPairID(pair.Get("name"), pair.Get("public_key"))
	// The private key is only in the state.
	attributes := openstack.Wrap("id", pair.Get("name")).With("public_key", pair.Get("public_key")).With("private_key", value.Null)
	return driver.Observation{ID: id, Key: id, Status: driver.Ready, Attributes: attributes}
}

// Revives is true once the public key is on record: the servers that have it need no other.
func (KeyPair) Revives(recorded value.Value) bool { return schema.IsSet(recorded.Get("public_key")) }

// Check finds a key that Nova would refuse while the pair that it replaces is still there.
func (KeyPair) Check(_ context.Context, object driver.Object) error {
	key, kind := object.Inputs.Get("public_key"), object.Inputs.Get("type")
	if !schema.IsSet(key) || key.HasUnknown() || kind.HasUnknown() || kind.Text() == "x509" {
		return nil
	}
	if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(key.Text())); err != nil {
		return errors.New(`public_key is not an SSH public key; give the text of a .pub file, such as "ssh-ed25519 AAAA...", and not its path`)
	}
	return nil
}

// Holder looks in the list that the plan has read.
func (k KeyPair) Holder(_ context.Context, name value.Value) string {
	if pair, taken := k.Names.Seen(k.Kind, name.Text()); taken {
		return observeKeyPair(pair.Body).ID
	}
	return ""
}

// Generate makes the pair, unless the template gives a public key or a lost pair is being made again.
func (k KeyPair) Generate(object driver.Object) (value.Value, error) {
	if k.Revives(object.Recorded) {
		return object.Recorded, nil
	}
	generated := openstack.Wrap("private_key", value.String("").Secret())
	if schema.IsSet(object.Inputs.Get("public_key")) {
		return generated, nil
	}
	if object.Inputs.Get("type").Text() == "x509" {
		return value.Null, errors.New("stackc generates only SSH keys; give the certificate as public_key")
	}
	private, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		return value.Null, err
	}
	public, err := ssh.NewPublicKey(&private.PublicKey)
	if err != nil {
		return value.Null, err
	}
	if object.Inputs.Get("save_private_key").Bool() {
		text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})
		generated = generated.With("private_key", value.String(string(text)).Secret())
	}
	return generated.With("public_key", value.String(strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))+" Generated-by-stackc")), nil
}

func publicKey(object driver.Object) value.Value {
	if given := object.Inputs.Get("public_key"); schema.IsSet(given) {
		return given
	}
	return object.Recorded.Get("public_key")
}

// Key returns the id that the pair will have.
func (KeyPair) Key(_ context.Context, object driver.Object) (string, error) {
	return keyPairID(object.Inputs.Get("name"), publicKey(object)), nil
}

// Create imports the public key.
func (k KeyPair) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	wanted := openstack.Wrap("name", object.Inputs.Get("name")).With("public_key", publicKey(object))
	var n need
	if kind := object.Inputs.Get("type"); schema.IsSet(kind) && kind.Text() != "ssh" {
		wanted, n = wanted.With("type", kind), need{"type", keyTypeVersion}
	}
	pair, err := n.post(ctx, k.Collection, rest.Call{Body: openstack.Wrap("keypair", wanted)})
	if failure, taken := rest.Answered(err, http.StatusConflict); taken {
		failure.Report.Message += "; it is not this stack's and was left alone, so choose another name, or use that pair through @external_id"
	}
	if err != nil {
		return driver.Observation{}, err
	}
	return observeKeyPair(pair), nil
}

// Get takes a pair that has the name and another key for someone else's. A bare
// name, as in @external_id, stands for whichever pair has it.
func (k KeyPair) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	id := object.ID
	object.ID, _, _ = strings.Cut(id, "/")
	seen, err := k.Observed.Get(ctx, object)
	if id != object.ID && id != seen.ID {
		return driver.Observation{ID: id, Status: driver.Gone}, err
	}
	return seen, err
}

// Delete first makes sure that the name is still this pair's.
func (k KeyPair) Delete(ctx context.Context, object driver.Object) (bool, error) {
	seen, err := k.Get(ctx, object)
	if err == nil && seen.Status != driver.Gone {
		_, err = k.Remove(ctx, seen.Attributes.Get("id").Text())
	}
	return err == nil, err
}
