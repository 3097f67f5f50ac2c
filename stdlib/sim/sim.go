// Package sim is a cloud on loopback that speaks the HTTP APIs of OpenStack or
// of Rackspace, quirks included. It shares no code with the client it tests.
//
// A request passes the faults that a test injected, the token check and the
// rate limits, and then its handler runs under one lock. Nothing happens between
// requests: slow work is a time stamp on an agenda, which each request first
// brings up to date.
//
// To add a kind of resource, give region a table for it and add its routes to
// its service. A Neutron kind needs only a collection.
package sim

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Cloud is a running simulator. Its methods are safe for concurrent use.
type Cloud struct {
	url     string
	caPEM   []byte
	http    *http.Server
	mux     *http.ServeMux
	project string
	// rackspace is the dialect. Like the fields above, it is fixed by Start.
	rackspace bool
	regions   []*region

	mu     sync.Mutex
	config Config
	store  *store
	agenda agenda
	skew   time.Duration
	now    time.Time
	tokens map[string]time.Time
	faults []*armedFault
	rates  map[RateLimit]*rateWindow
	log    []*Request
	// down is why no request can be served any more.
	down error
}

// Start runs a cloud on a free loopback port until Close.
func Start(config Config) (*Cloud, error) {
	if config.Dialect != "" && config.Dialect != OpenStack && config.Dialect != Rackspace {
		return nil, fmt.Errorf("there is no simulator for %q: choose %s or %s", config.Dialect, OpenStack, Rackspace)
	}
	config.Quotas = cloneQuotas(config.Quotas)
	c := &Cloud{
		config:    config,
		rackspace: config.Dialect == Rackspace,
		mux:       http.NewServeMux(),
		now:       time.Now(),
		tokens:    map[string]time.Time{},
		rates:     map[RateLimit]*rateWindow{},
	}
	var err error
	if c.store, err = openStore(config.Dir); err != nil {
		return nil, err
	}
	if err = c.load(); err == nil {
		err = c.listen()
	}
	if err != nil {
		return nil, errors.Join(err, c.store.close())
	}
	return c, nil
}

func cloneQuotas(quotas map[Quota]int) map[Quota]int {
	clone := map[Quota]int{}
	maps.Copy(clone, quotas)
	return clone
}

func (c *Cloud) listen() error {
	listener, err := c.bind()
	if err != nil {
		return fmt.Errorf("the simulator cannot listen on loopback: %w", err)
	}
	c.url = "http://" + listener.Addr().String()
	if c.config.TLS {
		var certificate tls.Certificate
		if certificate, c.caPEM, err = newCertificate(); err != nil {
			return errors.Join(err, listener.Close())
		}
		c.url = "https://" + listener.Addr().String()
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	}
	c.mountServices()
	// Clients that fail a handshake on purpose would fill standard error.
	c.http = &http.Server{Handler: c.mux, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)}
	go c.http.Serve(listener) //nolint:errcheck // It returns when Close closes the listener.
	return nil
}

// bind prefers the port that a saved cloud had, which is in the URLs of its containers.
func (c *Cloud) bind() (net.Listener, error) {
	if c.config.Listener != nil {
		return c.config.Listener, nil
	}
	var addresses table[string]
	if err := addresses.open(c.store, "address"); err != nil {
		return nil, err
	}
	if last := addresses.get(""); last != nil {
		if listener, err := net.Listen("tcp", *last); err == nil {
			return listener, nil
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		addresses.put("", new(listener.Addr().String()))
	}
	return listener, err
}

// Close drops every connection and releases Config.Dir. It may be called again.
func (c *Cloud) Close() error {
	err := c.http.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.down = errors.New("the simulator has stopped")
	return errors.Join(err, c.store.close())
}

// change runs f on an up-to-date cloud and saves what changed.
func (c *Cloud) change(f func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.down != nil {
		return c.down
	}
	c.catchUp()
	f()
	// After a failed save, memory is ahead of the file and must not be served.
	c.down = c.store.commit()
	return c.down
}

const userID = "5f0c1d7e9a3b4c2d8e6f7a1b2c3d4e5f"

// Credentials are the ways to log in to a simulated cloud.
type Credentials struct {
	AuthURL  string
	Region   string
	UserID   string
	Username string
	Password string

	ProjectID   string
	ProjectName string

	// OpenStack only. The user and the project share the domain.
	DomainID                    string
	DomainName                  string
	ApplicationCredentialID     string
	ApplicationCredentialName   string
	ApplicationCredentialSecret string

	// Rackspace only.
	APIKey string
}

// Credentials returns what the cloud's one user logs in with.
func (c *Cloud) Credentials() Credentials {
	login := Credentials{
		AuthURL:   c.Endpoint(Identity),
		Region:    c.home().name,
		UserID:    userID,
		Username:  "demo",
		Password:  "simulated-password",
		ProjectID: c.project,
	}
	if c.rackspace {
		login.ProjectName, login.APIKey = c.project, "simulated-api-key"
		return login
	}
	login.ProjectName, login.DomainID, login.DomainName = "demo", "default", "Default"
	login.ApplicationCredentialID = "a9c4e1f07b2d4e8c9f3a5b6c7d8e9f01"
	login.ApplicationCredentialName = "deployer"
	login.ApplicationCredentialSecret = "simulated-application-secret"
	return login
}

// CloudsYAML returns a clouds.yaml whose one cloud is named sim. Its last lines
// are that cloud's own keys, so with TLS a caller can append "    cacert: FILE".
func (c *Cloud) CloudsYAML() string {
	login := c.Credentials()
	var out strings.Builder
	fmt.Fprintf(&out, "clouds:\n  sim:\n    auth:\n      auth_url: %s\n      username: %s\n", login.AuthURL, login.Username)
	if c.rackspace {
		fmt.Fprintf(&out, "      api_key: %s\n    auth_type: rackspace_apikey\n", login.APIKey)
	} else {
		fmt.Fprintf(&out, "      password: %s\n      project_name: %s\n", login.Password, login.ProjectName)
		fmt.Fprintf(&out, "      user_domain_name: %s\n      project_domain_name: %[1]s\n", login.DomainName)
		out.WriteString("    identity_api_version: \"3\"\n")
	}
	fmt.Fprintf(&out, "    region_name: %s\n", login.Region)
	return out.String()
}

// CAPEM returns the certificate of the private CA, or nil without Config.TLS.
func (c *Cloud) CAPEM() []byte { return c.caPEM }
