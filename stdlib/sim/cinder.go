package sim

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Cinder's statuses.
const (
	volumeCreating  = "creating"
	volumeAvailable = "available"
	volumeReserved  = "reserved"
	volumeInUse     = "in-use"
	volumeDetaching = "detaching"
	volumeDeleting  = "deleting"
	volumeGone      = "gone"
)

const defaultVolumeType = "__DEFAULT__"

// volume is a saved row.
type volume struct {
	ID, Name, Type, Zone string
	Description          *string
	Size                 int
	Metadata             map[string]string
	Snapshot, Source     string
	Bootable             bool
	Created              time.Time
	// ReadOnly is "" until the flag has been set.
	ReadOnly string

	// Status becomes Next at Due, if there is a Next.
	Status, Next string
	Due          time.Time

	// Server is set from the request to attach until the detach ends.
	Server, Device   string
	DeleteWithServer bool
}

// stored is a snapshot, a backup, a volume type or a zone. They can only be read.
type stored struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int    `json:"size,omitempty"`
}

func volumeRoutes(r *region) []routes {
	summary := func(_ *call, v *volume) object { return object{"id": v.ID, "name": v.Name} }
	return []routes{{
		"POST /volumes":                       createVolume,
		"GET /volumes":                        func(c *call) (reply, *problem) { return listVolumes(c, summary) },
		"GET /volumes/detail":                 func(c *call) (reply, *problem) { return listVolumes(c, (*call).volumeView) },
		"GET /volumes/{id}":                   withVolume(showVolume),
		"PUT /volumes/{id}":                   withVolume(updateVolume),
		"DELETE /volumes/{id}":                withVolume(deleteVolume),
		"POST /volumes/{id}/action":           withVolume(actOnVolume),
		"POST /volumes/{id}/metadata":         withVolume(mergeVolumeMetadata),
		"DELETE /volumes/{id}/metadata/{key}": withVolume(deleteVolumeMetadata),
		"GET /limits":                         showVolumeLimits,
	}, storedRoutes("snapshots", "snapshot", &r.snapshots), storedRoutes("backups", "backup", &r.backups), storedRoutes("types", "volume_type", &r.volumeTypes)}
}

func storedRoutes(path, singular string, t *table[stored]) routes {
	return routes{
		"GET /" + path: func(c *call) (reply, *problem) {
			found, p := paginate(c, t, true, func(s *stored) bool { return c.hasName(s.Name) })
			return reply{http.StatusOK, found.body(c, singular+"s", func(s *stored) any { return s })}, p
		},
		"GET /" + path + "/{id}": func(c *call) (reply, *problem) {
			if s := t.get(c.request.PathValue("id")); s != nil {
				return ok(object{singular: s})
			}
			return reply{}, notFound("The %s %s could not be found.", singular, c.request.PathValue("id"))
		},
	}
}

func (c *call) hasName(name string) bool {
	return c.config.IgnoreFilters || cmp.Or(c.query.Get("name"), name) == name
}

func findStored(t *table[stored], nameOrID string) *stored {
	return t.find(func(s *stored) bool { return s.ID == nameOrID || s.Name == nameOrID })
}

func provideStored(t *table[stored], name string, size int) {
	if findStored(t, name) == nil {
		id := fixtureID(t.name, name)
		t.put(id, &stored{id, name, size})
	}
}

func (r *region) provideVolume(name string) {
	if r.volumes.find(func(v *volume) bool { return v.ID == name || v.Name == name }) == nil {
		v := r.newVolume(1)
		v.ID, v.Name, v.Bootable, v.Status = fixtureID("volume", name), name, true, volumeAvailable
		r.volumes.put(v.ID, v)
	}
}

func (r *region) newVolume(size int) *volume {
	return &volume{ID: uuid.NewString(), Type: defaultVolumeType, Size: size, Metadata: map[string]string{}, Created: r.now}
}

// volumeMinor is the N of the Cinder microversion 3.N that the call asks for.
func (c *call) volumeMinor() int {
	minor, _ := strconv.Atoi(strings.TrimPrefix(c.request.Header.Get("OpenStack-API-Version"), "volume 3."))
	return byDialect(c.Cloud, minor, 0)
}

// pass puts a volume in a status that turns into the next after Config.VolumeTime.
func (r *region) pass(v *volume, status, next string) {
	v.Status, v.Next, v.Due = status, next, r.now.Add(r.config.VolumeTime)
	r.volumes.put(v.ID, v)
	r.awaitVolume(v)
}

func (r *region) awaitVolume(v *volume) {
	next, due := v.Next, v.Due
	if next == "" {
		return
	}
	r.schedule(due, func() {
		switch {
		case v.Next != next || !v.Due.Equal(due):
		case next == volumeGone:
			r.volumes.remove(v.ID)
		default:
			if v.Status, v.Next = next, ""; next == volumeAvailable {
				v.Server, v.Device = "", ""
			}
			r.volumes.put(v.ID, v)
		}
	})
}

func withVolume(handle func(*call, *volume) (reply, *problem)) func(*call) (reply, *problem) {
	return func(c *call) (reply, *problem) {
		if v := c.volumes.get(c.request.PathValue("id")); v != nil {
			return handle(c, v)
		}
		return reply{}, errNoVolume(c.request.PathValue("id"))
	}
}

func errNoVolume(id string) *problem { return notFound("Volume %s could not be found.", id) }

func (c *call) volumeView(v *volume) object {
	attachments := []object{}
	if v.Server != "" && v.Status != volumeReserved {
		attachments = append(attachments, object{"id": v.ID, "volume_id": v.ID, "server_id": v.Server, "device": v.Device})
	}
	metadata := maps.Clone(v.Metadata)
	if v.ReadOnly != "" {
		metadata["readonly"] = v.ReadOnly
	}
	return object{
		"id": v.ID, "name": v.Name, "description": v.Description, "size": v.Size, "status": v.Status, "volume_type": v.Type,
		"availability_zone": cmp.Or(v.Zone, zone), "metadata": metadata, "attachments": attachments, "bootable": strconv.FormatBool(v.Bootable),
		"snapshot_id": nullIfEmpty(v.Snapshot), "source_volid": nullIfEmpty(v.Source), "encrypted": false, "multiattach": false,
		"created_at": v.Created.UTC().Format("2006-01-02T15:04:05") + ".000000", "user_id": userID, "links": c.links("volumes", v.ID),
	}
}

func showVolume(c *call, v *volume) (reply, *problem) { return ok(object{"volume": c.volumeView(v)}) }

func listVolumes(c *call, view func(*call, *volume) object) (reply, *problem) {
	found, p := paginate(c, &c.volumes, true, func(v *volume) bool { return c.hasName(v.Name) })
	return reply{http.StatusOK, found.body(c, "volumes", func(v *volume) any { return view(c, v) })}, p
}

func (r *region) gigabytes() (sum int) {
	for _, v := range r.volumes.all() {
		sum += v.Size
	}
	return sum
}

// checkVolumeQuota refuses with the status of a rate limit, and a time to retry that means nothing.
func (c *call) checkVolumeQuota(volumes, gigabytes int) *problem {
	var p *problem
	switch {
	case c.exceeds(Volumes, volumes):
		p = refuse(http.StatusRequestEntityTooLarge, "VolumeLimitExceeded: Maximum number of volumes allowed (%d) exceeded for quota 'volumes'.", c.limit(Volumes))
	case c.exceeds(Gigabytes, gigabytes):
		p = refuse(http.StatusRequestEntityTooLarge, "VolumeSizeExceedsAvailableQuota: Requested volume or snapshot exceeds allowed gigabytes quota. "+
			"Requested %dG, quota is %dG and %dG has been consumed.", gigabytes, c.limit(Gigabytes), c.gigabytes())
	default:
		return nil
	}
	c.header.Set("Retry-After", "0")
	return p
}

func showVolumeLimits(c *call) (reply, *problem) {
	return ok(object{"limits": object{"rate": []object{}, "absolute": object{
		"maxTotalVolumes": c.limit(Volumes), "totalVolumesUsed": c.usage(Volumes),
		"maxTotalVolumeGigabytes": c.limit(Gigabytes), "totalGigabytesUsed": c.usage(Gigabytes),
	}}})
}
