package sim

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// zed is the newest microversion that the simulator knows.
const zed = 93

func microversion(minor int) string { return "2." + strconv.Itoa(minor) }

func (c *Cloud) maxMicroversion() int {
	return byDialect(c, min(cmp.Or(c.config.MaxMicroversion, zed), zed), 0)
}

// negotiate settles a Nova call's microversion. Rackspace ignores the headers.
func (c *call) negotiate() *problem {
	if c.service != Compute || c.rackspace {
		return nil
	}
	asked, found := strings.CutPrefix(c.request.Header.Get("OpenStack-API-Version"), "compute ")
	if !found {
		asked = cmp.Or(c.request.Header.Get("X-OpenStack-Nova-API-Version"), "2.1")
	}
	newest := c.maxMicroversion()
	if asked == "latest" {
		asked = microversion(newest)
	}
	major, rest, _ := strings.Cut(asked, ".")
	minor, err := strconv.Atoi(rest)
	if err != nil {
		return badRequest("API Version String %s is of invalid format. Must be of format MajorNum.MinorNum.", asked)
	}
	if major != "2" || minor < 1 || minor > newest {
		return refuse(http.StatusNotAcceptable, "Version %s is not supported by the API. Minimum is 2.1 and maximum is %s.", asked, microversion(newest))
	}
	c.minor = minor
	c.header.Set("OpenStack-API-Version", "compute "+asked)
	c.header.Set("X-OpenStack-Nova-API-Version", asked)
	return nil
}

// attributes is a JSON object on its way in.
type attributes map[string]json.RawMessage

// span is the microversions that know a field: from since, and before until if that is set.
type span struct{ since, until int }

func (s span) has(minor int) bool { return minor >= s.since && (s.until == 0 || minor < s.until) }

// member returns the value of one key of the request's body.
func (c *call) member(key string) (json.RawMessage, *problem) {
	var body attributes
	if json.Unmarshal(c.body, &body) != nil {
		return nil, badRequest("Malformed request body")
	}
	if body[key] == nil {
		return nil, badRequest("'%s' is a required property", key)
	}
	return body[key], nil
}

// decode reads one key of the body into target.
func (c *call) decode(key string, target any) *problem {
	raw, p := c.member(key)
	if p != nil {
		return p
	}
	return unmarshal(key, raw, target)
}

// decodeFields is decode for an object whose fields depend on the microversion.
// Nova refuses a field that it does not know; Rackspace drops it.
func (c *call) decodeFields(key string, known map[string]span, target any) *problem {
	var given attributes
	if p := c.decode(key, &given); p != nil {
		return p
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		field, exists := known[name]
		switch exists = exists && field.has(c.minor); {
		case !exists && c.rackspace:
			delete(given, name)
		case !exists:
			return badRequest("Invalid input for field/attribute %s. Additional properties are not allowed ('%s' was unexpected)", key, name)
		case string(given[name]) == "null" && !slices.Contains(nullable(key), name) && !c.rackspace:
			return invalid(name, "None", "None is not of the expected type")
		}
	}
	return unmarshal(key, mustJSON(given), target)
}

// nullable lists the fields of a request that Nova lets be null.
func nullable(key string) []string {
	if key == "rebuild" {
		return []string{"description", "key_name", "user_data"}
	}
	return []string{"description"}
}

func unmarshal(key string, raw []byte, target any) *problem {
	err := json.Unmarshal(raw, target)
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return badRequest("Invalid input for field/attribute %s. A JSON %s is not of the expected type", cmp.Or(mismatch.Field, key), mismatch.Value)
	}
	if err != nil {
		return badRequest("Malformed request body")
	}
	return nil
}

// invalid is a refusal by Nova's schemas, which quote the value, secret or not.
func invalid(field, value, reason string) *problem {
	return badRequest("Invalid input for field/attribute %s. Value: %s. %s", field, value, reason)
}

func (c *call) links(plural, id string) []link {
	path := "/" + plural + "/" + id
	return []link{{"self", c.url + c.base() + path}, {"bookmark", c.url + c.root() + path}}
}
