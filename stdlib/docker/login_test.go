package docker_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPrivateRegistry(t *testing.T) {
	t.Parallel()
	b, _, _ := simulated(t)
	reply := func(r *http.Request, status int, body string) (*http.Response, error) {
		header := http.Header{"Www-Authenticate": {`Bearer realm="https://registry.example/token",service="registry"`}}
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
	}
	b.meddle = func(r *http.Request, send http.RoundTripper, _ func()) (*http.Response, error) {
		_, password, _ := r.BasicAuth()
		forEngine, _ := base64.URLEncoding.DecodeString(r.Header.Get("X-Registry-Auth"))
		switch path := r.URL.Path; {
		case path == "/token" && password == "letmein":
			return reply(r, http.StatusOK, `{"token": "granted"}`)
		case path == "/token", strings.HasPrefix(path, "/v2/") && r.Header.Get("Authorization") != "Bearer granted",
			strings.HasSuffix(path, "/images/create") && !strings.Contains(string(forEngine), `"password":"letmein"`):
			return reply(r, http.StatusUnauthorized, "{}")
		}
		return send.RoundTrip(r)
	}
	b.fails(trackedImage, "run docker login")

	b.env["DOCKER_CONFIG"] = t.TempDir()
	config := `{"auths": {"registry.example": {"auth": "` + base64.StdEncoding.EncodeToString([]byte("me:letmein")) + `"}}}`
	b.ok(os.WriteFile(filepath.Join(b.env["DOCKER_CONFIG"], "config.json"), []byte(config), 0o600))
	b.deploy(trackedImage, "create image")
}
