package secret_test

import (
	"encoding/base64"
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
