package cli_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/stackc/stackc/cmd/internal/cli"
)

// run gives a command no environment, and returns its status and all its output.
func run(args ...string) (int, string) {
	var output bytes.Buffer
	status := cli.Run(cli.Process{Args: args, Stdout: &output, Stderr: &output, Getenv: func(string) (string, bool) { return "", false }})
	return status, output.String()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

var savings = map[string]func(string) string{
	"clean": func(text string) string { return text },
	"CRLF":  crlf,
	"BOM":   func(text string) string { return "\ufeff" + text },
	"PowerShell": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
		return encoded
	},
}

var savedFiles = map[string]string{
	"mes modèles/pile é.kdsl": "param word: string {}\n\noutput o {\n  value = \"\"\"\n    é ${param.word}\n    \"\"\"\n}\n",
	"mes modèles/pile é.yaml": "heat_template_version: wallaby\nparameters: {word: {type: string}}\n" +
		"outputs:\n  o:\n    value:\n      str_replace:\n        params: {W: {get_param: word}}\n        template: |\n          é W\nresources: {}\n",
	"mes modèles/prod é.yaml": "parameters:\n  word: nœud",
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range savings {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for path, text := range savedFiles {
				write(t, path, save(text))
			}
			for _, template := range []string{"mes modèles/pile é.kdsl", "mes modèles/pile é.yaml"} {
				if _, output := run("render", template, "-e", "mes modèles/prod é.yaml"); !strings.Contains(output, `"o": "é nœud\n"`) {
					t.Errorf("%s renders as %s", template, output)
				}
			}
			if _, output := run("validate"); output != "Checked 3 files: no problems.\n" {
				t.Errorf("validate says %s", output)
			}
			if status, output := run("fmt", "--check"); status != 0 {
				t.Errorf("fmt says %s", output)
			}
		})
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"heat_template_version: wallaby\ndescription: caf\xe9\n":          "2:17: error: this is not UTF-8 text",
		"heat_template_version: wallaby\nresources:\n\ta: {}\n":           "3:1: error: this line is indented with a tab",
		"parameters:\n  a:\u00a0b\n  c: d\n":                              "2:5: error: this is a no-break space",
		"```yaml\nheat_template_version: wallaby\n```\n":                  "1:1: error: this is the fence of a Markdown code block",
		"parameters:\r  a: b\rstack: 1\r":                                 "the stack section must be a map",
		savings["PowerShell"]("heat_template_version: wallaby\n")[2:]:     "this is not UTF-8 text",
		"heat_template_version: wallaby\n#" + strings.Repeat("x", 16<<20): "larger than the limit of 16 MiB",
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "t.yaml"), text)
		if status, output := run("validate", dir); status != 1 || !strings.Contains(output, want) {
			t.Errorf("%.60q gives status %d and %s", text, status, output)
		}
	}
}

func TestFormattingKeepsCRLF(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.kdsl")
	write(t, path, crlf("let a=1\nlet b=2\n"))
	run("fmt", path)
	if data, _ := os.ReadFile(path); string(data) != crlf("let a = 1\nlet b = 2\n") {
		t.Errorf("got %q", data)
	}
}

// In UTF-16, one byte of č is that of a carriage return.
func TestFormattingAddsNoCRLF(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.kdsl")
	write(t, path, "\xff\xfe#\x00 \x00\x0d\x01")
	run("fmt", path)
	if data, _ := os.ReadFile(path); string(data) != "# č\n" {
		t.Errorf("got %q", data)
	}
}

// A folder's time changes too if anything is made in it, however briefly.
func TestValidateAndAnIdleFmtWriteNothing(t *testing.T) {
	dir, longAgo := t.TempDir(), time.Unix(1e9, 0)
	t.Chdir(dir)
	for _, name := range []string{"HOME", "TMPDIR", "XDG_CACHE_HOME"} {
		t.Setenv(name, dir)
	}
	for path, text := range savedFiles {
		write(t, path, text)
	}
	each := func(visit func(path string) error) {
		if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { return visit(path) }); err != nil {
			t.Fatal(err)
		}
	}
	each(func(path string) error { return os.Chtimes(path, longAgo, longAgo) })
	for _, command := range []string{"validate", "fmt"} {
		if status, output := run(command); status != 0 {
			t.Fatal(output)
		}
	}
	each(func(path string) error {
		info, err := os.Stat(path)
		if err == nil && !info.ModTime().Equal(longAgo) {
			t.Errorf("%s was written to", path)
		}
		return err
	})
}
