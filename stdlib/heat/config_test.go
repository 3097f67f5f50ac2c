package heat_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/stdlib/heat"
	"github.com/stackc/stackc/stdlib/types"
)

func inputsOf(t *testing.T, typeName, properties string) value.Value {
	t.Helper()
	written, err := value.ParseJSON([]byte(properties))
	conformed := types.Registry().Type(typeName).Conform(written)
	if err != nil || len(conformed.Problems) > 0 {
		t.Fatal(err, conformed.Problems)
	}
	return conformed.Inputs
}

func TestConfigs(t *testing.T) {
	const foreign = `Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Type: text/x-shellscript\r\n` +
		`Content-Disposition: attachment; filename=run\r\nContent-Transfer-Encoding: base64\r\n\r\nIyEvYmluL3No\r\n`
	for _, test := range []struct{ typeName, properties, want string }{
		{"SoftwareConfig", `{"config": "as it is"}`, "as it is"},
		{"CloudConfig", `{}`, "#cloud-config\n{}\n"},
		{"CloudConfig", `{"cloud_config": {"b": [{"z": "off", "y": 1}], "a": true}}`, "#cloud-config\na: true\nb:\n  - \"y\": 1\n    z: \"off\"\n"},
		{"MultipartMime", `{"parts": [{"config": "#!/bin/sh"}]}`, "text/plain; charset=utf-8\n\n#!/bin/sh\n--"},
		{"MultipartMime", `{"parts": [{"config": "a: 1", "filename": "cloud-config.txt"}]}`, "text/cloud-config;"},
		{"MultipartMime", `{"parts": [{"config": "a", "filename": "a b.sh"}]}`, "text/plain;"},
		{"MultipartMime", `{"parts": [{"config": "a", "subtype": "x\nY: z"}]}`, "is not a MIME type"},
		{"MultipartMime", `{"parts": [{"type": "multipart", "config": "` + foreign + `--b--"}]}`, "x-shellscript; charset=utf-8\nContent-Disposition: attachment; filename=run\n\n#!/bin/sh\n--"},
		{"MultipartMime", `{"parts": [{"type": "multipart", "config": "` + foreign + `"}]}`, "not a well-formed MIME document"},
	} {
		typeName := "OS::Heat::" + test.typeName
		text, err := heat.Composers()[typeName](inputsOf(t, typeName, test.properties))
		got := text.Text()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%s gave %q, want %q in it", test.properties, got, test.want)
		}
	}
}

func TestDelay(t *testing.T) {
	inputs := inputsOf(t, heat.DelayType, `{"min_wait": 2, "max_jitter": 3, "jitter_multiplier": 0.5}`)
	seen := map[time.Duration]bool{}
	for range 100 {
		pause := heat.Delay{}.Pause(inputs, false)
		if seen[pause] = true; pause < 2*time.Second || pause > 3500*time.Millisecond {
			t.Fatalf("the pause is %v", pause)
		}
	}
	if onDelete := (heat.Delay{}).Pause(inputs, true); len(seen) < 2 || onDelete != 0 {
		t.Errorf("%d lengths, and %v on delete", len(seen), onDelete)
	}
	if pause := (heat.Delay{}).Pause(inputsOf(t, heat.DelayType, `{"min_wait": 1, "actions": ["DELETE"]}`), true); pause != time.Second {
		t.Errorf("the pause on delete is %v", pause)
	}
}
