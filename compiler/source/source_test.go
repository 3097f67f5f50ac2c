package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDecodeGivesOneTextHoweverItWasSaved(t *testing.T) {
	for name, data := range map[string]string{
		"plain":    "é\nb",
		"CRLF":     "é\r\nb",
		"BOM":      "\xef\xbb\xbfé\nb",
		"UTF-16LE": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\n\x00b",
	} {
		if file, err := Decode("f", []byte(data)); err != nil || file.Text != "é\nb" {
			t.Errorf("%s: got %+v, %v", name, file, err)
		}
	}
}

func TestDecodePointsAtTheFirstBadByte(t *testing.T) {
	for data, want := range map[string]string{"a\néb\xe9c": "f:2:3", "a\x00b\x00": "f:1:2"} {
		_, err := Decode("f", []byte(data))
		if bad, ok := errors.AsType[*EncodingError](err); !ok || bad.At.String() != want {
			t.Errorf("%q: got %v, want an error at %s", data, err, want)
		}
	}
}

func TestReadFileRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxFileSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestColumnsOnALongLine(t *testing.T) {
	const characters = 1000
	file := NewFile("t", "é\n"+strings.Repeat("€", characters))
	for n := range characters + 1 {
		offset := len("é\n") + n*len("€")
		if line, column := file.Range(offset, offset).Position(); line != 2 || column != n+1 {
			t.Fatalf("character %d is at %d:%d", n+1, line, column)
		}
	}
}
