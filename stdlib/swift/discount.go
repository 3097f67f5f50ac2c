package swift

import (
	"context"
	"fmt"
	"net/http"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

// discountHeader holds a handle's discount.
const discountHeader = markerHeader + "-Discount"

// discount says that the signals written until a time, by Swift's clock, count as
// no more than worth. Some may be from servers that have gone.
type discount struct {
	until float64
	worth int
}

func discountIn(header http.Header) (d discount) {
	_, _ = fmt.Sscan(header.Get(discountHeader), &d.until, &d.worth) // most handles have none
	return d
}

// count returns what signals count for.
func (d discount) count(signals []signal) int {
	old := 0
	for _, s := range signals {
		if d.until > 0 && s.written <= d.until {
			old++
		}
	}
	return len(signals) - old + min(old, d.worth)
}

// Wanted returns a wait's count.
func (*Handle) Wanted(inputs value.Value) int { return int(inputs.Get("count").Int()) }

// Discount never raises what the signals count for: a run that is resumed takes a
// server that has yet to signal for one that stays.
func (h *Handle) Discount(ctx context.Context, object driver.Object, worth int) error {
	header, err := h.account.head(ctx, object.ID)
	if err != nil {
		return err
	}
	objects, err := new(Wait).signals(ctx, h.account, object.ID)
	if err != nil || len(objects) == 0 {
		return err
	}
	signals, _ := tally(objects, h.typeName == SignalHandleType) // the wait reports a bad one
	text := fmt.Sprintf("%.5f %d", objects[len(objects)-1].written, min(worth, discountIn(header).count(signals)))
	call := rest.Call{What: "note which signals are old", Method: http.MethodPost, Repeatable: true, Path: []string{object.ID}}
	_, _, err = h.account.Exchange(ctx, call, map[string]string{discountHeader: text})
	return err
}
