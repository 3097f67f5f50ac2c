package swift

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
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
	// read holds each object that has been read, by its container and its entry in the listing.
	read sync.Map
}

var _ interface {
	driver.Generator
	driver.Listener
} = (*Wait)(nil)

// stored is an object in a handle's container.
type stored struct {
	name    string
	written float64
	body    []byte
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
	switch {
	case err != nil && ctx.Err() != nil:
		return driver.Observation{}, err
	case err != nil:
		return failed(err.Error()), nil // asking again would not help
	}
	a := account{service}
	header, err := a.head(ctx, container)
	switch {
	case err != nil:
		return driver.Observation{}, err
	case header == nil:
		return failed("its handle is no longer in the cloud; deploy again to make a new one"), nil
	case count > 1 && header.Get(versionsHeader) == "" && !strings.Contains(header.Get(urlHeader), prefixParam):
		return failed("this cloud's Swift keeps no versions of an object, so a handle holds only one signal; give each server a handle of its own"), nil
	}
	var signals []stored
	if header.Get("X-Container-Object-Count") != "0" {
		if signals, err = w.signals(ctx, a, container); err != nil {
			return driver.Observation{}, err
		}
	}
	return judge(signals, count, discountIn(header), object.Type == SignalType), nil
}

// signals returns what guests have sent, oldest first.
func (w *Wait) signals(ctx context.Context, a account, container string) ([]stored, error) {
	objects, err := w.objects(ctx, a, container)
	latest := map[string]float64{}
	for _, o := range objects {
		latest[o.name] = o.written
	}
	// Swift names a version for its object's length in hex, its name and its time. It makes
	// the copy before it takes the next signal, so one that is no older is a repeat.
	var signals []stored
	for _, o := range objects {
		if cut := strings.LastIndex(o.name, "/"); !strings.HasPrefix(o.name, signalObject) {
			if o.written = seconds(o.name[cut+1:]); cut < 3 || o.written >= latest[o.name[3:cut]] {
				continue
			}
		}
		signals = append(signals, o)
	}
	slices.SortStableFunc(signals, func(a, b stored) int { return cmp.Compare(a.written, b.written) })
	return signals, err
}

// objects reads what is new in a container, until a listing shows nothing that came meanwhile.
func (w *Wait) objects(ctx context.Context, a account, container string) ([]stored, error) {
	for {
		entries, err := a.list(ctx, "signals", url.Values{}, container)
		objects, failures := make([]stored, len(entries)), make([]error, len(entries))
		var news atomic.Bool
		survey.Each(len(entries), func(i int) {
			key := [3]string{container, entries[i].name, entries[i].modified}
			if known, ok := w.read.Load(key); ok {
				objects[i], _ = known.(stored)
				return
			}
			header, body, err := a.read(ctx, rest.Call{What: "read a signal", Path: []string{container, entries[i].name}})
			if failures[i] = err; header != nil {
				w.read.Store(key, stored{entries[i].name, seconds(header.Get("X-Timestamp")), body})
				news.Store(true)
			}
		})
		if err = cmp.Or(err, cmp.Or(failures...)); err != nil || !news.Load() {
			return slices.DeleteFunc(objects, func(o stored) bool { return o.name == "" }), err
		}
	}
}

func seconds(timestamp string) float64 {
	n, _ := strconv.ParseFloat(timestamp, 64) // Swift writes nothing else
	return n
}
