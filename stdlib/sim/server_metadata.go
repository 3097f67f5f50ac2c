package sim

import (
	"cmp"
	"maps"
	"net/http"
	"strings"
)

func metadataRoutes() routes {
	return routes{
		"GET /servers/{id}/metadata":          withServer(showMetadata),
		"PUT /servers/{id}/metadata":          withServer(setMetadata),
		"POST /servers/{id}/metadata":         withServer(setMetadata),
		"GET /servers/{id}/metadata/{key}":    withServer(showMetadataItem),
		"PUT /servers/{id}/metadata/{key}":    withServer(setMetadataItem),
		"DELETE /servers/{id}/metadata/{key}": withServer(deleteMetadataItem),
	}
}

func (c *call) checkMetadata(metadata map[string]string) *problem {
	const legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_:. "
	for key, value := range metadata {
		if key == "" || len(key) > maxText || !c.rackspace && strings.Trim(key, legal) != "" {
			return invalid("metadata", string(mustJSON(metadata)), "'"+key+"' does not match any of the regexes: '^[a-zA-Z0-9-_:. ]{1,255}$'")
		}
		// Rackspace counts bytes, and Nova characters.
		if tooLong(value) || c.rackspace && len(value) > maxText {
			return invalid(key, value, "'"+value+"' is too long")
		}
	}
	if c.exceeds(MetadataItems, len(metadata)) {
		return c.overQuota("Maximum number of metadata items exceeds %d", c.limit(MetadataItems))
	}
	return nil
}

func showMetadata(_ *call, s *server) (reply, *problem) { return ok(object{"metadata": s.Metadata}) }

// setMetadata merges for POST and replaces for PUT.
func setMetadata(c *call, s *server) (reply, *problem) {
	metadata := map[string]string{}
	if c.request.Method == http.MethodPost {
		maps.Copy(metadata, s.Metadata)
	}
	if p := c.decode("metadata", &metadata); p != nil || metadata == nil {
		return reply{}, cmp.Or(p, badRequest("Malformed request body"))
	}
	return reply{http.StatusOK, object{"metadata": metadata}}, c.replaceMetadata(s, metadata)
}

func (c *call) replaceMetadata(s *server, metadata map[string]string) *problem {
	if p := cmp.Or(c.checkMetadata(metadata), c.ready(s, "update metadata", statusActive, statusShutoff)); p != nil {
		return p
	}
	s.Metadata = metadata
	c.saveServer(s)
	return nil
}

func showMetadataItem(c *call, s *server) (reply, *problem) {
	key := c.request.PathValue("key")
	if value, found := s.Metadata[key]; found {
		return ok(object{"meta": object{key: value}})
	}
	return reply{}, notFound("Metadata item was not found")
}

func setMetadataItem(c *call, s *server) (reply, *problem) {
	var item map[string]string
	if p := c.decode("meta", &item); p != nil {
		return reply{}, p
	}
	if _, found := item[c.request.PathValue("key")]; !found || len(item) != 1 {
		return reply{}, badRequest("Request body and URI mismatch")
	}
	metadata := maps.Clone(s.Metadata)
	maps.Copy(metadata, item)
	return reply{http.StatusOK, object{"meta": item}}, c.replaceMetadata(s, metadata)
}

func deleteMetadataItem(c *call, s *server) (reply, *problem) {
	if _, p := showMetadataItem(c, s); p != nil {
		return reply{}, p
	}
	metadata := maps.Clone(s.Metadata)
	delete(metadata, c.request.PathValue("key"))
	return reply{status: http.StatusNoContent}, c.replaceMetadata(s, metadata)
}
