package state

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"filippo.io/age"
)

// KeyVariable names the environment variable that holds the sealing key: an age
// identity or a passphrase.
const KeyVariable = "STACKC_STATE_KEY"

// passphraseWork is scrypt's cost, which every command pays once: about 0.1 s.
const passphraseWork = 15

// minSharedPassphrase is the shortest passphrase that may seal a shared store.
// Every seal and digest rests on it, and a dump lets its reader try guesses at it.
const minSharedPassphrase = 20

// dataKey seals and fingerprints the secrets of one stack. It is itself stored
// sealed with age, but only once it has been used, so a stack without secrets
// has no key to lose.
type dataKey struct {
	secret        []byte
	digest, nonce []byte
	cipher        cipher.AEAD
	used          atomic.Bool
}

func newDataKey(secret []byte) *dataKey {
	if secret == nil {
		secret = make([]byte, 32)
		rand.Read(secret)
	}
	// Neither call fails for a key of 32 bytes.
	block, _ := aes.NewCipher(mac(secret, []byte("seal")))
	gcm, _ := cipher.NewGCM(block)
	return &dataKey{secret: secret, digest: mac(secret, []byte("digest")), nonce: mac(secret, []byte("nonce")), cipher: gcm}
}

func mac(key, message []byte) []byte {
	h := hmac.New(sha256.New, key)
	h.Write(message)
	return h.Sum(nil)
}

// seal takes its nonce from the text, so an unchanged record has unchanged
// bytes and need not be written again.
func (k *dataKey) seal(text []byte) []byte {
	k.used.Store(true)
	nonce := mac(k.nonce, text)[:k.cipher.NonceSize()]
	return k.cipher.Seal(bytes.Clone(nonce), nonce, text, nil)
}

func (k *dataKey) open(sealed []byte) ([]byte, error) {
	size := k.cipher.NonceSize()
	if len(sealed) < size {
		return nil, io.ErrUnexpectedEOF
	}
	return k.cipher.Open(nil, sealed[:size], sealed[size:], nil)
}

// keeper holds what the data key is sealed under: the user's key, or else the store's.
type keeper struct {
	store Store
	// given is the value of variable.
	given, variable string
}

func newKeeper(store Store, key string) keeper {
	return keeper{store: store, given: strings.TrimSpace(key), variable: KeyVariable}
}

const identityPrefix = "AGE-SECRET-KEY-"

func (k keeper) source() string {
	if k.given != "" {
		return k.variable
	}
	return "the key file in " + k.store.String()
}

// shared reports whether the store leaves the key to its users.
func (k keeper) shared() bool {
	_, err := k.store.Key(nil)
	return errors.Is(err, ErrKeyless)
}

// checkCanSeal refuses to seal in a shared store under no key, or a weak one.
func (k keeper) checkCanSeal() error {
	const remedy = "make a key with `stackc state keygen`, keep it where your team keeps secrets, and set "
	switch {
	case utf8.RuneCountInString(k.given) >= minSharedPassphrase || !k.shared():
		return nil
	case k.given == "":
		return fmt.Errorf("the stack has secrets to seal, and %w; %s%s to it", ErrKeyless, remedy, k.variable)
	}
	return fmt.Errorf("the passphrase in %s has fewer than %d characters, and whoever can read the database could guess at it; %s%[1]s to it",
		k.variable, minSharedPassphrase, remedy)
}

// CheckCanSeal says why the stack could not store a secret, so that a run can
// be refused before it has changed anything.
func (s *Stack) CheckCanSeal() error { return s.keeper.checkCanSeal() }

var errNoKey = errors.New("there is no key")

func (k keeper) load(generate func() (string, error)) (_ age.Identity, _ age.Recipient, err error) {
	text := k.given
	if text == "" && !k.shared() {
		if text, err = k.store.Key(generate); err != nil {
			return nil, nil, fmt.Errorf("cannot use %s: %w", k.source(), err)
		}
	}
	switch start := strings.Index(text, identityPrefix); {
	case text == "":
		return nil, nil, errNoKey
	case start >= 0: // age-keygen writes comments before the key
		if identity, err := age.ParseX25519Identity(strings.Fields(text[start:])[0]); err == nil {
			return identity, identity.Recipient(), nil
		}
	case k.given != "":
		// Both calls fail only for an empty passphrase.
		identity, _ := age.NewScryptIdentity(text)
		recipient, _ := age.NewScryptRecipient(text)
		recipient.SetWorkFactor(passphraseWork)
		return identity, recipient, nil
	}
	return nil, nil, fmt.Errorf("%s does not hold a whole age key; copy it again", k.source())
}

// GenerateKey returns a new age identity.
func GenerateKey() (string, error) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return "", err
	}
	return identity.String(), nil
}

func (k keeper) wrap(key *dataKey) ([]byte, error) {
	if err := k.checkCanSeal(); err != nil {
		return nil, err
	}
	_, recipient, err := k.load(GenerateKey)
	if err != nil {
		return nil, err
	}
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, recipient)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(key.secret)
	err = errors.Join(err, w.Close())
	return sealed.Bytes(), err
}

func (k keeper) unwrap(header storedHeader) (*dataKey, error) {
	identity, _, err := k.load(nil)
	if errors.Is(err, errNoKey) {
		err = fmt.Errorf("stack %q has sealed secrets and %w; set %s as it was for the last deploy", header.Stack, err, KeyVariable)
		if !k.shared() {
			err = fmt.Errorf("%w, or restore %s", err, k.source())
		}
	}
	if err != nil {
		return nil, err
	}
	for _, sealed := range append([][]byte{header.Key}, header.OtherKeys...) {
		if r, err := age.Decrypt(bytes.NewReader(sealed), identity); err == nil {
			if secret, err := io.ReadAll(r); err == nil {
				return newDataKey(secret), nil
			}
		}
	}
	return nil, fmt.Errorf("%s is not the key that sealed the secrets of stack %q; use the key of the last deploy", k.source(), header.Stack)
}

// openAny returns the data key if one of the keepers can open it, or else nil.
func openAny(header storedHeader, keepers ...keeper) *dataKey {
	for _, k := range keepers {
		if key, err := k.unwrap(header); err == nil {
			return key
		}
	}
	return nil
}
