package sim

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

type serverTest func(*server) bool

func listServers(c *call, view func(*server) object) (reply, *problem) {
	var tests []serverTest
	withDeleted := false
	for key, values := range c.query {
		test, p := c.serverFilter(key, values)
		if p != nil {
			return reply{}, p
		}
		if test != nil && !c.config.IgnoreFilters {
			tests = append(tests, test)
			withDeleted = withDeleted || strings.HasPrefix(key, "changes-")
		}
	}
	// From 2.69 a list with no query has partial records in place of gaps.
	partial := c.minor >= 69 && len(c.query) == 0
	unlisted := func(s *server) bool { return c.config.Unlisted != nil && c.config.Unlisted(c.describe(s)) }
	found, p := paginate(c, &c.servers, true, func(s *server) bool {
		gone := s.Status == statusDeleted && !c.lingers(s) || s.Status == statusSoftDeleted
		if gone && !withDeleted || slices.ContainsFunc(tests, func(test serverTest) bool { return !test(s) }) {
			return false
		}
		return partial || !unlisted(s)
	})
	return reply{c.readStatus(), found.body(c, "servers", func(s *server) any {
		if partial && unlisted(s) {
			return object{"id": s.ID, "status": "UNKNOWN", "tenant_id": c.project, "created": stamp(s.Created), "links": c.links("servers", s.ID)}
		}
		return view(s)
	})}, p
}

// serverFilter returns the test for one query parameter, or nil if Nova disregards it.
func (c *call) serverFilter(key string, values []string) (serverTest, *problem) {
	value := values[len(values)-1]
	switch key {
	case "name", "ip":
		return c.patternFilter(key, value)
	case "changes-since":
		since, p := parseTime(key, value)
		return func(s *server) bool { return !s.Updated.Truncate(time.Second).Before(since) }, p
	case "status":
		return func(s *server) bool {
			return slices.ContainsFunc(values, func(status string) bool { return strings.EqualFold(status, s.Status) })
		}, nil
	case "image":
		return func(s *server) bool { return s.Image == value }, nil
	case "flavor":
		return func(s *server) bool { return s.Flavor == value }, nil
	case "tags", "tags-any", "not-tags", "not-tags-any":
		if c.minor < 26 {
			return nil, nil
		}
		return func(s *server) bool { return passesTags(key, value, s.Tags) }, nil
	case "limit", "marker", "sort_key", "sort_dir", "all_tenants", "reservation_id", "uuid", "metadata", "deleted":
		return nil, nil
	}
	if c.minor >= 75 {
		return nil, badRequest("'%s' does not match any of the regexes: '^_'", key)
	}
	return nil, nil
}

// patternFilter searches the name or the addresses with an unanchored regular expression.
func (c *call) patternFilter(key, value string) (serverTest, *problem) {
	pattern, err := regexp.Compile("(?i)" + value)
	if err != nil {
		return nil, badRequest("Invalid input for query parameters %s. Value: %s. '%[2]s' is not a 'regex'", key, value)
	}
	if key == "name" {
		return func(s *server) bool { return pattern.MatchString(s.Name) }, nil
	}
	return func(s *server) bool {
		return slices.ContainsFunc(c.visiblePorts(s), func(p *port) bool {
			return slices.ContainsFunc(p.FixedIPs, func(ip fixedIP) bool { return pattern.MatchString(ip.Address.String()) })
		})
	}, nil
}

func parseTime(key, value string) (time.Time, *problem) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, value); err == nil {
			return t, nil
		}
	}
	return time.Time{}, badRequest("Invalid input for query parameters %s. Value: %s. '%[2]s' is not a 'date-time'", key, value)
}
