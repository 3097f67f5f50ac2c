package nova

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/openstack"
	"github.com/stackc/stackc/stdlib/openstack/rest"
)

const (
	softDeleted  = "SOFT_DELETED"
	verifyResize = "VERIFY_RESIZE"
	maxLeaving   = 30 * time.Second
)

func (s *Server) observe(ctx context.Context, server value.Value) (driver.Observation, error) {
	seen := driver.Observation{ID: server.Get("id").Text(), Marker: openstack.MarkerIn(server), TakesAlong: doomedVolumes(server)}
	if seen.Status, seen.Detail = s.status(server); seen.Status == driver.Busy || seen.Status == driver.Gone {
		return seen, nil
	}
	addresses, ids, err := s.currentAddresses(ctx, server)
	seen.Attributes = attributes(server.With("addresses", addresses), ids)
	return seen, err
}

// doomedVolumes returns those that go with the server, or nil if it shows none or
// Nova is too old to say.
func doomedVolumes(server value.Value) (ids []string) {
	for _, volume := range server.Get("os-extended-volumes:volumes_attached").Items() {
		goes, said := volume.Lookup("delete_on_termination")
		if said && ids == nil {
			ids = []string{}
		}
		if goes.Bool() {
			ids = append(ids, volume.Get("id").Text())
		}
	}
	return ids
}

// status takes a server that is stopped, or waits for its resize to be
// confirmed, as Ready: nothing more will happen to it unasked.
func (s *Server) status(server value.Value) (driver.Status, string) {
	word := server.Get("status").Text()
	if strings.HasSuffix(server.Get("OS-EXT-STS:task_state").Text(), "deleting") && word != "DELETED" {
		return driver.Busy, "DELETING"
	}
	switch word {
	case "DELETED":
		if s.isLeaving(server.Get("id").Text()) {
			return driver.Busy, "DELETING"
		}
		return driver.Gone, word
	case softDeleted:
		if _, ours := s.deleted.Load(server.Get("id").Text()); ours {
			return driver.Busy, word
		}
		return driver.Failed, word + ": someone deleted it"
	case "ERROR":
		return driver.Failed, word + ": " + cmp.Or(rest.Tidy(server.Get("fault").Get("message").Text()), "Nova gives no reason")
	case "ACTIVE":
		if s.vendor != nil {
			if status, reason := s.vendor.Settle(server); status != driver.Ready {
				return status, word + ": " + reason
			}
		}
		return driver.Ready, word
	case "SHUTOFF", "PAUSED", "SUSPENDED", "RESCUE", "SHELVED", "SHELVED_OFFLOADED", verifyResize:
		return driver.Ready, word
	}
	return driver.Busy, word
}

// isLeaving reports whether a server that reads DELETED is worth waiting for. Nova
// says so a moment before it frees the server's share of its host and stops listing
// it, and goes on saying so if the host goes down in between.
func (s *Server) isLeaving(id string) bool {
	if _, ours := s.deleted.Load(id); !ours {
		return false
	}
	since, _ := s.leavingSince.LoadOrStore(id, time.Now())
	return time.Since(since.(time.Time)) < maxLeaving
}

func attributes(server value.Value, networkIDs map[string]string) value.Value {
	var all []value.Value
	networks := server.Get("addresses").MapItems(func(addresses value.Value) value.Value {
		sorted := ipv4First(addresses)
		all = append(all, sorted...)
		return value.List(sorted...).MapItems(func(address value.Value) value.Value { return address.Get("addr") })
	})
	first := value.String("")
	if len(all) > 0 {
		first = all[0].Get("addr")
	}
	return value.Map(
		value.Entry{Key: "id", Value: server.Get("id")},
		value.Entry{Key: "name", Value: server.Get("name")},
		value.Entry{Key: "accessIPv4", Value: accessAddress(server.Get("accessIPv4"), all, 4)},
		value.Entry{Key: "accessIPv6", Value: accessAddress(server.Get("accessIPv6"), all, 6)},
		value.Entry{Key: "first_address", Value: first},
		value.Entry{Key: "networks", Value: alsoByID(networks, networkIDs)},
		value.Entry{Key: "instance_name", Value: server.Get("OS-EXT-SRV-ATTR:instance_name")},
		value.Entry{Key: imageID, Value: server.Get("image").Get("id")},
		value.Entry{Key: "os_collect_config", Value: value.Map()},
		value.Entry{Key: "tags", Value: value.List(server.Get("tags").Items()...)},
	)
}

func ipv4First(addresses value.Value) []value.Value {
	return slices.SortedStableFunc(slices.Values(addresses.Items()), func(a, b value.Value) int {
		return cmp.Compare(a.Get("version").Int(), b.Get("version").Int())
	})
}

// alsoByID repeats each entry under the id of its network.
func alsoByID(byName value.Value, ids map[string]string) value.Value {
	entries := byName.Entries()
	for name, addresses := range byName.All() {
		if id, known := ids[name]; known {
			entries = append(entries, value.Entry{Key: id, Value: addresses})
		}
	}
	return value.Map(entries...)
}

// accessAddress makes up for the many clouds that leave accessIPv4 empty.
func accessAddress(named value.Value, addresses []value.Value, version int64) value.Value {
	chosen := named.Text()
	for _, floatingOnly := range []bool{true, false} {
		for _, address := range addresses {
			if address.Get("version").Int() == version && (!floatingOnly || address.Get("OS-EXT-IPS:type").Text() == "floating") {
				chosen = cmp.Or(chosen, address.Get("addr").Text())
			}
		}
	}
	return value.String(chosen)
}
