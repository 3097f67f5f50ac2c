package watch

import (
	"context"
	"time"

	"github.com/stackc/stackc/runtime/driver"
)

// Poll asks until the answer is not Busy, at the pace of any other wait. It is
// for what no list shows. busy is told of each answer before the last.
func Poll(ctx context.Context, ask func() (driver.Observation, error), busy func(driver.Observation)) (driver.Observation, error) {
	var outage outage
	for start := time.Now(); ; {
		asked := time.Now()
		seen, err := ask()
		switch {
		case err != nil:
		case seen.Status != driver.Busy:
			return seen, nil
		default:
			busy(seen)
		}
		if err := outage.note(err); err != nil {
			return seen, err
		}
		select {
		case <-time.After(max(step(time.Since(start), 0), rest(time.Since(asked)))):
		case <-ctx.Done():
			if err == nil {
				err = context.Cause(ctx)
			}
			return seen, err
		}
	}
}
