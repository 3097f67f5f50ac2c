package value

import (
	"strings"
	"testing"
)

func parse(t *testing.T, text string) Value {
	t.Helper()
	v, err := ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestStrIsPythons(t *testing.T) {
	for text, want := range map[string]string{
		`true`: "True", `null`: "None", `1.0`: "1.0", `1e20`: "1e+20", `0.00001`: "1e-05", `1.10`: "1.1", `-3`: "-3",
		`["a", "it's", "\"'\n\u00a0é"]`: `['a', "it's", '"\'\n\xa0é']`,
		`{"b": [1], "a": {}}`:           "{'b': [1], 'a': {}}",
	} {
		if got := Str(parse(t, text)).Text(); got != want {
			t.Errorf("Str(%s) = %s, want %s", text, got, want)
		}
	}
}

func TestJSONKeepsOrderAndNumbers(t *testing.T) {
	const text = `{"z":[1,1.0,9007199254740993,null,true],"a":"<é>\n"}`
	if got := string(parse(t, text).JSON()); got != text {
		t.Errorf("got %s", got)
	}
}

func TestBadJSONIsNeverQuoted(t *testing.T) {
	for _, text := range []string{"", "hunter2", `{"hunter2"`, `{"hunter2": }`, `[1] hunter2`, `[1}`, `{"a":1]`, "99999999999999999999", strings.Repeat("[", 100_000)} {
		if _, err := ParseJSON([]byte(text)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.20s: got %v", text, err)
		}
	}
}

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]string{
		"010": "10", "  7  ": "7", "\t8\n": "8", "1_000": "1000", "1e3": "1000.0", ".5": "0.5",
		"": "", "0x10": "", "inf": "", "nan": "", "1__0": "", "1e999": "", "9223372036854775808": "",
	} {
		v, err := ParseNumber(text)
		if got := Str(v).Text(); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("ParseNumber(%q) = %s, %v; want %q", text, got, err, want)
		}
	}
}

func TestMaskedHidesOnlySecrets(t *testing.T) {
	mixed := Spans(Span{Text: "a="}, Span{Text: "x", Secret: true}, Span{Text: "y", Secret: true},
		Span{Text: "net.id", Unknown: true, Secret: true}, Span{Text: ";"})
	v := List(mixed, String("").Secret(), Int(1).Secret(), parse(t, `{"key": 1}`).Secret(), Unknown(ListKind, "l").Secret(), Int(2))
	if got, want := string(v.Masked().JSON()), `["a=******<net.id>;","******","******","******","<l>",2]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if v.Public().HasSecret() || v.Masked().HasSecret() || !v.Items()[3].Get("key").IsSecret() {
		t.Error("secrecy does not reach all the way in")
	}
}

func TestUnknownsAreEqualOnlyByLabel(t *testing.T) {
	id, computed := Unknown(StringKind, "net.id"), Unknown(StringKind, "")
	if !Equal(id, Unknown(AnyKind, "net.id")) || Equal(computed, computed) || Equal(id, String("<net.id>")) {
		t.Error("an unknown equals the wrong values")
	}
}

func TestCutKeepsLines(t *testing.T) {
	_, after := Span{Text: "a\nb\nc", Origin: Origin{Line: 10}}.Cut(4)
	if after.Text != "c" || after.Origin.Line != 12 {
		t.Errorf("got %+v", after)
	}
}
