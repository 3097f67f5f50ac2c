package swift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// ContainerType is the name of the type of a container.
const ContainerType = "OS::Swift::Container"

// purgeHeader holds PurgeOnDelete, since a delete has only the id to go by.
const purgeHeader = markerHeader + "-Purge"

var aclHeaders = []string{"X-Container-Read", "X-Container-Write"}

// Container is the driver of OS::Swift::Container. Anyone can use a name again,
// so the id that it goes by is the name, a slash and the marker's token. To a
// template, and in an @external_id, the id is the name alone.
type Container struct{ account account }

var _ interface {
	driver.Checker
	driver.Driver
	driver.Heir
	driver.Namer
	driver.Updater
} = (*Container)(nil)

// NewContainer returns the driver.
func NewContainer(service *rest.Service) *Container { return &Container{account{service}} }

// maxName is Swift's limit, in bytes.
const maxName = 256

// Check finds a name or a header that cannot be sent.
func (*Container) Check(_ context.Context, object driver.Object) error {
	name := object.Inputs.Get("name")
	if text := name.Text(); !name.HasUnknown() && (strings.Contains(text, "/") || isHandle(text) || len(text) > maxName) {
		return fmt.Errorf("a container cannot be named %s: a name has at most %d bytes and no slash, and does not start with %s", name, maxName, handlePrefix)
	}
	known := value.Map(slices.DeleteFunc(object.Inputs.Entries(), func(e value.Entry) bool { return e.Value.HasUnknown() })...)
	_, err := containerHeaders(known)
	_, accountErr := metaHeaders(known, "X-Account-Meta")
	return errors.Join(err, accountErr)
}

// Holder asks for the one container, since the list leaves out those with no marker.
func (c *Container) Holder(ctx context.Context, name value.Value) string {
	if strings.Contains(name.Text(), "/") {
		return ""
	}
	if header, _ := c.account.head(ctx, name.Text()); header != nil { // Create reports a failure
		return c.observe(name.Text(), header).ID
	}
	return ""
}

// Create first looks for the name, since Swift would merge the two containers.
func (c *Container) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	if err := c.Check(ctx, object); err != nil {
		return driver.Observation{}, err
	}
	name := openstack.NameOf(object)
	headers, err := containerHeaders(object.Inputs)
	if err != nil {
		return driver.Observation{}, err
	}
	existing, err := c.account.head(ctx, name.Text())
	if err != nil {
		return driver.Observation{}, err
	}
	if existing != nil && markerIn(existing).Token != object.Marker.Token {
		return driver.Observation{}, fmt.Errorf("the project already has a container named %s, which stackc will not take over; "+
			"choose another name, or use that one with @external_id", name)
	}
	if err := c.setAccountMeta(ctx, object.Inputs); err != nil {
		return driver.Observation{}, err
	}
	headers[markerHeader] = object.Marker.String()
	call := rest.Call{What: "create the container", Method: http.MethodPut, Path: []string{name.Text()}, Quotes: object.Inputs}
	if _, _, err := c.account.Exchange(ctx, call, headers); err != nil {
		return driver.Observation{}, err
	}
	return c.observe(name.Text(), http.Header{markerHeader: {headers[markerHeader]}}), nil
}

func containerHeaders(inputs value.Value) (map[string]string, error) {
	headers, err := metaHeaders(inputs, "X-Container-Meta")
	if err != nil {
		return nil, err
	}
	for name := range headers {
		if strings.HasPrefix(name, markerHeader) {
			return nil, errors.New("a key of X-Container-Meta cannot start with stackc, which is how stackc knows what it made; use another")
		}
	}
	for _, name := range aclHeaders {
		if headers[name] = strings.TrimSpace(inputs.Get(name).Text()); strings.ContainsFunc(headers[name], unicode.IsControl) {
			return nil, fmt.Errorf("%s must be on one line; separate its entries with commas", name)
		}
	}
	headers[purgeHeader] = strconv.FormatBool(inputs.Get("PurgeOnDelete").Bool())
	return headers, nil
}

func metaHeaders(inputs value.Value, property string) (map[string]string, error) {
	unfit := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	headers, meta := map[string]string{}, inputs.Get(property)
	for key, v := range meta.All() {
		text, shown := strings.TrimSpace(value.Str(v).Text()), value.String(key).SecretIf(meta.IsSecret())
		switch {
		case key == "" || strings.ContainsFunc(key, unfit):
			return nil, fmt.Errorf("%s cannot have the key %s; use letters, digits and hyphens", property, shown)
		case strings.ContainsFunc(text, unicode.IsControl):
			return nil, fmt.Errorf("the value of %s in %s must be on one line; encode it, say with base64", shown, property)
		case !v.IsNull():
			headers[metaHeader(property, key)] = text
		}
	}
	return headers, nil
}

// metaHeader spells a key as Swift will, so that no spelling gets past a check.
func metaHeader(property, key string) string {
	return http.CanonicalHeaderKey(property + "-" + strings.ReplaceAll(key, "_", "-"))
}

func isTempURLKey(header string) bool { return strings.Contains(header, "-Meta-Temp-Url-Key") }

// grantsAccess reports whether a header's value is enough to write to the container.
func grantsAccess(header string) bool {
	return isTempURLKey(header) || header == "X-Container-Sync-Key" || header == urlHeader
}

// sentHeaders returns those that metadata has set. Where even its keys were
// secret, they are known by their values.
func sentHeaders(meta driver.Change, current http.Header) (sent []string) {
	for _, key := range meta.Sent().Keys() {
		sent = append(sent, metaHeader(meta.Property, key))
	}
	if meta.Prior.Text() != value.Mask || meta.Scrub == nil {
		return sent
	}
	for header := range current {
		if strings.HasPrefix(header, containerMeta) && !strings.HasPrefix(header, markerHeader) && meta.Scrub(current.Get(header)) == value.Mask {
			sent = append(sent, header)
		}
	}
	return sent
}

func (c *Container) setAccountMeta(ctx context.Context, inputs value.Value) error {
	headers, err := metaHeaders(inputs, "X-Account-Meta")
	if err != nil || len(headers) == 0 {
		return err
	}
	current, _, err := c.account.read(ctx, rest.Call{What: "read the account", Query: url.Values{"limit": {"1"}}})
	if err != nil {
		return err
	}
	for name, wanted := range headers {
		if key := current.Get(name); isTempURLKey(name) && key != "" && key != wanted {
			return fmt.Errorf("the account already has another %s, and replacing it would break every URL that it signed; "+
				"put the key in X-Container-Meta instead", name)
		}
	}
	_, _, err = c.account.Exchange(ctx, rest.Call{What: "set the account's metadata", Method: http.MethodPost, Repeatable: true, Quotes: inputs}, headers)
	return err
}

// fetch gives nil headers unless the container is still the one with that id.
func (c *Container) fetch(ctx context.Context, object driver.Object) (name string, _ http.Header, _ error) {
	name, token, owned := strings.Cut(object.ID, "/")
	header, err := c.account.head(ctx, name)
	// Brand marks a container before its new id is recorded.
	if carried := markerIn(header).Token; owned && carried != token && (token != "" || carried != object.Marker.Token) {
		header = nil
	}
	return name, header, err
}

// Get reads one container.
func (c *Container) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	name, header, err := c.fetch(ctx, object)
	if header == nil {
		return driver.Observation{ID: object.ID, Status: driver.Gone}, err
	}
	var shown openstack.Body
	for _, key := range slices.Sorted(maps.Keys(header)) {
		// The rest are about this one reply, and would change whatever reads them in each plan.
		if strings.HasPrefix(key, "X-") && key != "X-Trans-Id" && key != "X-Openstack-Request-Id" {
			shown.Put(strings.ToLower(key), value.String(header.Get(key)).SecretIf(grantsAccess(key)))
		}
	}
	number := func(key string) value.Value {
		n, _ := strconv.ParseInt(header.Get(key), 10, 64) // 0 where the cloud leaves it out
		return value.Int(n)
	}
	seen := c.observe(name, header)
	seen.Attributes = seen.Attributes.With("HeadContainer", shown.Value()).With("show", shown.Value()).
		With("ObjectCount", number("X-Container-Object-Count")).With("BytesUsed", number("X-Container-Bytes-Used"))
	return seen, nil
}

func (c *Container) observe(name string, header http.Header) driver.Observation {
	marker, root := markerIn(header), strings.TrimSuffix(c.account.URL(rest.Call{}), "/")
	parsed, _ := url.Parse(root) // a request has gone there
	id := name + "/" + marker.Token
	return driver.Observation{ID: id, Key: id, Status: driver.Ready, Marker: marker, Attributes: value.Map(
		value.Entry{Key: "id", Value: value.String(name)},
		value.Entry{Key: "DomainName", Value: value.String(cmp.Or(parsed, &url.URL{}).Hostname())},
		value.Entry{Key: "RootURL", Value: value.String(root)},
		value.Entry{Key: "WebsiteURL", Value: value.String(c.account.URL(rest.Call{Path: []string{name}}))},
	)}
}

// List reads the containers that have a marker.
func (c *Container) List(ctx context.Context) ([]driver.Observation, error) {
	return c.account.marked(ctx, false, c.observe)
}

// Update leaves alone the keys that others added, and an ACL that has not changed.
func (c *Container) Update(ctx context.Context, object driver.Object, changes []driver.Change, _ driver.Wait) error {
	headers, err := containerHeaders(object.Inputs)
	if err != nil {
		return err
	}
	name, current, err := c.fetch(ctx, object)
	if current == nil {
		return cmp.Or(err, errors.New("the container no longer exists; deploy again to make a new one"))
	}
	for _, acl := range aclHeaders {
		if _, changed := openstack.Changed(changes, acl); !changed {
			delete(headers, acl)
		}
	}
	meta, _ := openstack.Changed(changes, "X-Container-Meta")
	for _, header := range sentHeaders(meta, current) {
		if headers[header] == "" {
			headers[header] = "" // which removes it
		}
	}
	if _, changed := openstack.Changed(changes, "X-Account-Meta"); changed {
		if err := c.setAccountMeta(ctx, object.Inputs); err != nil {
			return err
		}
	}
	call := rest.Call{What: "change the container", Method: http.MethodPost, Repeatable: true, Path: []string{name}, Quotes: object.Inputs}
	_, _, err = c.account.Exchange(ctx, call, headers)
	return err
}

// Inherit returns what purgeHeader would hold, had Create made the container.
func (*Container) Inherit(_ context.Context, object driver.Object, _ func(string) bool) (value.Value, error) {
	return value.String(strconv.FormatBool(object.Inputs.Get("PurgeOnDelete").Bool())), nil
}

// Delete destroys no object unless PurgeOnDelete allows it.
func (c *Container) Delete(ctx context.Context, object driver.Object) (bool, error) {
	name, header, err := c.fetch(ctx, object)
	switch count := header.Get("X-Container-Object-Count"); {
	case header == nil:
		return err == nil, err
	case cmp.Or(header.Get(purgeHeader), object.Inherited.Text()) == "true":
		if err := c.account.purge(ctx, name); err != nil {
			return false, err
		}
	case count != "0" && count != "":
		return false, fmt.Errorf("the container is not empty (objects: %s); empty it, or deploy it with PurgeOnDelete = true first", count)
	}
	return c.account.remove(ctx, name)
}
