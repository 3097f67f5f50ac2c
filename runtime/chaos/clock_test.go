package chaos

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// synctest fails a test that leaves a goroutine behind.
func TestAMatchStartsNoClockOnFakeTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pattern := regexp2.MustCompile("a+")
		pattern.MatchTimeout = time.Second
		if matched, err := pattern.MatchString("aa"); !matched || err != nil {
			t.Errorf("got %v, %v", matched, err)
		}
	})
}
