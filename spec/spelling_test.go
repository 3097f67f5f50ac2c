package spec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
)

func TestOnlySoManyWrongNamesOfAModuleAreLookedUp(t *testing.T) {
	const n = 3 * diag.MaxSuggestions
	module := filepath.Join(t.TempDir(), "wide.kdsl")
	declared := numbered(n, `param setting_%d: number { default = %d }`) + numbered(n, `output result_%d { value = %d }`)
	if err := os.WriteFile(module, []byte(declared), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"params":  fmt.Sprintf("resource m: %q {\n%s}", module, numbered(n, `seting_%d = %d`)),
		"outputs": fmt.Sprintf("resource m: %q {}\n%s", module, numbered(n, `output o%[2]d { value = m.reslt_%[1]d }`)),
	} {
		_, diags := compile(text, compiler.Options{})
		suggested := 0
		for _, d := range diags {
			if strings.HasPrefix(d.Hint, "did you mean") {
				suggested++
			}
		}
		if len(diags) != n || suggested != diag.MaxSuggestions {
			t.Errorf("%d wrong %s give %d findings, %d with a suggestion; the first is %v", n, name, len(diags), suggested, diags[:min(1, len(diags))])
		}
	}
}
