// Package swift drives Swift's containers, and the signals by which a server says
// that it is ready, which travel through containers of their own.
package swift

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

const (
	containerMeta = "X-Container-Meta-"
	// markerHeader holds the marker, and starts the name of every header of stackc's own.
	markerHeader   = containerMeta + "Stackc"
	versionsHeader = "X-Versions-Location"
)

// account makes the requests that containers and signals share.
type account struct{ *rest.Service }

// Exchange keeps names out of the debug log. One may be a secret, and a list does not say which.
func (a account) Exchange(ctx context.Context, call rest.Call, headers map[string]string) (http.Header, []byte, error) {
	var names []string
	if last := call.Query.Get("marker"); last != "" {
		names = append(names, "="+url.QueryEscape(last))
	}
	if len(call.Path) > 0 && !isHandle(call.Path[0]) {
		names = append(names, "/"+url.PathEscape(call.Path[0]))
	}
	call.Quotes = value.List(call.Quotes, value.Strings(names).Secret())
	return a.Service.Exchange(ctx, call, headers)
}

// isMissing trusts only a 404 with a transaction id. A proxy's proves nothing.
func isMissing(err error) bool {
	failure, ok := rest.Answered(err, http.StatusNotFound)
	return ok && failure.Report.RequestID != ""
}

// read gives nil headers for what is not there. It asks every replica, since any
// one of them may lag.
func (a account) read(ctx context.Context, call rest.Call) (http.Header, []byte, error) {
	header, body, err := a.Exchange(ctx, call, map[string]string{"X-Newest": "true"})
	if isMissing(err) {
		return nil, nil, nil
	}
	return header, body, err
}

// head reads a container's headers. It sends no HEAD, after which some Swifts
// leave stray bytes on the connection.
func (a account) head(ctx context.Context, container string) (http.Header, error) {
	if container == "" { // the request would go to the account
		return nil, nil
	}
	header, _, err := a.read(ctx, rest.Call{What: "read the container", Path: []string{container}, Query: url.Values{"limit": {"1"}}})
	return header, err
}

func markerIn(header http.Header) driver.Marker { return driver.ParseMarker(header.Get(markerHeader)) }

// entry is an item of a listing. modified is only to be compared.
type entry struct{ name, modified string }

// list lists the account's containers, or the objects of one.
func (a account) list(ctx context.Context, what string, query url.Values, container ...string) ([]entry, error) {
	var all []entry
	for query.Set("format", "json"); ; query.Set("marker", all[len(all)-1].name) {
		_, body, err := a.read(ctx, rest.Call{What: "list the " + what, Path: container, Query: query})
		if err != nil || len(body) == 0 {
			return all, err
		}
		page, _ := value.ParseJSON(body) // null unless it is JSON
		if page.Kind() != value.ListKind {
			return nil, errors.New("cannot list the " + what + ": the reply is not what Swift sends")
		}
		// An operator can lower the size of a page, so only an empty one is the last.
		if page.Len() == 0 || page.Items()[page.Len()-1].Get("name").Text() == query.Get("marker") {
			return all, nil
		}
		for _, item := range page.Items() {
			all = append(all, entry{item.Get("name").Text(), item.Get("last_modified").Text()})
		}
	}
}

// marked observes the containers that have a marker, among those of handles or
// among the others. A list shows no metadata, so each costs a request.
func (a account) marked(ctx context.Context, handles bool, observe func(string, http.Header) driver.Observation) ([]driver.Observation, error) {
	query := url.Values{}
	if handles {
		query.Set("prefix", handlePrefix)
	}
	entries, err := a.list(ctx, "containers", query)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return isHandle(e.name) != handles })
	all, failures := make([]driver.Observation, len(entries)), make([]error, len(entries))
	survey.Each(len(entries), func(i int) {
		var header http.Header
		if header, failures[i] = a.head(ctx, entries[i].name); markerIn(header).Token != "" {
			all[i] = observe(entries[i].name, header)
		}
	})
	return slices.DeleteFunc(all, func(seen driver.Observation) bool { return seen.ID == "" }), cmp.Or(failures...)
}

// purge deletes a container's objects. Deleting one may bring back its older
// version, so it goes on until a pass finds nothing to delete.
func (a account) purge(ctx context.Context, container string) error {
	for {
		entries, err := a.list(ctx, "container's objects", url.Values{}, container)
		if err != nil {
			return err
		}
		var deleted atomic.Bool
		failures := make([]error, len(entries))
		survey.Each(len(entries), func(i int) {
			_, _, err := a.Exchange(ctx, rest.Call{What: "empty the container", Method: http.MethodDelete, Path: []string{container, entries[i].name}}, nil)
			if err == nil {
				deleted.Store(true)
			} else if !isMissing(err) {
				failures[i] = err
			}
		})
		if err := cmp.Or(failures...); err != nil || !deleted.Load() {
			return err
		}
	}
}

// remove deletes a container. Swift refuses until its listing has caught up with a purge.
func (a account) remove(ctx context.Context, container string) (gone bool, _ error) {
	_, _, err := a.Exchange(ctx, rest.Call{What: "delete the container", Method: http.MethodDelete, Path: []string{container}}, nil)
	if failure, ok := rest.Answered(err, http.StatusConflict); ok {
		failure.Report.Outcome = driver.InUse
	}
	if err == nil || isMissing(err) {
		return true, nil
	}
	return false, err
}
