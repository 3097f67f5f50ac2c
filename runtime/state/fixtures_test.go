package state

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stackc/stackc/runtime/secret"
)

// A field that is in no fixture could be renamed, and every stored value of it lost, with no test failing.
func TestEveryStoredFieldIsInAFixture(t *testing.T) {
	paths, _ := filepath.Glob("testdata/format*.json") // the pattern is well formed
	var fixtures string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		fixtures += string(text)
	}
	for _, stored := range []any{
		storedHeader{}, storedObject{}, storedRemnant{}, storedParam{}, storedOutput{}, storedValue{}, Origin{}, Stamp{}, NestedStack{}, secret.Trace{},
	} {
		for field := range reflect.TypeOf(stored).Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !field.Anonymous && !strings.Contains(fixtures, `"`+name+`":`) {
				t.Errorf("%T.%s is in no export in testdata; add one that has it, and a test that reads it back", stored, field.Name)
			}
		}
	}
}
