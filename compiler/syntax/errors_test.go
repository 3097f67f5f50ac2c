package syntax_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/syntax"
	"github.com/stackc/stackc/compiler/value"
)

// marked returns text with «» around the range of each diagnostic.
func marked(text string, diags diag.List) string {
	for _, d := range slices.Backward(diags) {
		text = text[:d.Range.Start] + "«" + text[d.Range.Start:d.Range.End] + "»" + text[d.Range.End:]
	}
	return text
}

var unmark = strings.NewReplacer("«", "", "»", "")

// in puts lines in the body of a resource, between sound attributes and declarations.
func in(lines string) string {
	return "resource r: T {\n  before = 1\n  " + lines + "\n  after = 2\n}\nlet next = 3\n"
}

// Each case marks the range of every error that it draws, and quotes the first.
var errorCases = []struct{ name, text, says string }{
	// Declarations.
	{"no type", "resource «x» {\n  type = OS::Nova::Server\n  flavor = 1\n}", "has no type; the type follows the name"},
	{"no type, with another error", "resource «x» {\n  a«:» 1\n}", "has no type"},
	{"param with no type", "param «x» { type = string }", "param name: string"},
	{"Terraform labels", `resource «"openstack_compute_instance_v2" "web"» { a = 1 }`, "has no quotes"},
	{"Terraform variable", "«variable» \"x\" {\n  default = 1\n}\n«locals» {\n  a = 1\n}", "declare each param as"},
	{"misspelt keyword", "«rezource» x: T {\n  a = 1\n}", "did you mean: resource name"},
	{"hyphen in a name", "resource «web-1»: T {}", "write `web-1`"},
	{"digit first", "let «2nd» = 1", "write `2nd`"},
	{"no name", "resource «{»}", "expected a name"},
	{"keyword alone", "«let»", "expected a name after"},
	{"no colon", "resource x «OS::Nova::Server» {}", `expected ":" and a type`},
	{"no body", "resource x: «T»\nlet y = 1", "write {} if it is empty"},
	{"YAML under a head", "resource x«:»\n  type: T\n  properties:\n    a: 1", "expected a type"},
	{"quoted param type", `param x: «"string"» {}`, "without quotes"},
	{"param default", `param x: string «=» "a"`, "{ default = value }"},
	{"bare module path", "resource x: db«.»kdsl {}", "put a module's path in quotes"},
	{"empty module path", `resource x: «""» {}`, "is empty"},
	{"interpolated module path", `resource x: «"./${»a}.kdsl" {}`, "in parentheses"},
	{"loose computed type", "resource x: «(a).b» {}", "outside its parentheses"},
	{"broken computed type", "resource x: (a +«)» { b«:» 1 }", "expected a value"},
	{"output with =", "output x «=» 1", "output name { value = ... }"},
	{"let with a colon", "let x«:» 1", "let name = value"},
	{"description with a colon", "description«:» Some text\nlet x = 1", `description = "text"`},
	{"other top-level attribute", "«region» = 1", "outside any declaration"},
	{"two on a line", "let a = 1 «let» b = 2", "on its own line"},
	{"extra brace", "resource x: T {\n}\n«}»", "closes nothing"},
	{"body closed early", "resource x: T {\n  a = 1 }\n  «b» = 2\n  c = 3\n}", "outside any declaration"},
	{"Heat template", "«heat_template_version»: 2016-10-14\ndescription: >\n  output of it's\nresources:\n  a:\n    type: T\n", "is a Heat template"},
	{"Heat template in JSON", "«{»\n  \"heat_template_version\": \"2016-10-14\"\n}", "stackc port"},

	// Attributes.
	{"YAML attribute", in("image«:» Ubuntu 20.04"), "write image = value"},
	{"YAML block", in("networks«:»\n    - network: a\n    - network: b"), "networks = value"},
	{"properties", in("properties «{»\n    a = 1\n  }"), "directly in the body"},
	{"nested block", in("network «{»\n    name = 1\n  }"), "network = [{ ... }]"},
	{"arrow", in("a «=>» 1"), "write = between"},
	{"hyphen in an attribute", in("«key-name» = 1"), `"key-name" = value`},
	{"no value", in("a «=»"), `expected a value after "="`},
	{"no value at the end", "output o {\n  value «=»\n}", "expected a value"},
	{"name alone", in("«hidden»"), "hidden = value"},
	{"semicolons", in("a = 1«;» b = 2«;»"), "semicolon"},
	{"no comma", in("a = 1 «b» = 2"), "put a comma between items"},
	{"bare text", in("image = Ubuntu «Server»"), "quotes around text"},
	{"bare path", in("file = «/»etc/hosts"), "quotes around a path"},
	{"type as a value", in("a = «OS::Nova::Server»"), `"OS::Nova::Server"`},
	{"leading operator", in("a = b\n    «&&» c"), "end the line with the operator"},
	{"space after @", in("«@» count = 1"), "as in @count"},
	{"constraint in a resource", in("«constraint» range(1, 2)"), "only a param"},
	{"constraint without a rule", "param x: number { constraint «a > 1» }", "assert(...)"},

	// Expressions.
	{"ampersand", in("a = b «&» c"), "write &&"},
	{"and", in("a = b «and» c"), "write &&"},
	{"or in parentheses", in("a = (b «or» c)"), "write ||"},
	{"not", in("a = not «b»"), "write ! for not"},
	{"single =", in("a = b «=» c"), "write == to compare"},
	{"Python conditional", in("a = b «if» c else d"), "condition ? a : b"},
	{"conditional without else", in("a = b ? «c»"), "omit"},
	{"Python constants", in("a = [«True», «None»]"), "write true"},
	{"chained comparison", in("a = 1 < b «<» 3"), "cannot be chained"},
	{"Terraform filter", in("a = [for x in xs : x «if» x]"), "comes before the colon"},
	{"Terraform map loop", in("a = {for k, v in m : k «=>» v}"), "write = between"},
	{"Python loop", in("a = [x «for» x in xs]"), "[for x in xs: value]"},
	{"loop without in", in("a = [for x «of» xs: x]"), `expected "in"`},
	{"loop without brackets", in("a = «for» x in xs: x"), "own brackets"},
	{"splat", in("a = g[«*»].id"), "group.name"},
	{"number after a dot", in("a = b«.0»"), "write [0]"},
	{"trailing dot", in("a = b«.»"), "expected a name after"},
	{"dollar", in("a = «$»{b}"), "without $"},
	{"method", in("a = b.c«(»1)"), "by its name alone"},
	{"named argument", in("a = f(b «=» 1)"), "arguments have no names"},
	{"JSON map", in(`a = { "b"«:» 1, "c": 2 }`), "name = value"},
	{"number as a key", in("a = { «80» = 1 }"), "put quotes around it"},
	{"entries in a list", in("a = [\n    b «=» 1\n  ]"), "[{ key = value }]"},
	{"two commas", in("a = [1,«,» 2]"), "expected a value"},
	{"heredoc", in("a = «<<»EOF\n#!/bin/sh\necho it's\nEOF"), "'''"},
	{"YAML literal", in("a = «|»\n    it's text"), "'''"},
	{"errors in one map", in("a = {\n    b = «?»\n    c = 1\n    d«:» 2\n  }"), "expected a value"},
	{"errors in one list", in("a = [\n    1 «2»,\n    { b«:» 1 },\n  ]"), "expected"},

	// Numbers.
	{"octal", in("a = «0644»"), `0o644 for an octal number, 644 for a decimal one, or "0644"`},
	{"leading zero", in("a = [«09», «00.5»]"), "drop the zero"},
	{"too large", in("a = [«9223372036854775808», «-9223372036854775809», «1e999», «0xffffffffffffffff»]"), "too large"},
	{"address", in("a = «10.0.0.1»/24"), "put quotes around text"},
	{"duration", in("@timeout = «10m»"), `"10m"`},
	{"binary", in("a = «0b11»"), "not a number"},
	{"underscores", in("a = «1__0»"), "not a number"},
	{"bare fraction", in("a = «.»5"), "0.5"},

	// Brackets.
	{"open list", in("a = «[»1, 2"), "never closed; add the missing ]"},
	{"open call", in("a = f«(»\n    1,"), "add the missing )"},
	{"open parenthesis", in("a = «(»1 + 2"), "add the missing )"},
	{"open map", in("a = «{»\n    b = 1"), "add the missing }"},
	{"open map on a line", in("a = [{ b = 1 «]»"), `close the { with }`},
	{"open body", "resource x: T «{»\n  a = 1\nresource y: T {\n  b«:» 1\n}", "never closed"},
	{"open list at the end", "resource x: T {\n  a = «[»\n    1,\n}", "never closed"},
	{"lost opener", in("a = f\n    «1»,\n    { b = 2 },\n  )"), "expected the name of an attribute"},
	{"wrong closer", in("a = [1, 2«)»"), "close the [ with ]"},
	{"extra closer", in("a = f(1)«)»"), "delete it"},

	// Strings.
	{"open string", in(`a = «"text»`), `end it with "`},
	{"open string in a map", in(`a = [{ b = «'text }]»`), "end it with '"},
	{"open string in a body", `output o { value = «"text }»`, "never closed"},
	{"open string after an interpolation", in(`a = «"b${"c"}»`), "never closed"},
	{"escaped closing quote", in(`a = «"C:\"»`), `\\ is a backslash`},
	{"string of several lines", in("a = «\"»#!/bin/sh\necho hi\n\""), `"""`},
	{"apostrophe", in(`a = 'it'«s» here'`), "cannot hold a '"},
	{"unknown escapes", in(`a = "«\d»+«\.»"`), "use single quotes"},
	{"short code point", in(`a = "«\u12»"`), "4 hexadecimal digits"},
	{"surrogate", in(`a = "«\ud800»"`), "not the number of a character"},
	{"curly quotes", in("a = «“»text”"), "straight quotes"},
	{"shell default", in(`a = "${HOME«:»-/root} and ${«#»list[@]}"`), `write \${`},
	{"empty interpolation", in(`a = "${«}»"`), "expected a value"},
	{"open interpolation", in(`a = "«${»b"`), "not closed on its line"},
	{"open interpolation in a block", in("a = \"\"\"\n    «${»b\n    \"\"\""), `write \${`},
	{"open block", "resource x: T {\n  a = «'''»\n    it's\n}\nlet y = «0644»", "never closed"},
	{"open block before another", "resource x: T {\n  a = «'''»\n    b\n}\nresource y: T {\n  a = '''\n    c\n    '''\n}", "never closed"},
	{"block on one line", in("a = «'''»text'''"), "starts on the line after"},
	{"shallow line", in("a = '''\n    b\n«  c»\nd\n    '''"), "indented less"},
	{"tabs against spaces", in("a = '''\n«\tb»\n    '''"), "tabs and spaces"},
	{"open name", in("a = «`b»"), "end it with `"},
	{"empty name", in("a = «``»"), "is empty"},

	// The file.
	{"slashes", "«//» it's a note\n" + in("a = \"b\" «//» it's"), "start each line of a comment with #"},
	{"slashes after a number", in("a = 1 «//» some note"), "does not start a comment"},
	{"slashes alone after a number", in("a = 1 «//»"), "does not start a comment"},
	{"block comment", in("«/*» it's\n  { */ a = 1"), "does not start a comment"},
	{"non-breaking spaces", in("a«\u00a0»=\u00a01"), "non-breaking space (U+00A0)"},
	{"zero-width space", in("a = 1«\u200b»"), "invisible character (U+200B)"},
	{"control character", in("a = «\x1b»"), "the character U+001B"},
	{"lone CR", "let a = 1«\r»let b = 2\r# c\r", "LF or CRLF"},
	{"merge conflict", "«<<<<<<<» HEAD\nlet a = 1\n||||||| base\nlet a = 0\n=======\nlet a = 2\n>>>>>>> theirs\n", "unfinished merge"},
	{"leftover marker", "let a = 1\n«>>>>>>>» theirs\n", "unfinished merge"},
}

func TestErrors(t *testing.T) {
	for _, c := range errorCases {
		t.Run(c.name, func(t *testing.T) {
			text := unmark.Replace(c.text)
			_, diags := parse(text)
			if got := marked(text, diags); got != c.text {
				t.Fatalf("errors are at:\n%s\nwant:\n%s\n%v", got, c.text, diags)
			}
			if !strings.Contains(diags[0].Error(), c.says) {
				t.Errorf("%q does not say %q", diags[0], c.says)
			}
			for _, d := range diags {
				if d.Hint == "" {
					t.Errorf("%q does not say what to do", d)
				}
			}
		})
	}
}

func TestAnErrorSparesItsNeighbours(t *testing.T) {
	for _, c := range errorCases {
		if !strings.HasPrefix(c.text, "resource r: T {\n  before") || c.name == "open map" {
			continue
		}
		file, _ := parse(unmark.Replace(c.text))
		got := sketch(file)
		if !strings.HasPrefix(got, "r{before=1") || !strings.Contains(got, "after=2") || !strings.Contains(got, " next=3") {
			t.Errorf("%s: the tree is %s", c.name, got)
		}
	}
}

func TestBrokenDeclarationsKeepTheirNames(t *testing.T) {
	for text, want := range map[string]string{
		"let a = [1,":                             "a=BAD",
		"let a: 1":                                "a=BAD",
		"let a = Ubuntu Server":                   "a=BAD",
		"resource a { b = 1 }":                    "a:(BAD){b=1 ...}",
		`resource "type" "a" { b = 1 }`:           "a:(BAD){b=1 ...}",
		"resource a-b: T { c = 1 }":               "a-b:(BAD){c=1 ...} ...",
		"resource a: T {\n  b: m1.small\n}":       "a{b=BAD ...}",
		"resource a: T {\n  b = 0644\n}":          "a{b=BAD}",
		"resource a: T {\n  b = {\n  c = 1\n}":    "a{b=BAD ...}",
		"param a: string\noutput b { value = 1 }": "a{...} b{value=1}",
		"rezource a: T {}\nlet b = 1":             "b=1 ...",
	} {
		file, diags := parse(text)
		if got := sketch(file); got != want || len(diags) != 1 {
			t.Errorf("%q gives %s, want %s and one error:\n%v", text, got, want, diags)
		}
	}
}

func TestMessagesDoNotRepeatStrings(t *testing.T) {
	for _, line := range []string{`a "hunter2"`, `a = 1 "hunter2"`, `a = "hunter2`, `a = "hunter2\q"`, `a = ("b" 'hunter2')`} {
		if _, diags := parse(in(line)); len(diags) == 0 || strings.Contains(diags.Error(), "hunter2") {
			t.Errorf("%s gives: %v", line, diags)
		}
	}
}

func TestNestingIsLimited(t *testing.T) {
	for _, level := range [][2]string{
		{"[", "]"}, {"(", ")"}, {"{a=", "}"}, {"f(", ")"}, {"a[", "]"}, {"[\n", "\n]"}, {"[for x in ", ":1]"},
		{`"${`, `}"`}, {"!", ""}, {"a?b:", ""}, {"a?", ":b"}, {"", "+1"}, {"", "||a"},
	} {
		nested := func(depth int) string {
			return "let x = " + strings.Repeat(level[0], depth) + "a" + strings.Repeat(level[1], depth) + "\nlet y = 1"
		}
		if _, diags := parse(nested(value.MaxDepth)); len(diags) > 0 {
			t.Errorf("%q is refused at the limit: %v", level, diags)
		}
		for _, depth := range []int{value.MaxDepth + 1, 100_000} {
			file, diags := parse(nested(depth))
			if len(diags) != 1 || diags[0].Code != diag.Limit || sketch(file) != "x=BAD y=1" {
				t.Errorf("%q, %d deep, gives: %.300v", level, depth, diags)
			}
		}
	}
}

func TestErrorsAreLimited(t *testing.T) {
	for _, line := range []string{"let x = ?\n", "// note\n", "let x = \"\\q\"\n", "let x = True\n"} {
		file, diags := parse(strings.Repeat(line, 10_000))
		last := diags[len(diags)-1]
		want := fmt.Sprintf("test.kdsl:%d:", syntax.MaxErrors+1)
		if len(diags) != syntax.MaxErrors+1 || last.Code != diag.Limit || !strings.HasPrefix(last.Error(), want) || !file.Incomplete {
			t.Errorf("%q gives %d errors, the last %v", line, len(diags), last)
		}
	}
}
