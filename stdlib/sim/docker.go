package sim

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// dockerAPI is the version of Docker 20.10, whose behaviour the engines follow.
const dockerAPI = "1.41"

// Docker is an engine at every address, and a registry at every host that has
// every image. They are kept with a Cloud, and need no socket.
type Docker struct {
	cloud   *Cloud
	engines table[dockerEngine]
	// builds counts the pushes of each name. One below zero is not to be had.
	builds table[int]
}

type dockerEngine struct {
	ID         string
	Containers []*dockerContainer
	Images     []*dockerImage
	// Made counts the containers ever made, to give each its own addresses.
	Made int
}

// OpenDocker returns the engines that are kept with c. Call it once.
func (c *Cloud) OpenDocker() (*Docker, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	d := &Docker{cloud: c}
	return d, errors.Join(d.engines.open(c.store, "docker engines"), d.builds.open(c.store, "docker builds"))
}

// Reinstall puts a new and empty engine at an address.
func (d *Docker) Reinstall(address string) error {
	return d.cloud.change(func() { d.engines.remove(address) })
}

// dockerCall is a request to one engine.
type dockerCall struct {
	*Docker
	engine *dockerEngine
	query  url.Values
	body   []byte
	header http.Header
}

// Handler serves the engine at an address or, for "", the registries.
func (d *Docker) Handler(address string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &dockerCall{Docker: d, query: r.URL.Query(), header: w.Header()}
		var err error
		if r.Body != nil {
			if c.body, err = io.ReadAll(r.Body); err != nil {
				return // its client has gone
			}
		}
		var answer reply
		var refusal *problem
		var body []byte
		err = d.cloud.change(func() {
			if address == "" {
				answer, refusal = c.manifest(r)
			} else {
				answer, refusal = c.serve(address, r)
			}
			if refusal != nil {
				answer = reply{refusal.status, object{"message": refusal.message}}
			}
			if raw, isRaw := answer.body.([]byte); isRaw {
				body = raw
			} else if answer.body != nil {
				body = mustJSON(answer.body)
				c.header.Set("Content-Type", "application/json")
			}
		})
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.WriteHeader(answer.status)
		_, _ = w.Write(body) // its client may have gone
	})
}

func (c *dockerCall) serve(address string, r *http.Request) (reply, *problem) {
	if c.engine = c.engines.get(address); c.engine == nil {
		c.engine = &dockerEngine{ID: rand.Text()}
		c.engines.put(address, c.engine)
	} else if r.Method != http.MethodGet && r.Method != http.MethodHead {
		c.engines.put(address, c.engine)
	}
	c.header.Set("Api-Version", dockerAPI)
	kind, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v"+dockerAPI)[1:], "/")
	switch kind {
	case "_ping":
		return ok([]byte("OK"))
	case "info":
		return ok(object{"ID": c.engine.ID, "OSType": "linux", "ServerVersion": "20.10.24"})
	case "containers":
		return c.containers(r.Method, rest)
	case "images":
		return c.images(r.Method, rest)
	case "distribution":
		return c.distribution(strings.TrimSuffix(rest, "/json"))
	}
	return reply{}, notFound("page not found")
}

// Transport answers each request as Handler does, whatever its URL, inside this process.
func (d *Docker) Transport(address string) http.RoundTripper {
	return handlerTransport{d.Handler(address)}
}

type handlerTransport struct{ http.Handler }

func (t handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close() //nolint:errcheck // It was only read.
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	w := &recorder{header: http.Header{}}
	t.ServeHTTP(w, r)
	return &http.Response{StatusCode: w.status, Header: w.header, ContentLength: int64(w.Len()), Body: io.NopCloser(w), Request: r}, nil
}

func sha256Of(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256:" + hex.EncodeToString(sum[:])
}
