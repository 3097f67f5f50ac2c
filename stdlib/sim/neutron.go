package sim

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// operator is the project that owns the cloud's own networks and images.
const operator = "0ad319c5e7b64f1a8d2c4b6e8f0a1c3d"

// common holds the attributes of every Neutron resource. A resource's struct is
// both its saved row and its form on the wire.
type common struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	ProjectID   string   `json:"project_id"`
	TenantID    string   `json:"tenant_id"`
	Tags        []string `json:"tags"`
	CreatedAt   string   `json:"created_at"`
	UpdatedAt   string   `json:"updated_at"`
	Revision    int      `json:"revision_number"`
}

func (r *region) newCommon() common {
	now := stamp(r.now)
	return common{ID: uuid.NewString(), ProjectID: r.project, TenantID: r.project, Tags: []string{}, CreatedAt: now, UpdatedAt: now}
}

func (m *common) meta() *common { return m }

func (m *common) revise(now time.Time) {
	m.UpdatedAt = stamp(now)
	m.Revision++
}

// resource is a pointer to a struct that embeds common.
type resource[T any] interface {
	*T
	meta() *common
}

// collection serves one kind of Neutron resource. One without update cannot change.
type collection[T any, P resource[T]] struct {
	// singular is the key of a body, such as security_group.
	singular string
	// title begins the kind's error types, such as SecurityGroup.
	title string
	table *table[T]
	// mutable attributes can be set by a create and an update, fixed ones only by
	// a create, and reserved ones only by an administrator.
	mutable, fixed, reserved []string
	// dropped attributes of a create are neither refused nor set.
	dropped  []string
	nameless bool
	defaults T

	// shown reports whether the user can see a row of the operator's.
	shown func(row *T) bool
	// add checks a new row, completes it and puts it in the table.
	add func(row *T, given attributes) *problem
	// update checks and completes next, which then takes the place of row.
	update func(row, next *T, given attributes) *problem
	remove func(row *T) *problem
}

func (k collection[T, P]) plural() string { return k.singular + "s" }

func (k collection[T, P]) routes() routes {
	path := "/" + strings.ReplaceAll(k.plural(), "_", "-")
	all := tagRoutes(path+"/{id}", k.withRow(k.tags))
	all["GET "+path], all["GET "+path+"/{id}"] = k.list, k.withRow(k.show)
	all["POST "+path], all["DELETE "+path+"/{id}"] = k.create, k.withRow(k.delete)
	if k.update != nil {
		all["PUT "+path+"/{id}"] = k.withRow(k.put)
	}
	return all
}

func errMissing(title, id string) *problem {
	return notFound("%s %s could not be found.", title, id).as(title + "NotFound")
}

func errInput(format string, args ...any) *problem {
	return badRequest("Invalid input for operation: "+format+".", args...).as("InvalidInput")
}

func errPolicy(rule string) *problem {
	return forbidden("rule:%s is disallowed by policy", rule).as("PolicyNotAuthorized")
}

func (k collection[T, P]) visible(c *call, row P) bool {
	return row.meta().ProjectID == c.project || k.shown != nil && k.shown(row)
}

func (k collection[T, P]) withRow(handle func(*call, P) (reply, *problem)) func(*call) (reply, *problem) {
	return func(c *call) (reply, *problem) {
		id := c.request.PathValue("id")
		row := P(k.table.get(id))
		switch {
		case row == nil || !k.visible(c, row):
			return reply{}, errMissing(k.title, id)
		case row.meta().ProjectID != c.project && c.request.Method != http.MethodGet:
			return reply{}, errPolicy("change_" + k.singular)
		}
		return handle(c, row)
	}
}

func (k collection[T, P]) show(c *call, row P) (reply, *problem) {
	return ok(object{k.singular: c.neutronView(row)})
}

func (k collection[T, P]) list(c *call) (reply, *problem) {
	if marker := c.query.Get("marker"); marker != "" && k.table.get(marker) == nil {
		return reply{}, errMissing(k.title, marker)
	}
	passes, p := neutronFilter[T](c.query)
	if p != nil {
		return reply{}, p
	}
	found, p := paginate(c, k.table, false, func(row *T) bool { return k.visible(c, row) && (c.config.IgnoreFilters || passes(row)) })
	return reply{http.StatusOK, found.body(c, k.plural(), func(row *T) any { return c.neutronView(row) })}, p
}

// create takes one resource, or a list of which all or none are made.
func (k collection[T, P]) create(c *call) (reply, *problem) {
	batch := make([]attributes, 1)
	bulk := c.decode(k.singular, &batch[0]) != nil
	if bulk && (c.decode(k.plural(), &batch) != nil || len(batch) == 0) {
		return reply{}, badRequest("Unable to find '%s' in request body", k.singular)
	}
	if c.exceeds(Quota(k.singular), len(batch)) {
		return reply{}, conflict("Quota exceeded for resources: ['%s'].", k.singular).as("OverQuota")
	}
	var made page[T]
	for _, given := range batch {
		row, p := k.createOne(c, given)
		if p != nil {
			for _, row := range made.rows {
				_ = k.remove(row) // Nothing can be using what was only just made.
			}
			return reply{}, p
		}
		made.rows = append(made.rows, row)
	}
	if bulk {
		return reply{http.StatusCreated, made.body(c, k.plural(), func(row *T) any { return c.neutronView(row) })}, nil
	}
	return reply{http.StatusCreated, object{k.singular: c.neutronView(made.rows[0])}}, nil
}

func (k collection[T, P]) createOne(c *call, given attributes) (*T, *problem) {
	for _, name := range k.dropped {
		delete(given, name)
	}
	for _, owner := range []string{"project_id", "tenant_id"} {
		if string(given[owner]) == `"`+c.project+`"` {
			delete(given, owner)
		}
	}
	blank := k.defaults
	*P(&blank).meta() = c.newCommon()
	row, p := k.overlay(c, &blank, given, true)
	if p != nil {
		return nil, p
	}
	return row, k.add(row, given)
}

func (k collection[T, P]) put(c *call, row P) (reply, *problem) {
	var given attributes
	if c.decode(k.singular, &given) != nil {
		return reply{}, badRequest("Unable to find '%s' in request body", k.singular)
	}
	next, p := k.overlay(c, row, given, false)
	if p != nil {
		return reply{}, p
	}
	if p := k.update(row, next, given); p != nil {
		return reply{}, p
	}
	*row = *next
	row.meta().revise(c.now)
	k.table.put(row.meta().ID, row)
	return k.show(c, row)
}

func (k collection[T, P]) delete(_ *call, row P) (reply, *problem) {
	return reply{status: http.StatusNoContent}, k.remove(row)
}

func (k collection[T, P]) tags(c *call, row P) (reply, *problem) {
	if c.rackspace {
		return reply{}, errNoSuchPath()
	}
	m := row.meta()
	return c.editTags(m.Tags, func(tags []string) *problem {
		if slices.ContainsFunc(tags, tooLong) {
			return errInput("a tag exceeds maximum length of %d", maxText)
		}
		m.Tags = tags
		m.revise(c.now)
		k.table.put(m.ID, row)
		return nil
	})
}

// overlay returns a copy of row with the given attributes, if the caller may set them.
func (k collection[T, P]) overlay(c *call, row *T, given attributes, creating bool) (*T, *problem) {
	merged := toAttributes(row)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case slices.Contains(k.reserved, name) && string(given[name]) != string(merged[name]):
			return nil, errPolicy("create_" + k.singular + ":" + name)
		case slices.Contains(k.reserved, name), name == "name" && !k.nameless, name == "description" && !c.rackspace:
		case slices.Contains(k.mutable, name), creating && slices.Contains(k.fixed, name):
		case merged[name] == nil || name == "name" || name == "description" || name == "tags":
			return nil, badRequest("Unrecognized attribute(s) '%s'", name)
		case creating:
			return nil, badRequest("Attribute '%s' not allowed in POST", name)
		default:
			return nil, badRequest("Cannot update read-only attribute %s", name)
		}
		if json.Unmarshal(mustJSON(attributes{name: given[name]}), new(T)) != nil {
			return nil, badRequest("Invalid input for %s. Reason: %s is not a valid value.", name, given[name])
		}
		merged[name] = given[name]
	}
	next := P(new(T))
	if err := json.Unmarshal(mustJSON(merged), next); err != nil {
		return nil, badRequest("Malformed request body")
	}
	if m := next.meta(); tooLong(m.Name) || tooLong(m.Description) {
		return nil, badRequest("Invalid input for name or description. Reason: exceeds maximum length of %d.", maxText)
	}
	return next, nil
}

func toAttributes(row any) attributes {
	var all attributes
	if err := json.Unmarshal(mustJSON(row), &all); err != nil {
		panic(err)
	}
	return all
}

// neutronView is the row with only the fields asked for, and those that the dialect has.
func (c *call) neutronView(row any) any {
	fields := c.query["fields"]
	if fields == nil && !c.rackspace {
		return row
	}
	view := toAttributes(row)
	maps.DeleteFunc(view, func(name string, _ json.RawMessage) bool {
		return fields != nil && !slices.Contains(fields, name) || c.rackspace && (name == "description" || name == "tags")
	})
	return view
}

// orEmpty keeps JSON from writing a list as null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
