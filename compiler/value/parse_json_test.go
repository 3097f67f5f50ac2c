package value_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/value"
)

func TestObjectsThatAreAlikeShareTheirParts(t *testing.T) {
	const objects = 1000
	var list []string
	for i := range objects {
		list = append(list, fmt.Sprintf(`{"id":"%d","status":"ACTIVE","project":"p","locked":false,"zone":"nova","key":"lab"}`, i))
	}
	data := []byte("[" + strings.Join(list, ",") + "]")
	each := testing.AllocsPerRun(3, func() { _, _ = value.ParseJSON(data) }) / objects
	if each > 8 {
		t.Errorf("%.1f allocations an object", each)
	}
}

func FuzzParseJSONAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`[{"a":1,"b":2,"z":3},{"a":1,"c":2,"z":3},{"a":1,"a":2,"z":3},{"a":5,"z":3},{}]`,
		`{"\u00e9\n":"\ud83d\ude00 \ud83d","x":[[],null,true,-0.5e1]}`, "\"\xff\"", `[1,]`, `{"a"}`, `{1:2}`, `[}`, `1 2`, ``, `{"a":}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := value.ParseJSON(data)
		if err != nil {
			if json.Valid(data) && strings.Contains(err.Error(), "not valid") {
				t.Fatalf("%q: %v", data, err)
			}
			return
		}
		var got, want any
		if err := json.Unmarshal(data, &want); err != nil {
			t.Fatalf("%q was taken: %v", data, err)
		}
		if err := json.NewDecoder(bytes.NewReader(v.JSON())).Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gave %s", data, v.JSON())
		}
	})
}
