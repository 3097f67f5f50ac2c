package secret_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/secret"
)

func TestScrub(t *testing.T) {
	const password = `pa"ss <word>`
	var secrets secret.Set
	secrets.Add(value.List(value.String(password), value.String("ab"), value.Int(4321), value.String("line one\nline two")).Secret(), value.String("open"))
	encoded := func(text string) string { return "got '" + base64.StdEncoding.EncodeToString([]byte(text)) + "'" }
	for text, want := range map[string]string{
		"bad " + password + password:   "bad ******",
		`"pa\"ss \u003cword\u003e"`:    `"******"`,
		"?q=pa%22ss+%3Cword%3E":        "?q=******",
		"ab is open, but not absent":   "****** is open, but not absent",
		"pin 4321, at line two":        "pin ******, at ******",
		encoded("ab"):                  "got '******'",
		encoded(password + "x"):        "got '******'",
		encoded("x" + password + "x"):  "got '******'",
		encoded("xx" + password + "x"): "got '******'",
	} {
		if got := secrets.Scrub(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestMark(t *testing.T) {
	var secrets secret.Set
	secrets.Add(value.String("hunter22").Secret())
	v, _ := value.ParseJSON([]byte(`{"name":"my-hunter22","networks":{"hunter22":[1]},"size":2}`))
	if got := string(secrets.Mark(v).Masked().JSON()); got != `{"name":"******","networks":"******","size":2}` {
		t.Error(got)
	}
}

// spliced returns a string in which what stands between bars is secret.
func spliced(text string) value.Value {
	var spans []value.Span
	for i, part := range strings.Split(text, "|") {
		spans = append(spans, value.Span{Text: part, Secret: i%2 == 1})
	}
	return value.Spans(spans...)
}

func TestShortSecretIsNotSpeltOutByItsMasks(t *testing.T) {
	var secrets secret.Set
	secrets.Add(spliced("setpw |10|\n"), spliced("db-|10|"), spliced("my |10| name"), spliced(`content: |"||hunter22||"|`))
	for text, want := range map[string]string{
		`10.0.0.2 is in use (req-10-a) at "/etc"`: `10.0.0.2 is in use (req-10-a) at "/etc"`,
		"the password 10 is too short":            "the password ****** is too short",
		"there is a db-10.":                       "there is a ******.",
	} {
		if got := secrets.Scrub(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	for text, want := range map[string]bool{"10.0.0.2": false, "fd00::10": false, "10": true, "db-10": true, "my 10 name": true, "bXkgMTAgbmFtZQ==": true} {
		if got := secrets.Mark(value.String(text)).HasSecret(); got != want {
			t.Errorf("%s is secret: %v", text, got)
		}
	}
}

func TestBeside(t *testing.T) {
	for _, c := range []struct{ old, current, want string }{
		{"useradd postgres\n1\npw ******", "useradd postgres\n2\npw |postgres|", "useradd postgres\n1\npw ******"},
		{"useradd postgres\npw ******", "pw |postgres|", "useradd postgres\npw ******"},
		{"useradd postgres -a\npw postgres", "useradd postgres -b\npw |postgres|", "useradd postgres -a\npw ******"},
		{"pw hunter22 -a", "pw |hunter22| -b", "pw ****** -a"},
		{"ip 10.0.0.1\npin 10", "ip 10.0.0.2\npin |10| -b", "ip 10.0.0.1\npin ******"},
		{"1\nkey one\ntwo\n", "2\nkey |one\ntwo|\n", "1\nkey ******\n"},
	} {
		if got := secret.Beside(value.String(c.old), spliced(c.current)).Text(); got != c.want {
			t.Errorf("%q beside %q gives %q, want %q", c.old, c.current, got, c.want)
		}
	}
}
