package corpus

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackc/stackc/compiler"
	"github.com/stackc/stackc/compiler/diag"
	"github.com/stackc/stackc/stdlib"
)

var bootCodes = []diag.Code{
	diag.BootHeader, diag.BootSize, diag.BootMIME, diag.CloudConfigSyntax, diag.CloudConfigKey, diag.CloudConfigValue,
	diag.FileMode, diag.FileEncoding, diag.UnitSyntax, diag.UnitSetting, diag.UnitRepeat, diag.ShellSyntax,
	diag.ScriptLineEnds, diag.LeftoverPlaceholder, diag.UnusedPlaceholder, diag.BrokenIndent,
}

// bootFindings counts the places in the corpus that get each kind of finding.
var bootFindings = map[string]int{
	"error cloud-config-syntax":    2,
	"warning cloud-config-key":     4,
	"warning file-mode":            1,
	"warning leftover-placeholder": 6,
	"warning unused-placeholder":   473,
}

func TestBootFindings(t *testing.T) {
	t.Parallel()
	env := stdlib.Env()
	found := map[string]*diag.Diagnostic{}
	for _, s := range samples(t, func(sample) bool { return true }) {
		_, problems := compile(env, s.path(), s.environments(), compiler.Options{Mode: compiler.Validate})
		for _, d := range problems {
			if slices.Contains(bootCodes, d.Code) {
				found[strings.TrimPrefix(d.Range.String(), s.root+"/")+" "+string(d.Code)] = d
			}
		}
	}
	counts := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		d := found[key]
		counts[d.Severity.String()+" "+string(d.Code)]++
		t.Logf("%s: %s", key, d.Message)
	}
	if diff := cmp.Diff(bootFindings, counts); diff != "" {
		t.Errorf("read the findings above, and then correct the counts here and in docs/boot-data.md (-want +got):\n%s", diff)
	}
}
