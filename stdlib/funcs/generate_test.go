package funcs_test

import (
	"math/rand/v2"
	"strings"

	"github.com/stackc/stackc/compiler/value"
)

// generator makes arguments from few enough pieces that they often collide.
// Now and then it makes one of the wrong kind.
type generator struct{ *rand.Rand }

type maker = func() value.Value

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 1))} }

func (g generator) pick(texts ...string) string { return texts[g.IntN(len(texts))] }

func (g generator) oneOf(texts ...string) maker {
	return func() value.Value { return value.String(g.pick(texts...)) }
}

func (g generator) either(makers ...maker) maker {
	return func() value.Value { return makers[g.IntN(len(makers))]() }
}

func (g generator) pieces(most int) string {
	var text strings.Builder
	for range g.IntN(most + 1) {
		text.WriteString(g.pick("a", "a", "a", "b", "b", "ab", "%", ",", ",", " ", "é", g.pick("\n", "\"", "\\", "'", "/", ":", "€", "😀", "\x7f", "+", "~", "\x1c")))
	}
	return text.String()
}

func (g generator) key() string {
	return g.pick("a", "b", "aa", "ab", "ba", "aab", "%", "é", "éa", g.pieces(3))
}

func (g generator) word() value.Value  { return value.String(g.pieces(2)) }
func (g generator) text() value.Value  { return value.String(g.pieces(14)) }
func (g generator) flag() value.Value  { return value.Bool(g.IntN(2) == 0) }
func (g generator) small() value.Value { return value.Int(int64(g.IntN(7) - 3)) }
func (g generator) null() value.Value  { return value.Null }

func (g generator) float() value.Value {
	return value.Float([]float64{0, 1, -1.5, 1e20, 1e-7, 80.5}[g.IntN(6)])
}

func (g generator) anything() value.Value {
	return g.either(g.word, g.word, g.word, g.small, g.flag, g.float, g.null, g.either(g.list(g.anything), g.mapOf(g.anything)))()
}

// mostly spoils one value in twelve.
func (g generator) mostly(right maker) maker {
	return func() value.Value {
		if g.IntN(12) == 0 {
			return g.anything()
		}
		return right()
	}
}

func (g generator) list(item maker) maker {
	return func() value.Value {
		items := make([]value.Value, g.IntN(4))
		for i := range items {
			items[i] = item()
		}
		return value.List(items...)
	}
}

func (g generator) mapOf(item maker) maker {
	return func() value.Value {
		entries := make([]value.Entry, g.IntN(4))
		for i := range entries {
			entries[i] = value.Entry{Key: g.key(), Value: item()}
		}
		return value.Map(entries...)
	}
}

type field struct {
	name string
	make maker
}

// record makes maps with about half of the fields.
func (g generator) record(fields ...field) maker {
	return func() value.Value {
		var entries []value.Entry
		for _, f := range fields {
			if g.IntN(2) == 0 {
				entries = append(entries, value.Entry{Key: f.name, Value: g.mostly(f.make)()})
			}
		}
		return value.Map(entries...)
	}
}

// signature makes the arguments of one function, the last few of them optional.
type signature struct {
	optional int
	args     []maker
}

func (g generator) arguments(s signature) []value.Value {
	args := make([]value.Value, len(s.args)-g.IntN(s.optional+1))
	for i := range args {
		args[i] = g.mostly(s.args[i])()
	}
	return args
}

func (g generator) signatures() map[string]signature {
	of := func(optional int, args ...maker) signature { return signature{optional, args} }
	list, aMap := g.list(g.anything), g.mapOf(g.anything)
	index := g.either(g.small, g.small, g.oneOf("0", "-1", " 1", "1.0"))
	joinable := g.list(g.mostly(g.either(g.word, g.word, g.null, list, aMap)))
	replace, network := of(0, g.text, aMap), g.oneOf("10.0.0.0/24", "fd00::/64")
	url := g.record(
		field{"scheme", g.oneOf("http", "file", "x", "", "a:")}, field{"username", g.word}, field{"password", g.word},
		field{"host", g.either(g.word, g.oneOf("::1", "[::1]", "[a]", "[]"))}, field{"port", g.either(g.small, g.oneOf("80", "65536"))},
		field{"path", g.either(g.text, g.oneOf("/a", "//a"))}, field{"query", aMap}, field{"fragment", g.word},
	)
	unit := g.record(field{"Unit", g.record(field{"A", g.text}, field{"B", g.list(g.text)})}, field{"Service", g.record(field{"C", g.small})})
	part := g.either(g.text, g.oneOf("#!a", "#cloud-config\na"), g.record(field{"content", g.text}, field{"filename", g.word}))
	members := g.list(g.oneOf(".member.0.a=b", ".member.0.b=c=", ".member.1.a=b", ".member.01.b=", "a=b"))
	return map[string]signature{
		"str_replace": replace, "str_replace_strict": replace, "str_replace_vstrict": replace,
		"list_join":          of(1, g.word, joinable, joinable),
		"str_split":          of(1, g.either(g.oneOf(",", "a", "ab"), g.word, g.null), g.text, index),
		"repeat":             of(1, g.mapOf(g.mostly(g.list(g.mostly(g.word)))), g.either(g.text, g.list(g.text), g.mapOf(g.text), g.anything), g.flag),
		"digest":             of(0, g.oneOf("md5", "SHA1", "sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256", "sha3_224", "sha3_256", "sha3_384", "sha3_512", "sm3"), g.text),
		"map_merge":          of(2, aMap, aMap, aMap),
		"merge_all":          of(0, g.list(g.mostly(aMap))),
		"map_replace":        of(0, aMap, g.record(field{"keys", g.mapOf(g.mostly(g.word))}, field{"values", aMap})),
		"member_list_to_map": of(0, g.oneOf("a"), g.oneOf("a", "b"), members),
		"filter":             of(0, list, list),
		"make_url":           of(0, url),
		"list_concat":        of(2, list, list, list),
		"list_concat_unique": of(2, list, list, list),
		"flatten":            of(0, g.list(g.mostly(list))),
		"contains":           of(0, g.anything, g.either(list, g.text)),
		"equals":             of(0, g.anything, g.anything),
		"get":                of(1, g.either(g.list(aMap), g.mapOf(list)), g.list(g.either(index, g.oneOf("a", "b", "ab"))), g.anything),
		"select":             of(0, g.either(index, g.oneOf("a", "b")), g.either(list, aMap, g.oneOf("", "null", "1", `[1, "a"]`, `{"a": 1}`))),
		"starts_with":        of(0, g.text, g.word),
		"indent":             of(0, g.small, g.either(g.text, g.oneOf("a\nb\n\nc\n"))),
		"length":             of(0, g.anything), "keys": of(0, aMap), "values": of(0, aMap), "range": of(2, g.small, g.small, g.small),
		"secret": of(0, g.anything), "public": of(0, g.anything),
		"to_string": of(0, g.anything), "to_number": of(0, index), "to_json": of(0, aMap), "to_yaml": of(0, g.list(g.either(g.text, aMap))),
		"to_compact_json": of(0, aMap),
		"template_json":   of(0, g.oneOf("heat_template_version: rocky", "a: 1")),
		"from_json":       of(0, g.oneOf("[1]", "{")), "base64": of(0, g.text), "gzip_base64": of(0, g.word),
		"cidr_subnet": of(0, network, g.small, g.small), "cidr_host": of(0, network, g.small),
		"cloud_config": of(0, g.mapOf(g.either(g.text, list))), "systemd_unit": of(0, unit), "multipart": of(0, g.list(part)),
	}
}
