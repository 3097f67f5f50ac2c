package heat

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stackc/stackc/compiler/value"
	"github.com/stackc/stackc/runtime/driver"
	"github.com/stackc/stackc/stdlib/types"
)

func generate(t *testing.T, properties string) (value.Value, error) {
	t.Helper()
	written, err := value.ParseJSON([]byte(properties))
	conformed := types.Registry().Type(RandomStringType).Conform(written)
	if err != nil || len(conformed.Problems) > 0 {
		t.Fatal(err, conformed.Problems)
	}
	return RandomString{}.Generate(driver.Object{Inputs: conformed.Inputs})
}

func TestRandomString(t *testing.T) {
	for properties, pattern := range map[string]string{
		`{}`:                        `^[a-zA-Z0-9]{32}$`,
		`{"sequence": "octdigits"}`: `^[0-7]{32}$`,
		`{"length": 9, "character_classes": [{"class": "hexdigits"}]}`:                                   `^[0-9A-F]{9}$`,
		`{"length": 3, "character_classes": [{"class": "digits", "min": 2}, {"class": "lowercase"}]}`:    `^([a-z]\d\d|\d[a-z]\d|\d\d[a-z])$`,
		`{"length": 2, "character_sequences": [{"sequence": "!"}]}`:                                      `^(![a-zA-Z0-9]|[a-zA-Z0-9]!)$`,
		`{"length": 20, "character_classes": [], "character_sequences": [{"sequence": "é€", "min": 3}]}`: `^[é€]{20}$`,
	} {
		shape, different := regexp.MustCompile(pattern), map[string]bool{}
		for range 50 {
			attributes, err := generate(t, properties)
			secret := attributes.Get("value")
			if err != nil || !shape.MatchString(secret.Text()) || !secret.IsSecret() || !attributes.Get("id").IsSecret() || !value.Equal(secret, attributes.Get("id")) {
				t.Fatalf("%s gave %s, %v", properties, attributes.JSON(), err)
			}
			different[secret.Text()] = true
		}
		if len(different) < 10 {
			t.Errorf("%s gave only %d different strings", properties, len(different))
		}
	}
}

func TestImpossibleRandomStrings(t *testing.T) {
	for properties, want := range map[string]string{
		`{"length": 2, "character_classes": [{"min": 3}]}`: "less than the minimums",
		`{"character_classes": []}`:                        "no characters",
		`{"character_sequences": [{"sequence": ""}]}`:      "empty sequence",
	} {
		if _, err := generate(t, properties); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", properties, err)
		}
	}
}
