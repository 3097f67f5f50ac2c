package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"sync"

	"github.com/distribution/reference"
	"github.com/moby/moby/api/pkg/authconfig"
	engineauth "github.com/moby/moby/api/types/registry"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// registry is the driver of the lookup. It asks no engine, since the stack's may not exist yet.
type registry struct {
	client *auth.Client
}

func newRegistry(o Options) *registry {
	store := sync.OnceValues(func() (credentials.Store, error) {
		if configFolder(o) == "" {
			return credentials.NewMemoryStore(), nil
		}
		return credentials.NewStore(filepath.Join(configFolder(o), "config.json"), credentials.StoreOptions{})
	})
	client := &auth.Client{Client: retry.DefaultClient, Cache: auth.NewCache()}
	client.SetUserAgent(cmp.Or(o.UserAgent, "stackc"))
	client.Credential = func(ctx context.Context, host string) (auth.Credential, error) {
		logins, err := store()
		if err != nil {
			return auth.EmptyCredential, err
		}
		return credentials.Credential(logins)(ctx, host)
	}
	if o.Transport != nil {
		client.Client = &http.Client{Transport: o.Transport("")}
	}
	return &registry{client}
}

// login returns what docker login stored for an image's registry, as an engine takes it.
func (r *registry) login(ctx context.Context, named reference.Named) (string, error) {
	repository, err := remote.NewRepository(named.Name())
	if err != nil {
		return "", err
	}
	login, err := r.client.Credential(ctx, repository.Reference.Host())
	if err != nil {
		return "", fmt.Errorf("cannot read the login for %s from Docker's config.json: %w", reference.Domain(named), err)
	}
	if login == auth.EmptyCredential {
		return "", nil
	}
	return authconfig.Encode(engineauth.AuthConfig{
		Username: login.Username, Password: login.Password, IdentityToken: login.RefreshToken, RegistryToken: login.AccessToken,
		ServerAddress: credentials.ServerAddressFromHostname(repository.Reference.Host()),
	})
}

// Find returns the digest of a name's manifest.
func (r *registry) Find(ctx context.Context, object driver.Object) (driver.Observation, error) {
	name := object.Inputs.Get("name")
	named, ok := pullable(name.Text())
	if !ok {
		return driver.Observation{}, fmt.Errorf(badImageName, name)
	}
	repository, err := remote.NewRepository(named.Name())
	if err != nil {
		return driver.Observation{}, err
	}
	repository.Client = r.client
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	manifest, err := repository.Resolve(ctx, named.String())
	// As for an engine, only a registry on loopback may do without TLS.
	if repository.PlainHTTP = errors.Is(err, http.ErrSchemeMismatch) && isLoopback(reference.Domain(named)); repository.PlainHTTP {
		manifest, err = repository.Resolve(ctx, named.String())
	}
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return driver.Observation{}, fmt.Errorf("its registry has no image %s; check the name and the tag", name)
	case err != nil:
		return driver.Observation{}, fmt.Errorf("cannot look up the image %s: %w; if it is private, run docker login first", name, err)
	}
	digest := manifest.Digest.String()
	return driver.Observation{
		ID: digest, Status: driver.Ready, Attributes: value.Map(entry("id", digest), entry("name", name.Text()), entry("sha256_digest", digest)),
	}, nil
}

func isLoopback(domain string) bool {
	host := (&url.URL{Host: domain}).Hostname()
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

var errOnlyLookup = errors.New(RegistryImageType + " can only be looked up")

func (*registry) Create(context.Context, driver.Object) (driver.Observation, error) {
	return driver.Observation{}, errOnlyLookup
}

func (*registry) Get(context.Context, driver.Object) (driver.Observation, error) {
	return driver.Observation{}, errOnlyLookup
}

func (*registry) List(context.Context) ([]driver.Observation, error) { return nil, nil }

func (*registry) Delete(context.Context, driver.Object) (bool, error) { return false, errOnlyLookup }
