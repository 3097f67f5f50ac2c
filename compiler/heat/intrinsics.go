package heat

import "github.com/stackc/stackc/compiler/value"

// intrinsic is a function of Heat, with the versions that have it.
type intrinsic struct {
	name string
	// since is the first version with the function, and until the first without it.
	since, until version
	scope        scope
	// result is the kind of value that it gives.
	result value.Kind
	// form shows how it is called.
	form string
	// successor is what HOT has in the place of a CloudFormation function.
	successor string
}

// scope says where a function may be called.
type scope uint8

const (
	valuesOnly scope = iota
	conditionsOnly
	anywhere
)

const (
	anyKind    = value.AnyKind
	boolKind   = value.BoolKind
	stringKind = value.StringKind
	listKind   = value.ListKind
	mapKind    = value.MapKind

	replaceForm = "{template: text, params: {key: value}}"
)

var intrinsics = [...]intrinsic{
	{"get_param", icehouse, "", anywhere, anyKind, "name, or [name, key, ...]", ""},
	{"get_resource", icehouse, "", valuesOnly, anyKind, "name", ""},
	{"get_attr", icehouse, "", valuesOnly, anyKind, "[resource, attribute, key, ...]", ""},
	{"get_file", icehouse, "", valuesOnly, stringKind, "path", ""},
	{"str_replace", icehouse, "", valuesOnly, stringKind, replaceForm, ""},
	{"list_join", icehouse, "", valuesOnly, stringKind, "[separator, list]", ""},
	{"resource_facade", icehouse, "", valuesOnly, anyKind, "metadata, deletion_policy or update_policy", ""},
	{"repeat", kilo, "", valuesOnly, listKind, "{for_each: {key: list}, template: value}", ""},
	{"digest", kilo, "", valuesOnly, stringKind, "[algorithm, text]", ""},
	{"str_split", liberty, "", valuesOnly, anyKind, "[separator, text], or [separator, text, index]", ""},
	{"map_merge", mitaka, "", valuesOnly, mapKind, "[map, ...]", ""},
	{"map_replace", newton, "", valuesOnly, mapKind, "[map, {keys: map, values: map}]", ""},
	{"yaql", newton, "", anywhere, anyKind, "{expression: text, data: value}", ""},
	{"if", newton, "", valuesOnly, anyKind, "[condition, value if true, value if false]", ""},
	{"equals", newton, "", conditionsOnly, boolKind, "[value, value]", ""},
	{"not", newton, "", conditionsOnly, boolKind, "condition", ""},
	{"and", newton, "", conditionsOnly, boolKind, "[condition, condition, ...]", ""},
	{"or", newton, "", conditionsOnly, boolKind, "[condition, condition, ...]", ""},
	{"filter", ocata, "", valuesOnly, anyKind, "[values, list]", ""},
	{"str_replace_strict", ocata, "", valuesOnly, stringKind, replaceForm, ""},
	{"str_replace_vstrict", pike, "", valuesOnly, stringKind, replaceForm, ""},
	{"make_url", pike, "", valuesOnly, stringKind, "{scheme: text, host: text, path: text, ...}", ""},
	{"list_concat", pike, "", valuesOnly, listKind, "[list, ...]", ""},
	{"list_concat_unique", pike, "", valuesOnly, listKind, "[list, ...]", ""},
	{"contains", pike, "", anywhere, boolKind, "[value, list]", ""},

	{"Ref", aws, juno, anywhere, anyKind, "name", "get_param or get_resource"},
	{"Fn::GetAtt", aws, icehouse, valuesOnly, anyKind, "[resource, attribute]", "get_attr"},
	{"Fn::FindInMap", aws, icehouse, anywhere, anyKind, "[mapping, key, key]", "get_param with a path"},
	{"Fn::GetAZs", aws, juno, valuesOnly, listKind, `""`, "a parameter"},
	{"Fn::Select", aws, liberty, valuesOnly, anyKind, "[index, collection]", "a path in get_param or get_attr"},
	{"Fn::Join", aws, juno, valuesOnly, stringKind, "[separator, list]", "list_join"},
	{"Fn::Split", aws, juno, valuesOnly, listKind, "[separator written out, text]", "str_split"},
	{"Fn::Replace", aws, juno, valuesOnly, stringKind, "[{key: value}, text]", "str_replace"},
	{"Fn::Base64", aws, juno, valuesOnly, stringKind, "text", "the text itself"},
	{"Fn::MemberListToMap", aws, juno, valuesOnly, mapKind, "[key name, value name, list]", "a json parameter"},
	{"Fn::ResourceFacade", aws, juno, valuesOnly, anyKind, "Metadata, DeletionPolicy or UpdatePolicy", "resource_facade"},
	{"Fn::If", aws, heatCFN, valuesOnly, anyKind, "[condition, value if true, value if false]", "if"},
	{"Fn::Equals", aws, heatCFN, conditionsOnly, boolKind, "[value, value]", "equals"},
	{"Fn::Not", aws, heatCFN, conditionsOnly, boolKind, "[condition]", "not"},
	{"Fn::And", aws, heatCFN, conditionsOnly, boolKind, "[condition, condition, ...]", "and"},
	{"Fn::Or", aws, heatCFN, conditionsOnly, boolKind, "[condition, condition, ...]", "or"},
}

func findIntrinsic(name string) *intrinsic {
	for i := range intrinsics {
		if intrinsics[i].name == name {
			return &intrinsics[i]
		}
	}
	return nil
}

func (f *intrinsic) isIn(v version) bool { return f.since <= v && (f.until == "" || v < f.until) }

// wasRemovedBefore reports whether an earlier HOT had the function. Only then is
// its use an error.
func (f *intrinsic) wasRemovedBefore(v version) bool { return f.until > icehouse && v >= f.until }

// isAllowedInCondition reports whether a condition may call the function.
func (f *intrinsic) isAllowedInCondition(v version) bool {
	return f.scope != valuesOnly && (f.name != "yaql" || v >= pike)
}

func (f *intrinsic) advice() string { return "in HOT, use " + f.successor }
