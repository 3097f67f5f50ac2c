package show

import (
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/compiler/source"
)

// quoted returns the excerpt for a mistake at the first "@" in text.
func quoted(text string) string {
	var out strings.Builder
	at := strings.Index(text, "@")
	Console{Writer: &out}.Diagnostics(diag.List{diag.Errorf(diag.Syntax, source.NewFile("f", text).Range(at, at+1), "wrong")})
	_, excerpt, _ := strings.Cut(strings.Split(out.String(), "\n")[1], "| ")
	return excerpt
}

func TestExcerptsStopAtASecret(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n  default: hunter2: @\n  type: string\n  hidden: true\n":        "  default: ******",
		"a: {type: @, hidden: true, default: hunter2}\n":                     "a: {type: @, hidden: true, default: ******",
		"param a: string {\n hidden = true\n default = \"hunter2\" @\n}\n":   " default = ******",
		"\"A\": {\n  \"Default\": \"hunter2\" @,\n  \"NoEcho\": \"true\"\n}": `  "Default": ******`,
		"s: {@: m, admin_pass: hunter2}":                                     "s: {@: m, admin_pass: ******",
		"pasword: hunter2 @":                                                 "pasword: ******",
		"@ DB_PASSWORD=hunter2":                                              "@ DB_PASSWORD=******",
		"admin_pass = 'hunter2' @":                                           "admin_pass = ******",
	} {
		if got := quoted(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestExcerptsShowWhatOnlyNamesASecret(t *testing.T) {
	for _, line := range []string{
		"resource token: OS::Heat::@ {}", "admin_pass = param.@", "admin_pass: {get_param: @}", "TOKEN=$token @", "  default: @",
	} {
		if got := quoted("a:\n  hidden: true\nb:\n" + line); got != line {
			t.Errorf("got %q, want %q", got, line)
		}
	}
}
