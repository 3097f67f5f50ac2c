package swift

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // the only digest that an older Swift takes
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// The types of handle.
const (
	WaitHandleType   = "OS::Heat::WaitConditionHandle"
	SignalHandleType = "OS::Heat::SwiftSignalHandle"
)

const (
	handlePrefix = "stackc-signals-"
	// signalObject starts the name of each sender's latest signal. Swift keeps the earlier ones as versions.
	signalObject = "signal"
	prefixParam  = "temp_url_prefix"
	keyHeader    = containerMeta + "Temp-Url-Key"
	// urlHeader keeps the URL as it was given out. Were it worked out anew, another
	// way to reach Swift would change the user data of every server.
	urlHeader  = markerHeader + "-Url"
	typeHeader = markerHeader + "-Type"
	// expiry is the latest that a 32-bit clock allows: a rebuilt server uses the URL again.
	expiry = "2147483647"
)

// Handle is the driver of a type of handle. Each is a container with a key of its
// own, so the account's keys are never touched, and its URL can write nothing else.
type Handle struct {
	account  account
	typeName string
	// tried holds the name of each handle whose URL this run has tried.
	tried sync.Map
}

var _ interface {
	driver.Driver
	driver.Finisher
	driver.Mailbox
} = (*Handle)(nil)

// NewHandle returns the driver of one of the two types.
func NewHandle(service *rest.Service, typeName string) *Handle {
	return &Handle{account: account{service}, typeName: typeName}
}

// scheme is a way to sign a URL. With prefix, it allows any name that starts with signalObject.
type scheme struct {
	digest func() hash.Hash
	prefix bool
}

// schemes are in order of preference.
var schemes = []scheme{{sha256.New, true}, {sha1.New, true}, {sha256.New, false}, {sha1.New, false}}

// Create makes the container, and proves that its URL works before a server depends on it.
func (h *Handle) Create(ctx context.Context, object driver.Object) (driver.Observation, error) {
	name, key := handlePrefix+object.Marker.Token, rand.Text()
	headers := map[string]string{markerHeader: object.Marker.String(), typeHeader: h.typeName, keyHeader: key, versionsHeader: name}
	put := func(s scheme) error {
		headers[urlHeader] = h.account.URL(h.sign(http.MethodPut, name, key, s))
		_, _, err := h.account.Exchange(ctx, rest.Call{What: "create a container for signals", Method: http.MethodPut, Path: []string{name}}, headers)
		return err
	}
	err := put(schemes[0])
	if _, unversioned := rest.Answered(err, http.StatusPreconditionFailed); unversioned {
		delete(headers, versionsHeader) // it can still keep each sender's latest
		err = put(schemes[0])
	}
	if err != nil {
		return driver.Observation{}, err
	}
	h.tried.Store(name, true)
	for i, s := range schemes {
		if err = h.try(ctx, name, key, s); err == nil && i > 0 {
			err = put(s)
		}
		if !errors.Is(err, errNoTempURL) {
			break
		}
	}
	return h.observe(name, http.Header{markerHeader: {headers[markerHeader]}, urlHeader: {headers[urlHeader]}}), err
}

// Finish tries the URL of a handle that was found by its marker, since Create may not have got that far.
func (h *Handle) Finish(ctx context.Context, object driver.Object) error {
	if _, tried := h.tried.Load(object.ID); tried {
		return nil
	}
	header, err := h.account.head(ctx, object.ID)
	key := header.Get(keyHeader)
	for _, s := range schemes {
		if strings.Contains(header.Get(urlHeader), h.sign(http.MethodPut, object.ID, key, s).Quotes.Text()) {
			err = h.try(ctx, object.ID, key, s)
		}
	}
	if errors.Is(err, errNoTempURL) {
		return errors.New("its create was cut short, and Swift does not take the URL that it was left with; make another with --replace")
	}
	return err
}

var errNoTempURL = errors.New("this cloud's Swift does not take temporary URLs with a container's key, so no server could signal; " +
	"ask its operator to turn on tempurl, or wait with ready_when_console")

// sign returns the call that a temporary URL allows.
func (h *Handle) sign(method, container, key string, s scheme) rest.Call {
	call := rest.Call{What: "try the temporary URL", Method: method, Path: []string{container, signalObject}}
	address, _ := url.Parse(h.account.URL(call)) // nil only where no request can be made either
	path := ""
	if address != nil {
		// Swift does not see what a proxy has put before the version.
		path = address.Path[max(strings.Index(address.Path, "/v1/"), 0):]
	}
	call.Query = url.Values{"temp_url_expires": {expiry}}
	if s.prefix {
		path = "prefix:" + path
		call.Query.Set(prefixParam, signalObject)
	}
	mac := hmac.New(s.digest, []byte(key))
	mac.Write([]byte(method + "\n" + expiry + "\n" + path))
	call.Quotes = value.String(hex.EncodeToString(mac.Sum(nil))).Secret()
	call.Query.Set("temp_url_sig", call.Quotes.Text())
	return call
}

// try reads where a signal will be, as a guest would have to: with no token.
func (h *Handle) try(ctx context.Context, container, key string, s scheme) error {
	_, _, err := h.account.Anonymous().Exchange(ctx, h.sign(http.MethodGet, container, key, s), nil)
	switch {
	case isMissing(err):
		return nil
	case rest.IsDeclined(err):
		return errNoTempURL
	}
	return err
}

func (h *Handle) observe(name string, header http.Header) driver.Observation {
	address := header.Get(urlHeader)
	endpoint := value.String(address).Secret()
	attributes := value.Map(
		value.Entry{Key: "id", Value: endpoint},
		value.Entry{Key: "endpoint", Value: endpoint},
		value.Entry{Key: "show"},
		value.Entry{Key: "token", Value: value.String("")},
		value.Entry{Key: "curl_cli", Value: value.String(curl(address)).Secret()},
	)
	if h.typeName == WaitHandleType {
		signal := value.String(`{"alarm_url": ` + string(value.String(address).JSON()) + "}").Secret()
		attributes = attributes.With("id", value.String(name)).With("signal", signal)
	}
	return driver.Observation{ID: name, Status: driver.Ready, Marker: markerIn(header), Attributes: attributes}
}

// curl returns the command that signals. Swift refuses a PUT with no length, so
// there is always a body to add to. Of two writes to one name at once it keeps only
// one, so each host uses its own; where no shell fills that in, the name still works.
func curl(address string) string {
	quoted := "'" + strings.ReplaceAll(address, "'", "%27") + "'"
	if strings.Contains(address, prefixParam) {
		quoted = strings.Replace(quoted, "?", "-'$(hostname)'?", 1)
	}
	return "curl -i -X PUT --data-binary '' " + quoted
}

// Get reads one handle.
func (h *Handle) Get(ctx context.Context, object driver.Object) (driver.Observation, error) {
	header, err := h.account.head(ctx, object.ID)
	if header.Get(typeHeader) != h.typeName {
		return driver.Observation{ID: object.ID, Status: driver.Gone}, err
	}
	return h.observe(object.ID, header), nil
}

// List reads the project's handles of this type.
func (h *Handle) List(ctx context.Context) ([]driver.Observation, error) {
	return h.account.marked(ctx, true, func(name string, header http.Header) driver.Observation {
		if header.Get(typeHeader) != h.typeName {
			return driver.Observation{}
		}
		return h.observe(name, header)
	})
}

// Empty deletes the signals.
func (h *Handle) Empty(ctx context.Context, object driver.Object) error {
	if !isHandle(object.ID) {
		return errNotHandle
	}
	return h.account.purge(ctx, object.ID)
}

// Delete deletes the signals and the container, and with it the key.
func (h *Handle) Delete(ctx context.Context, object driver.Object) (bool, error) {
	if err := h.Empty(ctx, object); err != nil {
		return false, err
	}
	return h.account.remove(ctx, object.ID)
}

var errNotHandle = errors.New("its handle is not one that stackc made; give it the id of an " + WaitHandleType + " or an " + SignalHandleType)

func isHandle(container string) bool { return strings.HasPrefix(container, handlePrefix) }

// HandleContainer returns the container behind the id of either type of handle, or "".
func HandleContainer(id string) string {
	segments := strings.Split(id, "/")
	if i := slices.IndexFunc(segments, isHandle); i >= 0 {
		return segments[i]
	}
	return ""
}
