package funcs_test

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/source"
	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/compiler/yamldoc"
)

// hostile makes text that tries to be read as something else.
func (g generator) hostile() value.Value {
	var text strings.Builder
	for range g.IntN(6) {
		text.WriteString(g.pick(
			"\n", "\n", "\n", " ", "\t", "a", "off", "0755", "10:30", "~", "<<", "=", "1e3", "2001-01-01", "- ", ": ", " #", "---", "...", "|", "&a", "*a",
			"\"", "'", "\\", "é", "😀", "\n--stackc-part-boundary\n", g.pick("\r", "\x00", "\u0085", "\u2028", "\ufeff", "\u00a0", strings.Repeat("k", 1100)),
		))
	}
	return value.String(text.String())
}

func (g generator) hostileData() value.Value {
	underKey := func() value.Value { return value.Map(value.Entry{Key: g.hostile().Text(), Value: g.hostileData()}) }
	return g.either(g.hostile, g.hostile, g.hostile, g.anything, underKey, g.list(g.hostileData), g.mapOf(g.hostileData))()
}

func TestYAMLReadsBack(t *testing.T) {
	g := newGenerator(1)
	for range 5000 {
		want := g.hostileData()
		text := mustApply(t, "to_yaml", want).Text()
		document, problems := yamldoc.Parse(source.NewFile("t.yaml", text))
		if len(problems) > 0 {
			t.Fatalf("%q does not parse: %s", text, problems[0].Message)
		}
		if got := document.Root.Value(); string(got.JSON()) != string(want.JSON()) {
			t.Fatalf("%q reads as %s, want %s", text, got.JSON(), want.JSON())
		}
	}
}

func TestMultipartReadsBack(t *testing.T) {
	g := newGenerator(1)
	for range 1000 {
		parts := value.List(g.hostile(), g.hostile(), g.hostile())
		message, err := mail.ReadMessage(strings.NewReader(mustApply(t, "multipart", parts).Text()))
		if err != nil {
			t.Fatal(err)
		}
		_, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
		reader := multipart.NewReader(message.Body, params["boundary"])
		var got []string
		for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
			body := io.Reader(part)
			if part.Header.Get("Content-Transfer-Encoding") == "base64" {
				body = base64.NewDecoder(base64.StdEncoding, part)
			}
			got = append(got, readAll(t, body))
		}
		if !value.Equal(value.Strings(got), parts) {
			t.Fatalf("%s reads as %q", parts.JSON(), got)
		}
	}
}

func TestUnitValueKeepsToItsLine(t *testing.T) {
	g := newGenerator(1)
	for range 2000 {
		section := value.Map(value.Entry{Key: "K", Value: g.hostile()})
		unit := mustApply(t, "systemd_unit", value.Map(value.Entry{Key: "S", Value: section})).Text()
		line := strings.TrimSuffix(strings.TrimPrefix(unit, "[S]\n"), "\n")
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); strings.ContainsAny(line, "\n\r\x00") || backslashes%2 == 1 {
			t.Fatalf("%s gives %q", section.JSON(), unit)
		}
	}
}

func TestGzipReadsBackAndHasNoTime(t *testing.T) {
	encoded := mustApply(t, "gzip_base64", value.String("héllo")).Text()
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		t.Fatal(err)
	}
	if got := readAll(t, reader); got != "héllo" || !reader.ModTime.IsZero() {
		t.Errorf("got %q, dated %v", got, reader.ModTime)
	}
}

func readAll(t *testing.T, r io.Reader) string {
	t.Helper()
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
