package sim

import (
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// neutronFilter returns the test that a list's query makes of a row. A parameter
// is the JSON name of a field, and passes if any of its values does.
func neutronFilter[T any](query url.Values) (func(*T) bool, *problem) {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Index
		}
	}
	var tests []func(row reflect.Value) bool
	for key, values := range query {
		switch key {
		case "fields", "limit", "marker", "sort_key", "sort_dir", "page_reverse":
		case "tags", "tags-any", "not-tags", "not-tags-any":
			tests = append(tests, func(row reflect.Value) bool {
				return passesTags(key, strings.Join(values, ","), row.FieldByIndex(fields["tags"]).Interface().([]string))
			})
		default:
			if fields[key] == nil {
				return nil, badRequest("['%s'] is invalid attribute for filtering", key)
			}
			tests = append(tests, func(row reflect.Value) bool { return passesField(row.FieldByIndex(fields[key]).Interface(), values) })
		}
	}
	return func(row *T) bool {
		return !slices.ContainsFunc(tests, func(test func(reflect.Value) bool) bool { return !test(reflect.ValueOf(row).Elem()) })
	}, nil
}

func passesField(field any, values []string) bool {
	switch field := field.(type) {
	case string:
		return slices.Contains(values, field)
	case []string:
		return slices.ContainsFunc(field, func(item string) bool { return slices.Contains(values, item) })
	case []fixedIP:
		return slices.ContainsFunc(field, func(ip fixedIP) bool { return ip.passes(values) })
	}
	text := strings.Trim(string(mustJSON(field)), `"`)
	return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, text) })
}

// passes applies values such as subnet_id=ID and ip_address=10.0.0.2. Each key given must be met.
func (ip fixedIP) passes(values []string) bool {
	for key, own := range map[string]string{"subnet_id=": ip.SubnetID, "ip_address=": ip.Address.String()} {
		asked := slices.ContainsFunc(values, func(value string) bool { return strings.HasPrefix(value, key) })
		if asked && !slices.Contains(values, key+own) {
			return false
		}
	}
	return true
}
