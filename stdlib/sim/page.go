package sim

import (
	"cmp"
	"maps"
	"strconv"
)

// page is one reply's worth of a list.
type page[T any] struct {
	rows []*T
	// next is the query of the following page. A full page always has one, so
	// the last page can be empty.
	next string
}

// paginate applies the call's limit and marker to the rows that match.
func paginate[T any](c *call, t *table[T], newestFirst bool, match func(*T) bool) (page[T], *problem) {
	var result page[T]
	size := cmp.Or(c.config.PageSize, byDialect(c.Cloud, 1000, 100))
	limit, err := strconv.Atoi(cmp.Or(c.query.Get("limit"), "0"))
	if err != nil || limit < 0 {
		return result, badRequest("Limit must be an integer 0 or greater and not '%s'", c.query.Get("limit"))
	}
	if limit > 0 {
		size = min(size, limit)
	}
	marker := c.query.Get("marker")
	if marker != "" && t.get(marker) == nil {
		return result, badRequest("marker [%s] not found", marker)
	}
	for id, row := range t.after(marker, newestFirst) {
		if !match(row) {
			continue
		}
		if result.rows = append(result.rows, row); len(result.rows) == size {
			query := maps.Clone(c.query)
			query.Set("marker", id)
			result.next = query.Encode()
			break
		}
	}
	return result, nil
}

func (p page[T]) views(view func(*T) any) []any {
	views := make([]any, len(p.rows))
	for i, row := range p.rows {
		views[i] = view(row)
	}
	return views
}

// body is the page as Nova and Neutron write it.
func (p page[T]) body(c *call, plural string, view func(*T) any) object {
	body := object{plural: p.views(view)}
	if p.next != "" {
		body[plural+"_links"] = []link{{"next", c.url + c.request.URL.Path + "?" + p.next}}
	}
	return body
}
