package openstack

import (
	"slices"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
)

// Demand is what some objects need of one limited thing.
type Demand struct {
	What string
	// UsedKey and LimitKey lead to the figures in the service's report.
	UsedKey, LimitKey []string
	Need              func(driver.Object) int64
}

// Quotas holds demands against a report. It asks for the report only if
// something is needed, and gives nothing if there is none to be had.
func Quotas(objects []driver.Object, demands []Demand, report func() (value.Value, error)) []driver.Quota {
	var quotas []driver.Quota
	var figures value.Value
	for _, demand := range demands {
		needs := make([]int64, len(objects))
		for i, object := range objects {
			needs[i] = demand.Need(object)
		}
		if !slices.ContainsFunc(needs, func(need int64) bool { return need > 0 }) {
			continue
		}
		if figures.IsNull() {
			var err error
			if figures, err = report(); err != nil {
				return nil
			}
		}
		used, limit := follow(figures, demand.UsedKey), follow(figures, demand.LimitKey)
		if used.IsInt() && limit.IsInt() && limit.Int() >= 0 {
			quotas = append(quotas, driver.Quota{What: demand.What, Used: used.Int(), Limit: limit.Int(), Needs: needs})
		}
	}
	return quotas
}

// One is the Demand.Need of what each object of a type takes one of.
func One(typeName string) func(driver.Object) int64 {
	return func(object driver.Object) int64 {
		if object.Type == typeName {
			return 1
		}
		return 0
	}
}

func follow(v value.Value, keys []string) value.Value {
	for _, key := range keys {
		v = v.Get(key)
	}
	return v
}
