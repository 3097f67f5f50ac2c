package swift

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/runtime/survey"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// The types of wait.
const (
	WaitConditionType = "OS::Heat::WaitCondition"
	SignalType        = "OS::Heat::SwiftSignal"
)

// Wait is the generator of both types of wait. The signals stay in the handle, so
// a wait has nothing to lose in a crash, and is recorded only once it has ended well.
type Wait struct {
	// Connect logs in if need be.
	Connect func(context.Context) (*rest.Service, error)
	// versions holds the body of each earlier signal that has been read, by its path.
	versions sync.Map
}

// Generate leaves the attributes to Listen.
func (*Wait) Generate(driver.Object) (value.Value, error) { return value.Map(), nil }

// Limit returns the timeout.
func (*Wait) Limit(object driver.Object) time.Duration {
	return time.Duration(object.Inputs.Get("timeout").Float() * float64(time.Second))
}

// Listen judges the signals that have come.
func (w *Wait) Listen(ctx context.Context, object driver.Object) (driver.Observation, error) {
	container, count := HandleContainer(object.Inputs.Get("handle").Text()), int(object.Inputs.Get("count").Int())
	if container == "" {
		return failed(errNotHandle.Error()), nil
	}
	service, err := w.Connect(ctx)
	if err != nil {
		return failed(err.Error()), nil //nolint:nilerr // asking again would not help
	}
	a := account{service}
	header, err := a.head(ctx, container)
	switch {
	case err != nil:
		return driver.Observation{}, err
	case header == nil:
		return failed("its handle is no longer in the cloud; deploy again to make a new one"), nil
	case count > 1 && header.Get(versionsHeader) == "":
		return failed("this cloud's Swift keeps no versions of an object, so a handle holds only one signal; give each server a handle of its own"), nil
	}
	var bodies [][]byte
	if header.Get("X-Container-Object-Count") != "0" {
		if bodies, err = w.bodies(ctx, a, container); err != nil {
			return driver.Observation{}, err
		}
	}
	return judge(bodies, count, object.Type == SignalType), nil
}

// bodies returns the signals, oldest first. Swift copies the latest to a version
// before it takes the next, so only versions that are older than it are counted.
func (w *Wait) bodies(ctx context.Context, a account, container string) ([][]byte, error) {
	read := func(name string) (http.Header, []byte, error) {
		return a.read(ctx, rest.Call{What: "read a signal", Path: []string{container, name}})
	}
	header, latest, err := read(signalObject)
	if header == nil {
		return nil, err
	}
	prefix := fmt.Sprintf("%03x%s/", len(signalObject), signalObject)
	names, err := a.names(ctx, "signals", url.Values{"prefix": {prefix}}, container)
	if err != nil {
		return nil, err
	}
	failures := make([]error, len(names))
	survey.Each(len(names), func(i int) {
		if _, known := w.versions.Load(container + names[i]); !known {
			var found http.Header
			var body []byte
			if found, body, failures[i] = read(names[i]); found != nil {
				w.versions.Store(container+names[i], body)
			}
		}
	})
	var bodies [][]byte
	for _, name := range names {
		stored, _ := w.versions.Load(container + name)
		if body, found := stored.([]byte); found && seconds(name[min(len(prefix), len(name)):]) < seconds(header.Get("X-Timestamp")) {
			bodies = append(bodies, body)
		}
	}
	return append(bodies, latest), cmp.Or(failures...)
}

func seconds(timestamp string) float64 {
	n, _ := strconv.ParseFloat(timestamp, 64) // Swift writes nothing else
	return n
}
