package heat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/ast"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/format"
	"github.com/stackc/stackc/compiler/heat"
	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// declarations is what the expressions under test may refer to.
const declarations = `
parameters: {p: {type: string}, j: {type: json}, l: {type: comma_delimited_list}}
resources:
  r: {type: A::B}
  index: {type: A::B}
  g: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: A::B}}}
`

// oneLine prints declarations with no regard to layout.
func oneLine(decls ...ast.Decl) string {
	text := strings.Join(strings.Fields(format.File(&ast.File{Decls: decls})), " ")
	return strings.NewReplacer("( ", "(", ", )", ")", "[ ", "[", ", ]", "]").Replace(text)
}

func read(file *source.File) (*ast.File, diag.List) {
	document, parsed := yamldoc.ParseTemplate(file)
	tree, lowered := heat.Lower(nil, file, document)
	return tree, append(parsed, lowered...)
}

func lower(t *testing.T, text string) *ast.File {
	t.Helper()
	file, problems := read(source.NewFile("t", text))
	if problems.HasErrors() {
		t.Errorf("%s: %v", text, problems)
	}
	return file
}

func TestExpressions(t *testing.T) {
	for _, c := range [][3]string{
		{"rocky", "{get_param: [j, a, 0]}", `get(param.j, ["a", 0], "")`},
		{"rocky", "{get_param: OS::stack_name}", `stack.name`},
		{"rocky", "{get_param: {get_param: p}}", `parameters[param.p]`},
		{"rocky", "{get_attr: [r, a, 0, {get_param: p}]}", `or_null(r.a[0][param.p])`},
		{"rocky", "{get_resource: index}", "`index`.id"},
		{"rocky", "{get_resource: {if: [true, r, g]}}", `true ? r.id : get_resource(g)`},
		{"rocky", "{get_attr: [r, resource.a.resource.b]}", "get_resource(r.`resource.a`.`resource.b`)"},
		{"rocky", "{get_attr: [g, refs, 1]}", `or_null((g.id)[1])`},
		{"rocky", "{get_attr: [g, resource.1]}", `g[1].id`},
		{"rocky", "{get_attr: [g, resource.1.a, b]}", `or_null(g[1].a.b)`},
		{"rocky", "{get_attr: [g, {list_join: [., [resource, {get_param: p}, a]]}]}", `g[param.p].a`},
		{"rocky", "{get_attr: [g, attributes, a]}", `{for name, member in g: name = member.a}`},
		{"2014-10-16", "{get_attr: [g, a, 0]}", `or_null(g.a[0])`},
		{"2013-05-23", "{get_attr: [g, a, 0]}", `or_null((g.a)[0])`},
		{"2013-05-23", "{get_attr: [g, a, b]}", `get(g.a, ["b"], null)`},
		{"2013-05-23", "{Fn::Replace: [{a: {Ref: r}}, {Ref: p}]}", `str_replace(param.p, { a = r.id })`},
		{"2015-04-30", "{str_split: [a, b]}", `{ str_split = ["a", "b"] }`},
		{"wallaby", "[{if: [{not: {equals: [1, 2]}}, a]}]", `[!public(equals(1, 2)) ? "a" : omit]`},
		{"wallaby", "{if: [false, a]}", `false ? "a" : null`},
		{"rocky", "{list_concat: {get_attr: [g, a]}}", `flatten(g.a)`},
		{"rocky", `{yaql: {expression: "$.data.m.containsKey('a')", data: {m: {get_param: j}}}}`, `contains("a", keys(param.j))`},
		{"rocky", `{yaql: {expression: "$.data[0]", data: {get_attr: [g, a]}}}`, `(g.a)[0]`},
		{"rocky", `{yaql: {expression: "$.data.sum()", data: [1]}}`, `yaql("$.data.sum()", [1])`},
		{"rocky", `{yaql: {expression: "$.data or 1", data: 0}}`, `yaql("$.data or 1", 0)`},
	} {
		file := lower(t, fmt.Sprintf("heat_template_version: %s%soutputs: {o: {value: %s}}", c[0], declarations, c[1]))
		got := file.Decls[len(file.Decls)-1].(*ast.Output).Body.Attribute("value").Value
		if got := oneLine(&ast.Let{Name: ast.Name{Text: "x"}, Value: got}); got != "let x = "+c[2] {
			t.Errorf("%s in %s gives %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestDeclarations(t *testing.T) {
	for text, want := range map[string]string{
		`heat_template_version: rocky
conditions: {db: true}
resources:
  db: {type: db.yaml, condition: db, deletion_policy: retain, properties: {if: [db, {a: 1}, {b: 2}]}}
`: `let db_condition = true resource db: "db.yaml" { @condition = db_condition @deletion_policy = "retain" ` +
			`a = db_condition ? 1 : omit b = db_condition ? omit : 2 }`,

		`heat_template_version: rocky
resources:
  g:
    type: OS::Heat::ResourceGroup
    update_policy: {rolling_update: {max_batch_size: 2}}
    properties:
      count: 3
      removal_policies: [{resource_list: ["0"]}]
      removal_policies_mode: update
      resource_def: {type: OS::Nova::Server, properties: {user_data: x}}
  r: {type: A::B, properties: {a: {get_attr: [g, resource.1]}}}
`: `group g: OS::Nova::Server { @batch = 2 @count = 3 @removed = ["0"] @remember_removed = false ` +
			`user_data = "x" user_data_format = "HEAT_CFNTOOLS" @index_var = "%index%" } ` +
			`resource r: A::B { a = g[1].id, @depends_on = g }`,

		`{"AWSTemplateFormatVersion": "2010-09-09", "Parameters": {"P": {"Type": "String", "NoEcho": "TRUE",
		  "MaxLength": "8", "MinLength": "1", "ConstraintDescription": "Short."}}}`: `param P: string { hidden = true, constraint length(1, 8) "Short." }`,
	} {
		if got := oneLine(lower(t, text).Decls...); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// Each line that is at fault says, in its comment, what is reported there.
const mistakes = `heat_template_version: 2015-10-15
parameters:
  a: {type: strnig}                         # error: did you mean "string"?
  b: {tpye: string}                         # error: has no key "tpye"
  c:
    type: number
    constraints:
      - modulo: {step: 2}                   # error: has no key "modulo"
      - range: {min: x}                     # error: range takes numbers
      - range: {min: 1}
        allowed_values: [1]                 # warning: is not applied
resources:
  c: {type: A::B}                           # error: both a resource and a parameter
  untyped: {properties: {}}                 # error: has no type
  empty:
    type: A::B
    properties:                             # error: properties is empty
  server:
    type: A::B
    condition: x                            # error: has no key "condition"
    depends_on: [untyped, sever]            # error: did you mean "server"?
    deletion_policy: retain                 # error: did you mean "Retain"?
    properties:
      fine: [{get_param: a}, {get_param: b}, {get_resource: untyped}]
      a: {get_param: server}                # error: it is a resource
      b: {Fn::Join: [a, [b]]}               # error: was removed in version 2014-10-16; in HOT, use list_join
      c: {map_merge: []}                    # warning: it needs heat_template_version 2016-04-08
      d: {str_replace: {template: x}}       # error: write str_replace: {template: text, params:
      e: {get_parm: a}                      # warning: did you mean "get_param"?
      f: {get_attr: server, a}              # warning: must be the only key
outputs:
  o: {description: x}                       # error: has no value
`

func TestEveryMistakeIsReportedOnceAtItsLine(t *testing.T) {
	_, problems := read(source.NewFile("t", mistakes))
	got := map[int][]string{}
	for _, problem := range problems {
		line, _ := problem.Range.Position()
		got[line] = append(got[line], problem.Severity.String()+" "+problem.Error())
	}
	for i, line := range strings.Split(mistakes, "\n") {
		_, comment, faulty := strings.Cut(line, "# ")
		severity, want, _ := strings.Cut(comment, ": ")
		reports := got[i+1]
		if !faulty && len(reports) > 0 ||
			faulty && (len(reports) != 1 || !strings.HasPrefix(reports[0], severity) || !strings.Contains(reports[0], want)) {
			t.Errorf("%s\ngives %q", line, reports)
		}
	}
}

func TestBlocksKnowTheirLine(t *testing.T) {
	file := lower(t, "heat_template_version: rocky\noutputs:\n  o:\n    value: |\n      text\n")
	if block := file.Decls[0].(*ast.Output).Body.Attribute("value").Value.(*ast.String); block.Parts[0].Line != 5 {
		t.Errorf("the block starts on line %d, want 5", block.Parts[0].Line)
	}
}

func TestClassify(t *testing.T) {
	for text, want := range map[string]heat.Class{
		"# a\n---\ndescription: x\nheat_template_version: rocky\n\t[": heat.Template,
		`{"Resources": {}, "AWSTemplateFormatVersion": 1,,`:           heat.Template,
		"  parameters:\n    a: 1\n":                                   heat.Environment,
		"resource_registry: {}\nparameter: {}\n":                      heat.Environment,
		"parameters: {}\nsteps: []\n":                                 heat.Other,
		"data: |\n  heat_template_version: rocky\n":                   heat.Other,
		"": heat.Other,
	} {
		if got := heat.Classify(text); got != want {
			t.Errorf("%q is of class %d, want %d", text, got, want)
		}
	}
}

func FuzzLower(f *testing.F) {
	f.Add(mistakes)
	f.Add("heat_template_version: wallaby" + declarations + `conditions: {c: {and: [true, {not: c}]}}
outputs:
  a: &a {value: {yaql: {expression: "$.data.a != '' and $.data.a.select({'p' => $.p}) or []", data: {a: [-,{k:[1]}]}}}} # c
  b: {<<: *a, condition: c, description: !!str 1}
  c:
    value: |+
      {get_attr: [g, resource.0.a]}
`)
	f.Add(`{"AWSTemplateFormatVersion": "2010-09-09", "Mappings": {"m": {}}, "Parameters": {"p": {"Type": "Number", "MinValue": 1}},
"Resources": {"r": {"Type": "A", "Properties": {"Fn::If": [true, {"a": {"Fn::FindInMap": [{"Ref": "p"}, 1, 2]}}, {}]}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := source.Decode("t", []byte(text))
		if err != nil {
			return
		}
		heat.Classify(file.Text)
		if document, _ := yamldoc.Parse(file); document != nil {
			document.Comments()
		}
		tree, problems := read(file)
		if tree.Incomplete && !problems.HasErrors() {
			t.Error("declarations are lost without an error")
		}
		for _, problem := range problems {
			if at := problem.Range; !at.IsValid() || at.Start > at.End || int(at.End) > len(file.Text) {
				t.Errorf("%q is not in the file", problem.Message)
			}
		}
	})
}
