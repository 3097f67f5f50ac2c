package sim

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Swift takes it
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// blob is an object in Swift. Tick is when it was written, in units of 10 µs.
type blob struct {
	Data []byte
	Tick int64
}

func (b blob) timestamp() string { return fmt.Sprintf("%010d.%05d", b.Tick/1e5, b.Tick%1e5) }

func serveObject(c *call) (reply, *problem) {
	boxName, name := c.request.PathValue("container"), c.request.PathValue("object")
	box := c.containers.get(boxName)
	if box == nil {
		return reply{}, errNoSuchPath()
	}
	current, exists := box.Objects[name]
	archiveName, prefix := box.Headers[versionsLocation], fmt.Sprintf("%03x%s/", len(name), name)
	archive := c.containers.get(archiveName)
	versioned := archiveName != "" && archive != nil
	switch method := c.request.Method; {
	case method == http.MethodPut:
		if c.request.Header.Get("Content-Length") == "" && c.request.TransferEncoding == nil && !c.direct {
			return reply{}, refuse(http.StatusLengthRequired, "Missing Content-Length header.")
		}
		if exists && versioned {
			archive.Objects[prefix+current.timestamp()] = current
			c.containers.put(archiveName, archive)
		}
		box.Objects[name] = blob{c.body, max(c.now.UnixMicro()/10, current.Tick+1)}
		c.containers.put(boxName, box)
		return reply{status: http.StatusCreated}, nil
	case !exists:
		return reply{}, errNoSuchPath()
	case method == http.MethodDelete:
		delete(box.Objects, name)
		if versioned {
			archive.restore(prefix, box, name)
			c.containers.put(archiveName, archive)
		}
		c.containers.put(boxName, box)
		return noContent()
	}
	c.header.Set("X-Timestamp", current.timestamp())
	return ok(string(current.Data))
}

// restore moves the newest version of an object back, if there is one.
func (archive *container) restore(prefix string, to *container, name string) {
	newest := ""
	for version := range archive.Objects {
		if strings.HasPrefix(version, prefix) {
			newest = max(newest, version)
		}
	}
	if newest != "" {
		to.Objects[name] = archive.Objects[newest]
		delete(archive.Objects, newest)
	}
}

// allowedInSwift checks the signature of a temporary URL, or else the token.
func (c *call) allowedInSwift() bool {
	signature, expires := c.query.Get("temp_url_sig"), c.query.Get("temp_url_expires")
	if signature == "" {
		return c.tokenValid(c.request.Header.Get("X-Auth-Token"))
	}
	digest, name := sha256.New, "sha256"
	if len(signature) == 2*sha1.Size {
		digest, name = sha1.New, "sha1"
	}
	until, _ := strconv.ParseInt(expires, 10, 64) // 0 has passed
	if until < c.now.Unix() || c.request.PathValue("object") == "" || c.config.TempURLDigests != nil && !slices.Contains(c.config.TempURLDigests, name) {
		return false
	}
	methods := []string{c.request.Method}
	if c.request.Method == http.MethodHead {
		methods = append(methods, http.MethodGet, http.MethodPut, http.MethodPost)
	}
	path := strings.TrimPrefix(c.request.URL.Path, c.root())
	if name, prefix := c.request.PathValue("object"), c.query.Get("temp_url_prefix"); prefix != "" && !c.config.NoTempURLPrefix {
		if !strings.HasPrefix(name, prefix) {
			return false
		}
		path = "prefix:" + strings.TrimSuffix(path, name) + prefix
	}
	for _, key := range c.tempURLKeys() {
		for _, method := range methods {
			mac := hmac.New(digest, []byte(key))
			mac.Write([]byte(method + "\n" + expires + "\n" + path))
			if key != "" && hmac.Equal([]byte(signature), []byte(hex.EncodeToString(mac.Sum(nil)))) {
				return true
			}
		}
	}
	return false
}

func (c *call) tempURLKeys() []string {
	account := c.swiftAccount().Headers
	keys := []string{account["X-Account-Meta-Temp-Url-Key"], account["X-Account-Meta-Temp-Url-Key-2"]}
	if box := c.containers.get(c.request.PathValue("container")); box != nil {
		keys = append(keys, box.Headers["X-Container-Meta-Temp-Url-Key"], box.Headers["X-Container-Meta-Temp-Url-Key-2"])
	}
	return keys
}
