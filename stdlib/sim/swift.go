package sim

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ObjectStore is Swift. Its endpoint is the account.
const ObjectStore Service = "object-store"

const versionsLocation = "X-Versions-Location"

// container is a saved row. The row with no name holds the account's metadata.
type container struct {
	Headers map[string]string
	Objects map[string]blob
}

func (e endpoint) mountSwift() {
	for pattern, handle := range map[string]func(*call) (reply, *problem){
		"": serveAccount, "/{$}": serveAccount, "/{container}": serveContainer, "/{container}/{object...}": serveObject,
	} {
		// A temporary URL stands in for the token.
		e.mux.Handle(e.base()+pattern, route{e, func(c *call) (reply, *problem) {
			if !c.direct && !c.allowedInSwift() {
				return reply{}, errUnauthorized()
			}
			return handle(c)
		}, true})
	}
}

// withSwift adds Swift's entry to a catalog, unless the cloud has none.
func (c *Cloud) withSwift(catalog []object, entry object) []object {
	if c.config.NoSwift {
		return catalog
	}
	return append(catalog, entry)
}

func (r *region) swiftAccount() *container {
	if account := r.containers.get(""); account != nil {
		return account
	}
	return &container{Headers: map[string]string{}}
}

func serveAccount(c *call) (reply, *problem) {
	account := c.swiftAccount()
	switch c.request.Method {
	case http.MethodPost:
		c.takeHeaders(account, "X-Account-Meta-")
		c.containers.put("", account)
		return noContent()
	case http.MethodGet, http.MethodHead:
		return c.listNames(account, c.containers.ids())
	}
	return reply{}, refuse(http.StatusMethodNotAllowed, "The method is not allowed for this resource.")
}

func serveContainer(c *call) (reply, *problem) {
	name, method := c.request.PathValue("container"), c.request.Method
	box, status := c.containers.get(name), http.StatusAccepted
	switch {
	case c.config.NoSwiftVersions && c.request.Header.Get(versionsLocation) != "":
		return reply{}, refuse(http.StatusPreconditionFailed, "Versioned Writes is disabled")
	case box == nil && method == http.MethodPut:
		box, status = &container{Headers: map[string]string{}, Objects: map[string]blob{}}, http.StatusCreated
	case box == nil:
		return reply{}, errNoSuchPath()
	}
	switch method {
	case http.MethodPost:
		status = http.StatusNoContent
		fallthrough
	case http.MethodPut:
		c.takeHeaders(box, "X-Container-Meta-", "X-Container-Read", "X-Container-Write", versionsLocation)
		c.containers.put(name, box)
		return reply{status: status}, nil
	case http.MethodDelete:
		if len(box.Objects) > 0 {
			return reply{}, conflict("There was a conflict when trying to complete your request.")
		}
		c.containers.remove(name)
		return noContent()
	}
	size := 0
	for _, o := range box.Objects {
		size += len(o.Data)
	}
	c.header.Set("X-Container-Object-Count", strconv.Itoa(len(box.Objects)))
	c.header.Set("X-Container-Bytes-Used", strconv.Itoa(size))
	return c.listNames(box, slices.Collect(maps.Keys(box.Objects)))
}

// takeHeaders keeps the request's headers that start in one of the ways. An empty one is removed.
func (c *call) takeHeaders(box *container, starts ...string) {
	for name, values := range c.request.Header {
		name = http.CanonicalHeaderKey(strings.ReplaceAll(name, "_", "-"))
		if !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) }) {
			continue
		}
		if box.Headers[name] = values[0]; values[0] == "" {
			delete(box.Headers, name)
		}
	}
}

// listNames answers a GET or a HEAD of the account or a container, always in JSON.
func (c *call) listNames(box *container, names []string) (reply, *problem) {
	for name, text := range box.Headers {
		c.header.Set(name, text)
	}
	if c.request.Method == http.MethodHead {
		return noContent()
	}
	limit, err := strconv.Atoi(c.query.Get("limit"))
	if err != nil {
		limit = 10000
	}
	if c.config.PageSize > 0 {
		limit = min(limit, c.config.PageSize)
	}
	page := []object{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		if name > c.query.Get("marker") && strings.HasPrefix(name, c.query.Get("prefix")) && len(page) < limit {
			page = append(page, object{"name": name, "last_modified": time.UnixMicro(box.Objects[name].Tick * 10).UTC().Format("2006-01-02T15:04:05.000000")})
		}
	}
	return ok(page)
}
