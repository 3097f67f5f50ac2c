package sim

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
)

const (
	maxText     = 255
	maxUserData = 65535
	zone        = "nova"
)

// boot holds the fields that create and rebuild share.
type boot struct {
	labels
	ImageRef  string
	AdminPass string
	Metadata  map[string]string
	KeyName   *string `json:"key_name"`
	UserData  *string `json:"user_data"`
}

func bootFields() map[string]span {
	fields := labelFields()
	maps.Copy(fields, map[string]span{"imageRef": {}, "adminPass": {}, "metadata": {}, "personality": {until: 57}})
	return fields
}

type createRequest struct {
	boot
	FlavorRef        string
	Networks         json.RawMessage
	Tags             []string
	SecurityGroups   []struct{ Name string } `json:"security_groups"`
	AvailabilityZone string                  `json:"availability_zone"`
	ConfigDrive      json.RawMessage         `json:"config_drive"`
	Disks            []disk                  `json:"block_device_mapping_v2"`
	OlderDisks       []olderDisk             `json:"block_device_mapping"`
	MinCount         int                     `json:"min_count"`
	MaxCount         int                     `json:"max_count"`
}

func createFields() map[string]span {
	fields := bootFields()
	maps.Copy(fields, map[string]span{
		"flavorRef": {}, "networks": {}, "key_name": {}, "user_data": {}, "security_groups": {},
		"availability_zone": {}, "config_drive": {}, "block_device_mapping_v2": {}, "tags": {since: 52},
		"block_device_mapping": {}, "min_count": {}, "max_count": {},
	})
	return fields
}

func createServer(c *call) (reply, *problem) {
	var given createRequest
	if p := c.decodeFields("server", createFields(), &given); p != nil {
		return reply{}, p
	}
	if p := c.checkCreate(&given); p != nil {
		return reply{}, p
	}
	group := c.groupHint()
	if group != "" && !isUUID(group) {
		return reply{}, badRequest("Invalid input for field/attribute group. Value: %s. '%[1]s' is not a 'uuid'", group)
	}
	groups, groupProblem := c.securityGroupIDs(given.SecurityGroups)
	wanted, networkProblem := c.wantedNICs(given.Networks)
	f := c.flavors.get(given.FlavorRef)
	if p := cmp.Or(groupProblem, networkProblem, c.checkComputeQuota(1, f.VCPUs, f.RAM)); p != nil {
		return reply{}, p
	}
	s := &server{
		ID: uuid.NewString(), Flavor: f.ID, Status: statusBuild, Created: c.now, DiskConfig: "MANUAL",
		Metadata: map[string]string{}, Tags: sortedSet(given.Tags), ConfigDrive: isTrue(given.ConfigDrive),
	}
	if c.minor < 19 {
		s.Description = *given.Name
	}
	given.apply(s)
	s.Group = group
	c.mapDisks(s, given.Disks)
	plugged := true
	for _, want := range wanted {
		_, p := c.plug(s, want, groups)
		plugged = plugged && p == nil
	}
	c.charge(s, 1)
	c.begin(s, Build)
	if !plugged {
		s.Failure = "Build of instance " + s.ID + " aborted: Failed to allocate the network(s), not rescheduling."
	}
	view := object{"id": s.ID, "links": c.links("servers", s.ID), "OS-DCF:diskConfig": s.DiskConfig, "adminPass": given.password()}
	if !c.rackspace {
		view["security_groups"] = c.groupNames(groups)
	}
	c.header.Set("Location", c.url+c.base()+"/servers/"+s.ID)
	return reply{http.StatusAccepted, object{"server": view}}, nil
}

func (r *region) hasZone(name string) bool {
	return r.rackspace || name == "" || name == zone || findStored(&r.zones, name) != nil
}

func isTrue(raw json.RawMessage) bool {
	return slices.Contains([]string{"true", "1", "on", "yes"}, strings.ToLower(strings.Trim(string(raw), `"`)))
}

func (c *call) checkCreate(given *createRequest) *problem {
	if given.Name == nil {
		return badRequest("Invalid input for field/attribute server. 'name' is a required property")
	}
	f, p := c.flavorRef(given.FlavorRef)
	if p := cmp.Or(c.checkBoot(&given.boot), checkTags(given.Tags), p); p != nil {
		return p
	}
	if given.ImageRef != "" && slices.ContainsFunc(given.Disks, disk.isRootVolume) {
		return badRequest("The volume cannot be assigned the same device name as the root device vda")
	}
	for _, d := range given.OlderDisks {
		given.Disks = append(given.Disks, d.newer())
	}
	for _, d := range given.Disks {
		if p := c.checkDisk(d); p != nil {
			return p
		}
	}
	switch fromVolume := given.ImageRef == ""; {
	case max(given.MinCount, given.MaxCount) > 1:
		return badRequest("The simulator creates one server for each request.")
	case fromVolume && len(given.Disks) == 0:
		return badRequest("Missing imageRef attribute")
	case c.rackspace && !fromVolume && f.Disk == 0:
		return badRequest("Flavor %s has no disk and must boot from a volume.", f.ID)
	case c.rackspace && fromVolume && f.class() == "standard1":
		return badRequest("Flavor %s cannot boot from a volume.", f.ID)
	case !c.hasZone(given.AvailabilityZone):
		return badRequest("The requested availability zone is not available")
	}
	return nil
}

func (c *call) checkBoot(b *boot) *problem {
	if p := cmp.Or(b.check(), c.checkMetadata(b.Metadata), checkUserData(b.UserData)); p != nil {
		return p
	}
	switch {
	case b.ImageRef != "" && !isUUID(b.ImageRef):
		return invalid("imageRef", b.ImageRef, "'"+b.ImageRef+"' is not valid under any of the given schemas")
	case b.ImageRef != "" && c.images.get(b.ImageRef) == nil:
		return badRequest("Can not find requested image")
	case b.KeyName != nil && c.keyPairs.get(*b.KeyName) == nil:
		return badRequest("Invalid key_name provided.")
	}
	return nil
}

func checkUserData(encoded *string) *problem {
	if encoded == nil {
		return nil
	}
	if len(*encoded) > maxUserData {
		return invalid("user_data", *encoded, "'"+*encoded+"' is too long")
	}
	if _, err := base64.StdEncoding.DecodeString(*encoded); err != nil {
		return invalid("user_data", *encoded, "'"+*encoded+"' is not a 'base64'")
	}
	return nil
}

func (l labels) check() *problem {
	if l.Name != nil {
		switch name := *l.Name; {
		case name == "":
			return invalid("name", name, "'' is too short")
		case tooLong(name):
			return invalid("name", name, "'"+name+"' is too long")
		case name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl):
			return badRequest("An invalid 'name' value was provided. The name must be: printable characters. Can not start or end with whitespace.")
		}
	}
	if l.Description != nil && tooLong(*l.Description) {
		return invalid("description", *l.Description, "'"+*l.Description+"' is too long")
	}
	if l.AccessIPv4 != nil {
		if address, _ := netip.ParseAddr(*l.AccessIPv4); !address.Is4() {
			return invalid("accessIPv4", *l.AccessIPv4, "'"+*l.AccessIPv4+"' is not a 'ipv4'")
		}
	}
	if l.DiskConfig != nil && *l.DiskConfig != "AUTO" && *l.DiskConfig != "MANUAL" {
		return invalid("OS-DCF:diskConfig", *l.DiskConfig, "'"+*l.DiskConfig+"' is not one of ['AUTO', 'MANUAL']")
	}
	return nil
}

func tooLong(text string) bool { return utf8.RuneCountInString(text) > maxText }

// apply sets what checkBoot has passed.
func (b *boot) apply(s *server) {
	b.labels.apply(s)
	s.Image = b.ImageRef
	assign(&s.KeyName, b.KeyName)
	if b.Metadata != nil {
		s.Metadata = b.Metadata
	}
	if b.UserData != nil {
		s.userData, _ = base64.StdEncoding.DecodeString(*b.UserData)
	}
}

// password is shown once and kept nowhere.
func (b *boot) password() string { return cmp.Or(b.AdminPass, rand.Text()[:12]) }
