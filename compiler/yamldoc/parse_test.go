package yamldoc_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/yamldoc"
)

func parse(t *testing.T, text string) *yamldoc.Document {
	t.Helper()
	document, problems := yamldoc.Parse(source.NewFile("t.yaml", text))
	if document == nil {
		t.Fatalf("%q: %v", text, problems)
	}
	return document
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"[yes, No, on, OFF, y, n, oN, ~, '', \"yes\"]":                 `[true,false,true,false,"y","n","oN",null,"","yes"]`,
		"[0644, 0x10, 1_000, 1:30, -0b11, 089, 0o17, 0]":               `[420,16,1000,90,-3,"089","0o17",0]`,
		"[1.10, 1e3, 1.0e+3, 1.0e3, .5, -.5, 1:30.5]":                  `[1.1,"1e3",1000.0,"1.0e3",0.5,"-.5",90.5]`,
		"[2013-05-23, 10.0.0.1, !!str 1, !!float 2]":                   `["2013-05-23","10.0.0.1","1",2.0]`,
		"{on: 1, 0x10: 2, ~: 3}":                                       `{"true":1,"16":2,"null":3}`,
		"a: 1\nb: 2\na: 3":                                             `{"a":3,"b":2}`,
		"- &a {x: 1, y: 2}\n- &b {x: 3, z: 4}\n- {y: 5, <<: [*a, *b]}": `[{"x":1,"y":2},{"x":3,"z":4},{"x":1,"z":4,"y":5}]`,
		"{\n\t\"a\": [1e3, \"\\ud83d\\ude00\\/\"]\n}":                  `{"a":[1000.0,"😀/"]}`,
		"a: [-, {k:[v, -], j:{}}, 'x']#c\nb: |#d\n  x\n":               `{"a":["-",{"k":["v","-"],"j":{}},"x"],"b":"x\n"}`,
		"# nothing\n": `null`,
	} {
		if got := string(parse(t, text).Root.Value().JSON()); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestRanges(t *testing.T) {
	root := parse(t, "é: &x 'it''s' # c\nb: [1, {k: \"a\\\"\"} , ] \nc: | # d\n  x # y\n\n  z\n\nd: two\n  lines\ne: *x\nf:\n  - g: h\n").Root
	want := []string{`'it''s'`, `[1, {k: "a\""} , ]`, "| # d\n  x # y\n\n  z", "two\n  lines", "*x", "- g: h"}
	for i, field := range root.Fields {
		if got := field.Value.At.Text(); got != want[i] {
			t.Errorf("%s covers %q, want %q", field.Key, got, want[i])
		}
	}
	if line := root.Get("c").Line; line != 4 {
		t.Errorf("the block starts on line %d, want 4", line)
	}
	if got := parse(t, `{"a" : [ 1, "x" ] }`).Root.Get("a").At.Text(); got != `[ 1, "x" ]` {
		t.Errorf("the JSON list covers %q", got)
	}
}

func TestComments(t *testing.T) {
	var got []string
	for _, at := range parse(t, "# 1\na: b#no # 2 # it's\nc: '# no'\nd: | # 3\n  # no\n# 4\ne: [ # 5\n  x ]\n# 6").Comments() {
		got = append(got, at.Text())
	}
	if want := []string{"# 1", "# 2 # it's", "# 3", "# 4", "# 5", "# 6"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1\n":                         "2:1: this line is indented with a tab",
		"a:\n  b: 1\n\tc: 2\n":                 "3:1: this line is indented with a tab",
		"a:\n    b: 1\n  c: 2\n":               "3:3: this does not line up",
		"a: 1\n  b: 2\n":                       "2:4: a key cannot start here",
		"a: [1, 2\nb: 3\n":                     "1:4: this [ is not closed",
		"a:\n  b: {c: x\n  d: 1\ne:\n  f: 2\n": "2:6: this { is not closed",
		"a: [x\nb:\n  - c\n":                   "1:4: this [ is not closed",
		"a: [\n  x,\n  %y]\n":                  "3:3: a value without quotes cannot start",
		"a: \"x\nb: 3\n":                       "1:4: this quote is never closed",
		"a: %index%\n":                         "1:4: a value without quotes cannot start with this character",
		"a: *x\n":                              "1:4: this alias names no anchor",
		"a: !Ref x\n":                          "1:9: Heat does not read the YAML tag !Ref",
		"a: {{ x }}\n":                         "1:5: a map cannot be a key",
		"a: 1\n---\nb: 2\n":                    "2:1: a second YAML document",
		"a: 99999999999999999999":              "1:4: the number is too large",
		"a: &x [*x]\n":                         "1:8: the alias *x stands inside what it repeats",
		"{\"a\": 1\n \"b\": 2}\n":              "1:1: this { is not closed, or a comma is missing",
	} {
		document, problems := yamldoc.Parse(source.NewFile("t", text))
		if document != nil || len(problems) != 1 || !strings.HasPrefix(problems.Error(), "t:"+want) {
			t.Errorf("%q gives %v, want %s", text, problems, want)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb, tower := "a0: &a0 [x, x]\n", "a0: &a0 [x]\n"
	for i := 1; i < 200; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
		tower += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i, i-1)
	}
	for name, text := range map[string]string{
		"alias bomb":      bomb,
		"alias tower":     tower,
		"open brackets":   "a: " + strings.Repeat("[", 100_000),
		"closed brackets": strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000),
		"deep JSON":       strings.Repeat(`{"a":`, 5000) + "1" + strings.Repeat("}", 5000),
		"dashes":          strings.Repeat("- ", 100_000),
		"size":            strings.Repeat("#", yamldoc.MaxSize+1),
	} {
		document, problems := yamldoc.Parse(source.NewFile("t", text))
		if document != nil || len(problems) != 1 || problems[0].Code != diag.Limit {
			t.Errorf("%s gives %.200v, want one refusal", name, problems)
		}
	}
}

func TestABlockThatEndsATemplateHasNoFinalNewline(t *testing.T) {
	document, _ := yamldoc.ParseTemplate(source.NewFile("t", "a: |\n  x\nb: |\n  y\n\n"))
	if got, want := string(document.Root.Value().JSON()), `{"a":"x\n","b":"y"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
