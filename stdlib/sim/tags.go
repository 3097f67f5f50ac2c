package sim

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// sortedSet returns the distinct items, and is never nil, which JSON would write as null.
func sortedSet(items []string) []string {
	set := append([]string{}, items...)
	slices.Sort(set)
	return slices.Compact(set)
}

// passesTags applies one of the four tag filters that Nova and Neutron share.
func passesTags(filter, list string, tags []string) bool {
	wanted := strings.Split(list, ",")
	passes := !slices.ContainsFunc(wanted, func(tag string) bool { return !slices.Contains(tags, tag) })
	if strings.HasSuffix(filter, "-any") {
		passes = slices.ContainsFunc(wanted, func(tag string) bool { return slices.Contains(tags, tag) })
	}
	return passes != strings.HasPrefix(filter, "not-")
}

// editTags serves a call to .../tags or .../tags/{tag}, for Nova or Neutron.
// A call that changes the tags hands them to save.
func (c *call) editTags(tags []string, save func([]string) *problem) (reply, *problem) {
	tag := c.request.PathValue("tag")
	has, done := slices.Contains(tags, tag), reply{status: http.StatusNoContent}
	switch method := c.request.Method; {
	case tag == "" && method == http.MethodPut:
		var given []string
		if p := c.decode("tags", &given); p != nil {
			return reply{}, p
		}
		return reply{http.StatusOK, object{"tags": sortedSet(given)}}, save(sortedSet(given))
	case tag == "" && method == http.MethodDelete:
		return done, save([]string{})
	case tag == "":
		return ok(object{"tags": tags})
	case method == http.MethodPut && (!has || c.service == Network):
		return reply{status: http.StatusCreated}, save(sortedSet(append([]string{tag}, tags...)))
	case !has:
		return reply{}, notFound("Tag %s could not be found.", tag)
	case method == http.MethodDelete:
		return done, save(slices.DeleteFunc(slices.Clone(tags), func(other string) bool { return other == tag }))
	}
	return done, nil
}

// tagRoutes sends every tag call below a resource's path to handle.
func tagRoutes(path string, handle func(*call) (reply, *problem)) routes {
	all := routes{}
	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodDelete} {
		all[method+" "+path+"/tags"], all[method+" "+path+"/tags/{tag}"] = handle, handle
	}
	return all
}

func serverTags(c *call, s *server) (reply, *problem) {
	if c.minor < 26 {
		return reply{}, notFound("The resource could not be found.")
	}
	return c.editTags(s.Tags, func(tags []string) *problem {
		if p := checkTags(tags); p != nil {
			return p
		}
		if s.Status != statusActive && s.Status != statusShutoff {
			return conflict("Cannot 'update tag' instance %s while it is in vm_state %s", s.ID, s.vmState())
		}
		// Tags are no change to changes-since.
		s.Tags = tags
		c.servers.put(s.ID, s)
		return nil
	})
}

func checkTags(tags []string) *problem {
	if len(tags) > 50 {
		return invalid("tags", string(mustJSON(tags)), "The list is too long")
	}
	for _, tag := range tags {
		if tag == "" || utf8.RuneCountInString(tag) > 60 || strings.ContainsAny(tag, ",/") {
			return invalid("tags", tag, "'"+tag+"' does not match '^[^,/]{1,60}$'")
		}
	}
	return nil
}
